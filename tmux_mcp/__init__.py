"""An MCP server through which an AI agent works in real terminals."""

__version__ = "0.1.0"
