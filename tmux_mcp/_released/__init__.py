"""Thin adapters for released names whose mechanism is gone. The server uses none of them."""
