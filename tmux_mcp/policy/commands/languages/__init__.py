"""Reads the languages other than shell that commands carry."""
