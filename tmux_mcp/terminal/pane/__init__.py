"""What is known of one pane: its output, its jobs and its locks."""
