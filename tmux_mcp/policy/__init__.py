"""Allow, deny, rate-limit or ask. Knows actions, and nothing of terminals or MCP."""
