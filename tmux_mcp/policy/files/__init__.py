"""Reads a policy file, in any of the supported dialects, into a `Policy`."""
