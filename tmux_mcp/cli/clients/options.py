"""Rewrites the server's options so that they mean the same from a client's folder and environment."""

import os
import shutil
from dataclasses import fields, replace
from pathlib import Path

from tmux_mcp.backends.tmux.locate import find_tmux
from tmux_mcp.cli.build import argument_names, build_tools
from tmux_mcp.cli.clients.launcher import BARE_PATH
from tmux_mcp.cli.clients.passwords import without_passwords
from tmux_mcp.cli.settings import Settings
from tmux_mcp.cli.state import open_counters
from tmux_mcp.errors import BackendFailure, BadInput
from tmux_mcp.paths import expanded
from tmux_mcp.policy.files.source import load, locate, presets

_LOCAL_PATHS = ("state_dir", "audit", "ssh_config")
_PATHS_BESIDE_TMUX = ("socket", "project_root")


def passed_on(settings: Settings) -> tuple[list[str], dict[str, str]]:
    """Arguments and variables. Raises if the server would not start with them."""
    _check(settings)
    settings = _anchored(settings)
    arguments, variables = [], _shell_variables(settings)
    for field in fields(settings):
        value = getattr(settings, field.name)
        if value == field.default:
            continue
        if field.name == "state_dsn" and without_passwords(value) != value:  # any user can read a process's arguments
            variables[f"TMUX_MCP_{field.name.upper()}"] = value
        else:
            arguments += [f"--{field.name.replace('_', '-')}", value]
    return arguments, variables


def _check(settings: Settings) -> None:
    if settings.http:
        raise BadInput(
            "An entry starts the server on stdio, so it cannot have --http. Leave that out, and unset TMUX_MCP_HTTP; "
            "or run the HTTP server yourself, and give the client its URL and token."
        )
    if settings.ssh_config and not Path(_absolute(settings.ssh_config)).exists():
        raise BadInput(f"The ssh config {settings.ssh_config} does not exist. Correct --ssh-config, or leave it out.")
    offered = argument_names(build_tools(settings))
    if settings.policy:
        load(locate(settings.policy), offered)
    open_counters(settings)  # checks the address, and does not connect


def _anchored(settings: Settings) -> Settings:
    names = [*_LOCAL_PATHS, *(() if settings.ssh else _PATHS_BESIDE_TMUX)]
    names += [] if settings.policy in presets() else ["policy"]
    paths = {name: _absolute(value) for name in names if (value := getattr(settings, name))}
    return replace(
        settings, **paths, tmux=settings.tmux if settings.ssh else _tmux(settings.tmux), wezterm=_wezterm(settings)
    )


def _tmux(wanted: str | None) -> str | None:
    """Named in the entry too if only the shell's PATH leads to it."""
    if wanted:
        return _absolute(find_tmux(_absolute(wanted) if "/" in wanted else wanted, os.environ))
    in_shell, in_app = (_found_tmux(path) for path in (os.environ.get("PATH", ""), BARE_PATH))
    return None if not in_shell or (in_app and in_shell.samefile(in_app)) else str(in_shell)


def _found_tmux(path: str) -> Path | None:
    try:
        return Path(find_tmux(None, {"PATH": path})).absolute()
    except BackendFailure:
        return None


def _wezterm(settings: Settings) -> str | None:
    wanted = settings.wezterm
    if not wanted and settings.terminal != "wezterm":
        return None
    found = shutil.which(_absolute(wanted) if wanted and "/" in wanted else wanted or "wezterm")
    if wanted and not found:
        raise BadInput(f"wezterm was not found at {wanted}. Give its path in --wezterm, or leave that out.")
    return found and _absolute(found)


def _shell_variables(settings: Settings) -> dict[str, str]:
    """Without these, the server would use another tmux, or other approvals, than the person's shell."""
    needed = {"TMUX_TMPDIR": not (settings.socket or settings.ssh), "XDG_STATE_HOME": not settings.state_dir}
    return {name: _absolute(os.environ[name]) for name in needed if needed[name] and os.environ.get(name)}


def _absolute(path: str) -> str:
    return str(expanded(path))
