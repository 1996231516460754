"""Keeps the released names for making a script. New code asks a `Shell` from `registry.SHELLS`."""

from tmux_mcp.terminal.shell.base import Plan
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.fish import quote_for_fish
from tmux_mcp.terminal.shell.posix import quote
from tmux_mcp.terminal.shell.registry import SHELLS

__all__ = ["Plan", "quote", "quote_for_fish", "script_for"]


def script_for(dialect: Dialect, plan: Plan) -> str:
    return SHELLS[dialect].script(plan)
