"""The server's options. Each is also a TMUX_MCP_* variable, and may come before or after a subcommand."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import click
from click.core import ParameterSource

from tmux_mcp.errors import BadInput, TmuxMcpError


@dataclass(frozen=True)
class Settings:
    socket: str | None = None
    socket_name: str | None = None
    tmux: str | None = None
    toolsets: str = "core"

    def __post_init__(self) -> None:
        if self.socket and self.socket_name:
            raise BadInput("--socket and --socket-name both choose the tmux server. Give only one.")

    @property
    def toolset_names(self) -> list[str]:
        return [name.strip() for name in self.toolsets.split(",") if name.strip()]


def _option(flag: str, metavar: str, text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    variable = "TMUX_MCP_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, metavar=metavar, help=text, envvar=variable, show_envvar=True)


_OPTIONS = (
    _option("--socket", "PATH", "The tmux server's socket. Default: the one that plain tmux uses."),
    _option("--socket-name", "NAME", "The same by name, as in tmux -L."),
    _option("--tmux", "PATH", "The tmux binary. Default: from PATH or the usual folders."),
    _option("--toolsets", "A,B", "The tools to offer. Default: core."),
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
        variables = {
            name: value for name, value in variables.items() if name not in ("socket", "socket_name")
        }
    return variables | flags
