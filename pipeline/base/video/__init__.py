"""Reading and writing video by time stamp."""
