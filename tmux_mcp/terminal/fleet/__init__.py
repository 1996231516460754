"""Many panes at once: launching, broadcasting, reading, waiting and saving."""
