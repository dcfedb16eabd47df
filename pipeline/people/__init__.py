"""Who was seen: poses, and which player each belongs to."""
