"""`whom check`: the faults of a corpus, its likely slips, and its counts."""
