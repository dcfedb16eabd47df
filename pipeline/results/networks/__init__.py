"""Who talks to whom, and about whom, over whole recordings."""
