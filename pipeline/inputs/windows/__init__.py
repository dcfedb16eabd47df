"""The poses around each sample."""
