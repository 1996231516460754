"""Describes bash, whose script is `run.bash`."""

from tmux_mcp.terminal.shell.base import Shell
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import ending_of
from tmux_mcp.terminal.shell.posix import quote
from tmux_mcp.terminal.shell.template import Template

BASH = Shell(
    dialect=Dialect.BASH,
    quote=quote,
    ending_of=ending_of,
    fetch_line=' { eval "_tmux_mcp=$?;$(<@FILE@)";}',
    hello_suffix=",bash",
    set_status="_tmux_mcp=@STATUS@",
    template=Template.load("run.bash"),
)
