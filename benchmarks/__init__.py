"""Programs that drive the server through a real MCP client, on a private tmux."""
