"""An MCP server through which an AI agent works in real terminals.

The Python API is what `__all__` lists. Each name is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tmux_mcp import _forwards

if TYPE_CHECKING:
    from tmux_mcp.cli.build import build_gate
    from tmux_mcp.cli.settings import Settings
    from tmux_mcp.errors import (
        ApprovalInFlight,
        BackendFailure,
        BadInput,
        Denied,
        InvalidPolicy,
        NotFound,
        PartlyDone,
        Refused,
        StoreFailure,
        TmuxMcpError,
    )
    from tmux_mcp.gate import Caller, Gate
    from tmux_mcp.model import Risk
    from tmux_mcp.server.app import TmuxMcpServer
    from tmux_mcp.tools.arguments import Args
    from tmux_mcp.tools.tool import tool

__version__ = "0.1.0"

__all__ = [
    "ApprovalInFlight",
    "Args",
    "BackendFailure",
    "BadInput",
    "Caller",
    "Denied",
    "Gate",
    "InvalidPolicy",
    "NotFound",
    "PartlyDone",
    "Refused",
    "Risk",
    "Settings",
    "StoreFailure",
    "TmuxMcpError",
    "TmuxMcpServer",
    "build_gate",
    "tool",
]

_HOMES = {  # the rest are errors
    "Args": "tools.arguments",
    "Caller": "gate",
    "Gate": "gate",
    "Risk": "model",
    "Settings": "cli.settings",
    "TmuxMcpServer": "server.app",
    "build_gate": "cli.build",
    "tool": "tools.tool",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'errors')}"), name)


_forwards.install()
