"""The checks that `tmux-mcp doctor` runs."""
