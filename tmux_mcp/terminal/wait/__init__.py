"""Waits on a pane or a job, and says why the wait ended."""
