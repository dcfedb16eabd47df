"""Where corpora come from: the demo and the importers."""
