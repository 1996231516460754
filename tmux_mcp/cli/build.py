"""Builds the gate, the tools and the terminal from the settings."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

from tmux_mcp.backends.logs.protocol import logs_of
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
from tmux_mcp.terminal.pane.history import History
from tmux_mcp.terminal.pane.jobs import Jobs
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
        on_tmux.history.mask_with(guard.mask)
    return Gate(tools, on_tmux, guard, other)


def build_tools(settings: Settings) -> dict[str, Tool]:
    on_tmux = build_terminal(settings)
    return offered_tools(settings.toolset_names, (build_other_terminal(settings, on_tmux) or on_tmux).backend)


def build_terminal(settings: Settings) -> Terminal:
    """On tmux, which is not reached until a call needs it."""
    scratch, environ = Scratch(), dict(os.environ)
    backend = TmuxBackend(scratch, environ, host=_tmux_host(settings, scratch, environ))
    return _terminal_on(backend, settings, scratch, Spool(scratch), _tmux_place(settings, environ))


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


def _terminal_on(backend: Backend, settings: Settings, scratch: Scratch, spool: Spool, place: str = "") -> Terminal:
    def state_folder() -> Path:
        return settings.state_path

    jobs, agents, root = Jobs(), settings.agent_commands, settings.project_root
    history = History(jobs, spool, scratch, logs_of(backend), state_folder, place=place, keep=settings.keep_seconds)
    return Terminal(backend, scratch, spool, state_folder, agents, jobs=jobs, project_root=root, given_history=history)


def _tmux_place(settings: Settings, environ: Mapping[str, str]) -> str:
    """The same for every server that reaches this tmux, whether or not that is running."""
    if settings.ssh:
        return f"{settings.ssh}:{settings.socket or settings.socket_name or 'default'}"
    by_name = Path(environ.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}", settings.socket_name or "default")
    inside = None if settings.socket_name else environ.get("TMUX", "").partition(",")[0]
    return os.path.realpath(with_home(settings.socket or inside or by_name))


def _tmux_host(settings: Settings, scratch: Scratch, environ: Mapping[str, str]) -> Host:
    if settings.ssh:
        from tmux_mcp.backends.ssh.link import Link
        from tmux_mcp.backends.tmux.remote import RemoteHost

        link = Link(settings.ssh, settings.ssh_config, scratch, client_environment(environ))
        return RemoteHost(link, Address(settings.socket, settings.socket_name, settings.tmux))
    return LocalHost(
        Address(settings.socket and with_home(settings.socket), settings.socket_name, settings.tmux), scratch, environ
    )
