"""The built-in back end: BlazePose on a CPU."""
