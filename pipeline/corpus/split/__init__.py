"""Train, val or test for each game."""
