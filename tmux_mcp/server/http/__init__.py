"""Serves MCP over Streamable HTTP. That is a remote shell, so a request must name a known host and carry a token."""
