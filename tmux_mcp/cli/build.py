"""Builds the gate, the tools and the terminal from the settings."""

import logging
import os
from collections.abc import Mapping

from tmux_mcp.backends.protocol import Backend
from tmux_mcp.backends.tmux.backend import TmuxBackend
from tmux_mcp.backends.tmux.host import Address, Host
from tmux_mcp.backends.tmux.local import LocalHost
from tmux_mcp.backends.tmux.locate import client_environment
from tmux_mcp.cli.settings import Settings
from tmux_mcp.compat.toolsets import offered_tools
from tmux_mcp.gate import Gate
from tmux_mcp.paths import with_home
from tmux_mcp.store.scratch import Scratch
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.tool import Tool


def build_gate(settings: Settings) -> Gate:
    if settings.log_level.lower() == "debug":
        logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
        logging.getLogger("tmux_mcp").setLevel(logging.DEBUG)
    on_tmux = build_terminal(settings)
    other = build_other_terminal(settings, on_tmux)
    tools = offered_tools(settings.toolset_names, (other or on_tmux).backend)
    guard = None
    if settings.audit_path or settings.state_dsn:
        from tmux_mcp.cli.state import build_guard

        guard = build_guard(settings, argument_names(tools))
    return Gate(tools, on_tmux, guard, other)


def build_tools(settings: Settings) -> dict[str, Tool]:
    on_tmux = build_terminal(settings)
    return offered_tools(settings.toolset_names, (build_other_terminal(settings, on_tmux) or on_tmux).backend)


def build_terminal(settings: Settings) -> Terminal:
    """On tmux, which is not reached until a call needs it."""
    scratch, environ = Scratch(), dict(os.environ)
    backend = TmuxBackend(scratch, environ, host=_tmux_host(settings, scratch, environ))
    return _terminal_on(backend, settings, scratch, Spool(scratch))


def build_other_terminal(settings: Settings, on_tmux: Terminal) -> Terminal | None:
    """The one that --terminal chooses, unless that is tmux."""
    backend: Backend
    if settings.terminal == "wezterm":
        from tmux_mcp.backends.wezterm.backend import WeztermBackend

        backend = WeztermBackend(dict(os.environ), settings.wezterm)
    elif settings.terminal == "cmux":
        from tmux_mcp.backends.cmux.backend import CmuxBackend

        backend = CmuxBackend(dict(os.environ))
    else:
        return None
    return _terminal_on(backend, settings, on_tmux.scratch, on_tmux.spool)


def argument_names(tools: Mapping[str, Tool]) -> dict[str, list[str]]:
    return {name: tool.arguments.names() for name, tool in tools.items()}


def _terminal_on(backend: Backend, settings: Settings, scratch: Scratch, spool: Spool) -> Terminal:
    agents, root = settings.agent_commands, settings.project_root
    return Terminal(backend, scratch, spool, lambda: settings.state_path, agents, project_root=root)


def _tmux_host(settings: Settings, scratch: Scratch, environ: Mapping[str, str]) -> Host:
    if settings.ssh:
        from tmux_mcp.backends.ssh.link import Link
        from tmux_mcp.backends.tmux.remote import RemoteHost

        link = Link(settings.ssh, settings.ssh_config, scratch, client_environment(environ))
        return RemoteHost(link, Address(settings.socket, settings.socket_name, settings.tmux))
    return LocalHost(
        Address(settings.socket and with_home(settings.socket), settings.socket_name, settings.tmux), scratch, environ
    )
