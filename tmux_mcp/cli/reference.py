"""Prints the tool reference, which `make docs` saves as docs/tools.md."""

from tmux_mcp.backends.tmux.window_manager import TmuxWindowManager
from tmux_mcp.backends.wezterm.window_manager import WeztermWindowManager
from tmux_mcp.compat.toolsets import ALL_TOOLSETS
from tmux_mcp.tools.reference import reference
from tmux_mcp.tools.schemas import input_schema
from tmux_mcp.tools.tool import Tool
from tmux_mcp.tools.toolsets import TOOLSETS, load_tools


def whole_reference() -> str:
    """Our own tools, and then a table for each set of borrowed names."""
    parts = [reference()]
    for toolset in (name for name in ALL_TOOLSETS if name not in TOOLSETS):
        parts += [f"## `{toolset}`\n", _table(list(load_tools([toolset], ALL_TOOLSETS).values()))]
    return "\n".join(parts)


def _table(tools: list[Tool]) -> str:
    lines = ["`*` marks a required argument. [WezTerm and cmux](other-servers.md#wezterm-and-cmux) has the rest.", ""]
    lines += ["| Tool | Arguments | Does | Risk | Not on |", "|---|---|---|---|---|"]
    for tool in tools:
        schema = input_schema(tool.arguments)
        names = [f"`{name}`" + "\\*" * (name in schema.get("required", [])) for name in schema["properties"]]
        lacking = [
            each.name for each in (TmuxWindowManager, WeztermWindowManager) if tool.needs and not each.can(tool.needs)
        ]
        lines.append(
            f"| `{tool.name}` | {', '.join(names)} | {tool.description} | {tool.risk} | {', '.join(lacking)} |"
        )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(whole_reference(), end="")
