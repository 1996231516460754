"""Decides whether a call is allowed, denied, rate-limited or put to a person. It knows nothing of terminals or MCP."""
