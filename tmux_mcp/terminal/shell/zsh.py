"""Describes zsh, whose code is in the `.zsh` files."""

from tmux_mcp.terminal.shell.base import Shell
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import ending_of
from tmux_mcp.terminal.shell.hooks import Hooks, in_subshell
from tmux_mcp.terminal.shell.posix import quote
from tmux_mcp.terminal.shell.template import Template

_MUTE = Template.load("mute.zsh").fill({}, frozenset()).replace("{\n", "{ ").replace("\n", ";")
# Tab expands this, which runs its code with no line entered. Other shells find nothing to complete.
# It needs a wildcard, and must be an argument, as fish would run what is in a command's brackets.
MUTING_GLOB = f": /de[v](e:'{_MUTE};true':)".encode()

ZSH = Shell(
    dialect=Dialect.ZSH,
    quote=quote,
    ending_of=ending_of,
    fetch_line=' { eval "_tmux_mcp=$?;$(<@FILE@)";}',
    hello_suffix=",zsh",
    set_status="_tmux_mcp=@STATUS@",
    template=Template.load("run.zsh"),
    inner_templates={"FORGET": Template.load("unmute.zsh")},
    hooks=Hooks(
        code=Template.load("hooks.zsh").with_word("MUTE", quote(_MUTE)),
        install=Template.load("install.zsh"),
        escape=rb"\x",
        closing=b"\x1b[201~",  # the editor reads up to the end of a paste by itself
        in_own_process=in_subshell,
    ),
)
