"""The release of whom that this code is."""

VERSION = "0.3.0"
