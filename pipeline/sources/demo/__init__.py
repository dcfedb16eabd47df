"""A synthetic corpus: simulated games in which speakers look and point at whom they mean."""
