"""What was said: transcripts, and the questions that they pose."""
