"""Keeps data in files and in SQLite."""
