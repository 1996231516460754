"""Reads and edits our entry in the configuration files of MCP clients."""
