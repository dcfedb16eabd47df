"""Small lists of what a corpus holds, for later stages to depend on in its place."""
