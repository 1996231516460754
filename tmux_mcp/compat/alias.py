"""Declares a tool under another server's name."""

from collections.abc import Callable
from dataclasses import replace

from tmux_mcp.backends.window_manager import Operation
from tmux_mcp.model import Risk
from tmux_mcp.tools.tool import Handler, Tool, tool


def alias(
    risk: Risk,
    reason: str,
    ability: str | None = None,
    *,
    needs: Operation | None = None,
    catalogued: Risk | None = None,
) -> Callable[[Handler], Tool]:
    declare = tool(risk, reason, ability)
    return lambda handler: replace(declare(handler), borrowed=True, needs=needs, catalogued=catalogued)
