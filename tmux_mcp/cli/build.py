"""Puts the layers together."""

import os
from collections.abc import Mapping
from pathlib import Path

from tmux_mcp.backends.scratch import Scratch
from tmux_mcp.backends.tmux.backend import TmuxBackend
from tmux_mcp.cli.settings import Settings
from tmux_mcp.gate import Gate
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.tool import Tool
from tmux_mcp.tools.toolsets import load_tools


def build_gate(settings: Settings) -> Gate:
    tools = load_tools(settings.toolset_names)
    guard = None
    if settings.audit_path:
        from tmux_mcp.cli.state import build_guard

        guard = build_guard(settings, argument_names(tools))
    return Gate(tools, build_terminal(settings), guard)


def build_terminal(settings: Settings) -> Terminal:
    scratch = Scratch()
    backend = TmuxBackend(
        scratch,
        dict(os.environ),
        socket_path=settings.socket and str(Path(settings.socket).expanduser()),
        socket_name=settings.socket_name,
        binary=settings.tmux and os.path.expanduser(settings.tmux),  # noqa: PTH111 (Path would drop a ./)
    )
    return Terminal(backend, scratch, Spool(scratch), lambda: settings.state_path, settings.agent_commands)


def argument_names(tools: Mapping[str, Tool]) -> dict[str, list[str]]:
    return {name: list(tool.arguments.model_fields) for name, tool in tools.items()}
