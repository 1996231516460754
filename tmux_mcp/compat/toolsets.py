"""Lists our toolsets and the borrowed ones, and picks the tools that a terminal can serve."""

from collections.abc import Iterable

from tmux_mcp.backends.protocol import Backend
from tmux_mcp.tools.tool import Tool
from tmux_mcp.tools.toolsets import TOOLSETS, load_tools

_CMUX_TOPICS = (
    "overview workspaces windows panes moving typing reading sidebar browser pictures launching batch sessions"
)

ALL_TOOLSETS = TOOLSETS | {
    "wezterm": ("compat.wezterm",),
    "cmux": tuple(f"compat.cmux.{topic}" for topic in _CMUX_TOPICS.split()),
}


def offered_tools(toolsets: Iterable[str], chosen: Backend) -> dict[str, Tool]:
    tools = load_tools(toolsets, ALL_TOOLSETS)
    return {name: tool for name, tool in tools.items() if tool.needs is None or chosen.desk.can(tool.needs)}
