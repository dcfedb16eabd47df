"""Transcript files to anonymised, labelled utterances."""
