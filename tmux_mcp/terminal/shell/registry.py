"""Lists the shells that can run commands. A new one needs a `Dialect`, a module, a script file and an entry here."""

from tmux_mcp.terminal.shell.base import Shell
from tmux_mcp.terminal.shell.bash import BASH
from tmux_mcp.terminal.shell.fish import FISH
from tmux_mcp.terminal.shell.nushell import NUSHELL
from tmux_mcp.terminal.shell.posix import POSIX
from tmux_mcp.terminal.shell.tcsh import TCSH
from tmux_mcp.terminal.shell.xonsh import XONSH
from tmux_mcp.terminal.shell.zsh import ZSH

FOREIGN_SHELLS = (TCSH, NUSHELL, XONSH)
SHELLS = {shell.dialect: shell for shell in (BASH, ZSH, FISH, POSIX, *FOREIGN_SHELLS)}

_BY_HELLO = {shell.hello_suffix: shell for shell in SHELLS.values()}


def identify(hello: str) -> tuple[Shell, str]:
    """Return the shell that sent this hello, and the start of a script that sets its previous status."""
    status, comma, name = hello.partition(",")
    shell = _BY_HELLO.get(comma + name, POSIX)
    return shell, shell.preamble(status if status.isascii() and status.isdigit() else "0")
