"""The release of whom that this code is."""

VERSION = "0.2.0"
