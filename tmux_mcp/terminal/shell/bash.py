"""Describes bash, whose code is in the `.bash` files."""

from tmux_mcp.terminal.shell.base import Shell
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import ending_of
from tmux_mcp.terminal.shell.hooks import ENTER_IF_OK, Hooks, in_subshell
from tmux_mcp.terminal.shell.posix import quote
from tmux_mcp.terminal.shell.template import Template

BASH = Shell(
    dialect=Dialect.BASH,
    quote=quote,
    ending_of=ending_of,
    fetch_line=r' { eval "_tmux_mcp=$? _tmux_mcp_last=\$_;$(<@FILE@)";}',
    hello_suffix=",bash",
    set_status="_tmux_mcp=@STATUS@ _tmux_mcp_last=$_",
    template=Template.load("run.bash"),
    inner_templates={"FORGET": Template.load("forget.bash")},
    hooks=Hooks(
        code=Template.load("hooks.bash"),
        install=Template.load("install.bash"),
        escape=rb"\x",
        closing=b"~" + ENTER_IF_OK,
        in_own_process=in_subshell,
    ),
)
