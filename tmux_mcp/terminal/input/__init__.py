"""Sends text and keys to a pane."""
