"""A page on which to watch a model's answers about one recording."""
