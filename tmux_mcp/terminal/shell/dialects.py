"""Which language a shell speaks."""

import re
from enum import StrEnum

from tmux_mcp.model import Process


class Dialect(StrEnum):
    BASH = "bash"
    ZSH = "zsh"
    FISH = "fish"
    POSIX = "posix"


_BY_NAME = {"bash": Dialect.BASH, "zsh": Dialect.ZSH, "fish": Dialect.FISH}
_POSIX_NAMES = {"sh", "dash", "ash"}
_OPTIONS_WITH_VALUE = {"--rcfile", "--init-file", "-o", "+o", "-O", "+O"}
_FISH_INIT = ("-C", "--init-command")


def interactive_dialect(process: Process) -> Dialect | None:
    """None unless the process is a shell that takes its commands from the terminal."""
    name, arguments = process.name.rstrip("0123456789.-"), list(process.argv[1:])
    if name == "busybox" and arguments:
        name = arguments.pop(0)
    dialect = Dialect.POSIX if name in _POSIX_NAMES else _BY_NAME.get(name)
    while dialect and arguments:
        argument = arguments.pop(0)
        if dialect is Dialect.FISH and argument.startswith(_FISH_INIT):
            break
        if argument in _OPTIONS_WITH_VALUE:
            del arguments[:1]
        elif not argument.startswith(("-", "+")) or re.fullmatch(r"-[A-Za-z]*c[A-Za-z]*|--command.*", argument):
            return None
    return dialect
