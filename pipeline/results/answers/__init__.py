"""What a model answered, sample by sample."""
