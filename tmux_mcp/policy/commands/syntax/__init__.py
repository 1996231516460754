"""Turns shell text into simple commands."""
