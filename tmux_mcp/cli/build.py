"""Puts the layers together."""

import os

from tmux_mcp.backends.scratch import Scratch
from tmux_mcp.backends.tmux.backend import TmuxBackend
from tmux_mcp.cli.settings import Settings
from tmux_mcp.gate import Gate
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.toolsets import load_tools


def build_gate(settings: Settings) -> Gate:
    scratch = Scratch()
    backend = TmuxBackend(
        scratch,
        dict(os.environ),
        socket_path=settings.socket and os.path.expanduser(settings.socket),  # noqa: PTH111
        socket_name=settings.socket_name,
        binary=settings.tmux and os.path.expanduser(settings.tmux),  # noqa: PTH111
    )
    return Gate(load_tools(settings.toolset_names), Terminal(backend, scratch, Spool(scratch)))
