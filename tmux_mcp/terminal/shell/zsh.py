"""Describes zsh, whose script is `run.zsh`."""

from tmux_mcp.terminal.shell.base import Shell
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import ending_of
from tmux_mcp.terminal.shell.posix import quote
from tmux_mcp.terminal.shell.template import Template

ZSH = Shell(
    dialect=Dialect.ZSH,
    quote=quote,
    ending_of=ending_of,
    fetch_line=' { eval "_tmux_mcp=$?;$(<@FILE@)";}',
    hello_suffix=",zsh",
    set_status="_tmux_mcp=@STATUS@",
    template=Template.load("run.zsh"),
)
