"""Describes the shells, REPLs, pagers, relays and coding agents that are known by name."""
