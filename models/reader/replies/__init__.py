"""Which earlier line each line answers."""
