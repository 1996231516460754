"""Pane logs: private, size-limited copies of what a pane prints, which any server can read."""
