"""Public data sets to corpora."""
