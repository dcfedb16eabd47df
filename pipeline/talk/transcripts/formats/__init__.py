"""One module per kind of transcript file, with its reader and its writer."""
