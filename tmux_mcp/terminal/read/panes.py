"""Lists panes, with where the person is and where the agent is."""

from datetime import datetime
from typing import Any

from tmux_mcp.model import Pane
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.caller import hosts_caller
from tmux_mcp.terminal.terminal import Terminal


async def list_panes(term: Terminal, session_name: str | None) -> list[dict[str, Any]]:
    panes, backend = await targets.visible_panes(term, session_name), term.backend
    return [_describe(pane, backend.last_activity(pane), hosts_agent=await hosts_caller(term, pane)) for pane in panes]


def _describe(pane: Pane, last_activity: int | None, *, hosts_agent: bool) -> dict[str, Any]:
    return (
        {
            "pane_id": pane.id,
            "session": pane.session,
            "window": pane.window,
            "window_name": pane.window_name,
            "index": pane.index,
            "size": f"{pane.width}x{pane.height}",
            "active": pane.active,
            "visible": pane.visible,
            "command": pane.command,
            "cwd": pane.cwd,
            "last_activity": datetime.fromtimestamp(last_activity).astimezone().isoformat() if last_activity else None,
            "hosts_agent": hosts_agent,
        }
        | ({"title": pane.title} if pane.title else {})
        | ({"dead": True} if pane.dead else {})
    )
