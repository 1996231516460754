"""Tries real set-ups of shells, local and behind ssh, and prints the table in docs/shells.md."""
