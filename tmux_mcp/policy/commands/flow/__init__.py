"""Follows the variables, folders and files that a text sets up for its later commands."""
