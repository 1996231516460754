"""What an agent does in a terminal (run, wait, type, read), on any back end."""
