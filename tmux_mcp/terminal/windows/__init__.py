"""Creates, moves and closes panes, windows and sessions."""
