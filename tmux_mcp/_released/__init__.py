"""Thin adapters for released names whose mechanism is gone. Nothing else imports them."""
