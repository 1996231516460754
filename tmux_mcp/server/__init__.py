"""Speaks MCP to clients. No other package imports the MCP SDK."""
