"""How a command travels through a live shell and reports back."""
