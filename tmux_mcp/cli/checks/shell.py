"""Checks the shell and the locale that a new pane gets."""

import locale
import os
import pwd
from contextlib import suppress
from pathlib import Path

from tmux_mcp.cli.checks.finding import Finding, note, ok, problem
from tmux_mcp.cli.checks.tmux import run_tmux
from tmux_mcp.cli.settings import Settings
from tmux_mcp.errors import BackendFailure
from tmux_mcp.programs.lookup import can_drive, dialect_of


async def check_locale(settings: Settings) -> Finding:
    variable = next((name for name in ("LC_ALL", "LC_CTYPE") if os.environ.get(name)), "LANG")
    value = os.environ.get(variable, "")
    fix = f"Set {variable} to a UTF-8 locale that `locale -a` lists, such as C.UTF-8 or en_US.UTF-8."
    before = locale.setlocale(locale.LC_CTYPE)
    try:
        locale.setlocale(locale.LC_CTYPE, value or "C")
        encoding = locale.nl_langinfo(locale.CODESET)
    except locale.Error:
        return problem(f"{variable}={value} is not installed, so shells garble text outside ASCII.", fix)
    finally:
        locale.setlocale(locale.LC_CTYPE, before)
    if encoding != "UTF-8":
        return problem(f"{variable}={value} is not UTF-8, so shells garble text outside ASCII.", fix)
    return ok(f"{variable}={value}")


async def check_shell(settings: Settings) -> Finding:
    options = shell_options(settings)
    shell = options.get("default-shell") or os.environ.get("SHELL") or _login_shell()
    fix = "Set SHELL, or default-shell in your tmux config, to the path of bash, zsh, fish or sh."
    if not (Path(shell).is_file() and os.access(shell, os.X_OK)):
        return problem(f"{shell} is not a program.", fix)
    if command := options.get("default-command"):
        return note(f"new panes run tmux's default-command: {command}")
    if not can_drive(shell):
        cause = f"agents do not write for {shell}" if dialect_of(shell) else f"commands cannot run in {shell}"
        return note(f"{cause}, so the agent's own panes use bash, zsh or sh")
    return ok(shell)


def shell_options(settings: Settings) -> dict[str, str]:
    """Those of the person's tmux server, if one answers."""
    with suppress(BackendFailure):
        return {name: run_tmux(settings, "show-options", "-gv", name) for name in ("default-shell", "default-command")}
    return {}


def _login_shell() -> str:
    with suppress(KeyError):
        return pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
    return "/bin/sh"
