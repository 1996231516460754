"""Reads a pane's text or picture, and a job's output."""
