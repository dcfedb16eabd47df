"""Masked samples, with the lines around them."""
