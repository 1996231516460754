"""Turns the bytes that a pane prints into text that can be stored, searched and returned."""
