"""Finds secrets in terminal text and masks them."""
