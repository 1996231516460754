"""The server's options. Each is also a TMUX_MCP_* variable, and may come before or after a subcommand."""

import functools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from tmux_mcp.errors import BadInput, TmuxMcpError
from tmux_mcp.paths import expanded

_TERMINALS = ("tmux", "wezterm", "cmux")


@dataclass(frozen=True)
class Settings:
    """The server's options, as given on the command line or in the environment."""

    socket: str | None = None
    socket_name: str | None = None
    tmux: str | None = None
    toolsets: str | None = None
    policy: str | None = None
    state_dir: str | None = None
    audit: str | None = None
    agents: str | None = None
    terminal: str = "tmux"
    wezterm: str | None = None
    project_root: str | None = None
    ssh: str | None = None
    ssh_config: str | None = None
    http: str | None = None
    http_hosts: str | None = None
    http_origins: str | None = None
    state_dsn: str | None = None
    state_prefix: str | None = None
    state_fail_mode: str = "closed"
    log_level: str = "warning"
    keep_output: str = "1d"

    def __post_init__(self) -> None:
        if self.socket and self.socket_name:
            raise BadInput("--socket and --socket-name both choose the tmux server. Give only one.")
        if self.terminal not in _TERMINALS:
            raise BadInput(f"Unknown terminal {self.terminal!r}. Give --terminal one of {', '.join(_TERMINALS)}.")
        if self.state_fail_mode not in ("closed", "open"):
            raise BadInput(f"Unknown fail mode {self.state_fail_mode!r}. Give --state-fail-mode closed or open.")
        if self.log_level.lower() not in ("warning", "debug"):
            raise BadInput(f"Unknown log level {self.log_level!r}. Give --log-level warning or debug.")
        for name in ("policy", "state_dir", "audit", "ssh", "http", "state_dsn"):
            if getattr(self, name) == "":
                raise BadInput(f"--{name.replace('_', '-')} is blank. Give it a value, or leave it out.")

    @property
    def agent_commands(self) -> dict[str, str]:
        pairs = [entry.partition("=") for entry in (self.agents or "").split(";") if entry.strip()]
        if not all(name.strip() and command.strip() for name, _, command in pairs):
            raise BadInput(f"--agents {self.agents!r} is not NAME=COMMAND. Write, say, 'aider=aider; amp=amp'.")
        return {name.strip(): command.strip() for name, _, command in pairs}

    @property
    def keep_seconds(self) -> int:
        found = re.fullmatch(
            r"(\d{1,9}(?:\.\d+)?) ?(?:([smhd])(?:(?:ec|econd|in|inute|r|our|ay)s?)?)?",
            str(self.keep_output).strip().lower(),
        )
        if not found:
            raise BadInput(f"--keep-output {self.keep_output!r} is no duration. Give, say, 0, 90s, 30m, 12h or 7d.")
        return math.ceil(float(found[1]) * {"m": 60, "h": 3600, "d": 86_400}.get(found[2], 1))

    @property
    def state_path(self) -> Path:
        if self.state_dir:
            return expanded(self.state_dir)
        import platformdirs

        return platformdirs.user_state_path("tmux-mcp")

    @property
    def default_audit_path(self) -> Path:
        return self.state_path / "audit.jsonl"

    @property
    def audit_path(self) -> Path | None:
        """On by default under a policy."""
        if self.audit:
            return expanded(self.audit)
        return self.default_audit_path if self.policy else None

    @property
    def toolset_names(self) -> list[str]:
        if self.toolsets is None:
            return ["core"] if self.terminal == "tmux" else ["core", self.terminal]
        return [name.strip() for name in self.toolsets.split(",") if name.strip()]


def _option(
    flag: str, metavar: str, text: str, *aliases: str, also: tuple[str, ...] = ()
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """`also` are the variables of other servers."""
    name = flag.removeprefix("--").replace("-", "_")
    variables = [f"TMUX_MCP_{each.upper()}" for each in (name, *(alias[2:] for alias in aliases if alias[2:]))]
    return click.option(
        flag, *aliases, name, metavar=metavar, help=f"{text} [{variables[0]}]", envvar=[*variables, *also]
    )


_OPTIONS = (
    _option("--socket", "PATH", "The tmux server's socket. Default: the one that plain tmux uses."),
    _option("--socket-name", "NAME", "The same by name, as in tmux -L."),
    _option("--tmux", "PATH", "The tmux binary. Default: from PATH or the usual folders."),
    _option("--ssh", "HOST", "Use the tmux on this machine, as named to ssh."),
    _option("--ssh-config", "FILE", "For ssh -F. Default: your own ssh config."),
    _option("--http", "[HOST:]PORT", "Serve streamable HTTP instead of stdio. Needs a token in TMUX_MCP_TOKEN."),
    _option("--http-hosts", "A,B", "More names that clients may reach --http by, such as a proxy's."),
    _option("--http-origins", "A,B", "More origins that --http accepts, such as https://app.example."),
    _option("--toolsets", "A,B", "core (the default), layout, fleet, wezterm, cmux or all."),
    _option("--terminal", "tmux|wezterm|cmux", "What the wezterm and cmux toolsets drive. Default: tmux."),
    _option("--wezterm", "PATH", "The wezterm binary. Default: from PATH or the usual folders."),
    _option(
        "--project-root",
        "DIR",
        "Where the cmux toolset launches and saves. Default: the working folder.",
        also=("CMUX_PROJECT_ROOT", "MACP_PROJECT_ROOT"),
    ),
    _option("--agents", "NAME=COMMAND;...", "More coding agents for tmux_launch."),
    _option(
        "--policy",
        "FILE|PRESET",
        "A policy file, or read-only, careful or recommended. Default: none.",
        "-c",
        "--config",
    ),
    _option("--keep-output", "TIME", "How long commands and their output stay on disk, such as 30m or 0. Default: 1d."),
    _option("--state-dir", "DIR", "Where jobs, counters, approvals, workspaces and the audit log are kept."),
    _option("--state-dsn", "redis://...", "Keep shared counters in Redis or Valkey instead."),
    _option("--state-prefix", "TEXT", "Before every Redis key."),
    _option("--state-fail-mode", "closed|open", "With Redis down, limited calls are denied (the default) or allowed."),
    _option("--audit", "FILE", "The audit log. Default under a policy: audit.jsonl in the state folder."),
    _option("--log-level", "warning|debug", "With debug, stderr says why each wait ended. Default: warning."),
)


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the server's options, as its first argument, and shows its errors plainly."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for field in fields(Settings):
            del arguments[field.name]
        try:
            command(Settings(**_given(click.get_current_context())), **arguments)
        except TmuxMcpError as error:
            raise click.ClickException(str(error)) from None

    return functools.reduce(lambda wrapped, option: option(wrapped), reversed(_OPTIONS), run)


def _given(innermost: click.Context) -> dict[str, Any]:
    """A flag beats a variable, wherever on the command line it stands."""
    flags: dict[str, Any] = {}
    variables: dict[str, Any] = {}
    context: click.Context | None = innermost
    while context:
        for field in fields(Settings):
            if (value := context.params.get(field.name)) is not None:
                on_line = context.get_parameter_source(field.name) is ParameterSource.COMMANDLINE
                (flags if on_line else variables).setdefault(field.name, value)
        context = context.parent
    if flags.keys() & {"socket", "socket_name"}:
        variables = {name: value for name, value in variables.items() if name not in ("socket", "socket_name")}
    return variables | flags
