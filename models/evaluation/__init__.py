"""From a model and examples to answers and scores."""
