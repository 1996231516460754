"""Describes fish, whose script is `run.fish`."""

from functools import partial

from tmux_mcp.terminal.shell.base import Shell
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import ending_of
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
)
