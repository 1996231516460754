"""Describes fish, whose code is in the `.fish` files."""

from functools import partial

from tmux_mcp.terminal.shell.base import Shell
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import ending_of
from tmux_mcp.terminal.shell.hooks import ENTER_IF_OK, Hooks
from tmux_mcp.terminal.shell.template import Template


def quote_for_fish(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


FISH = Shell(
    dialect=Dialect.FISH,
    quote=quote_for_fish,
    ending_of=partial(ending_of, fish=True),
    fetch_line=" begin;set _tmux_mcp $status;eval (string collect <@FILE@);end",
    hello_suffix="",
    set_status="set _tmux_mcp @STATUS@",
    template=Template.load("run.fish"),
    hooks=Hooks(
        code=Template.load("hooks.fish"),
        install=Template.load("install.fish"),
        escape=b"%",
        closing=b"~" + ENTER_IF_OK,
        in_own_process=lambda command: f"env (status fish-path) -c {quote_for_fish(command)}",
    ),
)
