"""Judges shell text by what it would do."""
