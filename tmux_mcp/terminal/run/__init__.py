"""Runs a command in a pane's live shell."""
