"""Which body is which speaker, from whose mouth follows their voice."""
