"""Gets a command into a live shell, and has the shell mark where its output starts and ends."""
