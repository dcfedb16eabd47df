"""`reader`: a frozen encoder reads a conversation once, and small heads answer from its reading."""
