"""The toolsets, as data. A toolset's modules are imported only when it is chosen."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module

from tmux_mcp.errors import BadInput
from tmux_mcp.tools.tool import Tool

Toolsets = Mapping[str, Sequence[str]]  # modules, by their paths under tmux_mcp

TOOLSETS = {
    "core": ("tools.running", "tools.typing", "tools.reading", "tools.jobs", "tools.arranging", "tools.screenshots"),
    "layout": ("tools.windows", "tools.settings", "tools.clicking"),
    "fleet": ("tools.fleet", "tools.workspaces"),
}


def load_tools(toolsets: Iterable[str], known: Toolsets = TOOLSETS) -> dict[str, Tool]:
    names = list(toolsets)
    for name in names or [""]:
        if name not in (*known, "all"):
            raise BadInput(f"Unknown toolset {name!r}. Choose from {', '.join(known)}, or all.")
    modules = [module for name in known if name in names or "all" in names for module in known[name]]
    return {tool.name: tool for module in modules for tool in import_module(f"tmux_mcp.{module}").TOOLS}
