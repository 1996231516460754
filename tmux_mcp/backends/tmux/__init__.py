"""The tmux back end."""
