"""Interprets a pane's screen."""
