"""Using a saved model. No stage depends on this."""
