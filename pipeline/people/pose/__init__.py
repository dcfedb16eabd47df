"""Finding and following people, in pixels or in AlphaPose results."""
