"""Whole jobs, as an agent does them through each way to tmux."""
