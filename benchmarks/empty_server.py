"""The floor of every comparison: a server on the same SDK, whose one tool does nothing."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("empty", log_level="ERROR")


@server.tool(structured_output=False)
async def nothing() -> str:
    return ""


if __name__ == "__main__":
    server.run()
