"""Knows what each program does with its arguments."""
