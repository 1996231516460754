"""Has Codex start a server for each conversation, as other clients do.

If a server speaks the stateless revision, Codex shares it among all conversations in a folder, and with it own panes,
read positions, limits and approvals. Refused `server/discover`, it falls back on `initialize`, and shares nothing.
"""

import mcp_types

from tmux_mcp.server.proxy.messages import META, part

_WOULD_SHARE = "codex/connection-lease"


def refusal(message: mcp_types.JSONRPCMessage) -> mcp_types.JSONRPCError | None:
    if not (isinstance(message, mcp_types.JSONRPCRequest) and message.method == "server/discover"):
        return None
    if _WOULD_SHARE not in part(message.params, "_meta", f"{META}clientCapabilities", "extensions"):
        return None
    why = "This server is for one conversation. Use initialize."
    return mcp_types.JSONRPCError(
        jsonrpc="2.0", id=message.id, error=mcp_types.ErrorData(code=mcp_types.METHOD_NOT_FOUND, message=why)
    )
