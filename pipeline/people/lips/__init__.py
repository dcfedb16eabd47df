"""Which body is which speaker, from whose mouth moves when."""
