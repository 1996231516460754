"""The toolsets, as data. A toolset's modules are imported only when it is chosen."""

from collections.abc import Iterable
from importlib import import_module

from tmux_mcp.errors import BadInput
from tmux_mcp.tools.tool import Tool

TOOLSETS = {
    "core": ("running", "typing", "reading", "arranging", "screenshots"),
    "layout": ("windows", "settings"),
    "fleet": ("fleet", "workspaces"),
}


def load_tools(toolsets: Iterable[str]) -> dict[str, Tool]:
    names = list(toolsets)
    for name in names or [""]:
        if name not in (*TOOLSETS, "all"):
            raise BadInput(f"Unknown toolset {name!r}. Choose from {', '.join(TOOLSETS)}, or all.")
    modules = [module for name in TOOLSETS if name in names or "all" in names for module in TOOLSETS[name]]
    return {tool.name: tool for module in modules for tool in import_module(f"{__package__}.{module}").TOOLS}
