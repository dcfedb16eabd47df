"""Public corpora whose makers labelled addressees and pronouns: AMI, GUM and Friends."""
