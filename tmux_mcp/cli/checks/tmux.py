"""Checks the tmux binary, and the server that the options name. That server is only read."""

import os
from dataclasses import replace

from tmux_mcp.backends.child import run
from tmux_mcp.backends.tmux.locate import check_version, client_environment, find_tmux
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.checks.finding import Finding, ok, problem
from tmux_mcp.cli.settings import Settings
from tmux_mcp.errors import BackendFailure
from tmux_mcp.paths import expanded

_SECONDS = 5


async def check_binary(settings: Settings) -> Finding:
    banner = run_tmux(replace(settings, socket=None, socket_name=None), "-V")
    check_version(banner, _binary(settings))
    return ok(f"{banner} at {_binary(settings)}")


async def check_socket(settings: Settings) -> Finding:
    socket = expanded(settings.socket) if settings.socket and not settings.ssh else None
    if socket and socket.exists() and not socket.is_socket():
        return problem(f"{socket} is not a socket.", "Give another path in --socket.")
    gate = build_gate(_unguarded(settings))
    try:
        sessions = await gate.terminal.backend.sessions()
    finally:
        await gate.close()
    where = settings.socket or settings.socket_name or "the default socket"
    where += f" on {settings.ssh}" if settings.ssh else ""
    if sessions:
        return ok(f"{len(sessions)} session{'s' * (len(sessions) != 1)} at {where}")
    if socket and not (socket.parent.is_dir() and os.access(socket.parent, os.W_OK)):
        return problem(
            f"No tmux can start at {socket}: its folder is missing or read-only.",
            "Create the folder, or give another path in --socket.",
        )
    return ok(f"no session at {where} yet; the first call that needs one makes it")


async def check_other_terminal(settings: Settings) -> Finding:
    gate = build_gate(_unguarded(settings))
    try:
        panes = await (gate.other_terminal or gate.terminal).backend.panes()
    finally:
        await gate.close()
    return ok(f"it answers, and lists {len(panes)} pane{'s' * (len(panes) != 1)}")


def run_tmux(settings: Settings, *arguments: str, check: bool = True) -> str:
    """Past the back end, which a check must not rely on, and which never skips the person's config or ends tmux."""
    binary = _binary(settings)
    socket = ["-S", str(expanded(settings.socket))] if settings.socket else []
    socket += ["-L", settings.socket_name] if settings.socket_name else []
    advice = "Check that plain `tmux` works, or name one that does in --tmux."
    try:
        done = run([binary, *socket, *arguments], client_environment(os.environ), _SECONDS)
    except TimeoutError:
        raise BackendFailure(f"{binary} did not answer within {_SECONDS} seconds. {advice}") from None
    except OSError as error:
        raise BackendFailure(f"Cannot run {binary}: {error.strerror}. {advice}") from None
    if check and done.status:
        raise BackendFailure(f"{binary} failed: {done.stderr.strip() or f'status {done.status}'}. {advice}")
    return done.stdout.strip()


def _binary(settings: Settings) -> str:
    return find_tmux(settings.tmux, os.environ)


def _unguarded(settings: Settings) -> Settings:
    """What is left out has a check of its own, and should fail only that."""
    return replace(settings, policy=None, audit=None, toolsets="core", agents=None, state_dsn=None)
