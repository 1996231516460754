"""Puts another stdio MCP server under the policy. It passes lines on as they are, and so needs no SDK."""
