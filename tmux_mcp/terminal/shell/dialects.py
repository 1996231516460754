"""Tells whether a process is an interactive shell, and which language it speaks."""

import re

from tmux_mcp.model import Process
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Dialect, Kind, Profile

__all__ = ["Dialect", "interactive_dialect", "interactive_shell"]

_OPTIONS_WITH_VALUE = {"--rcfile", "--init-file", "-o", "+o", "-O", "+O"}
_OPTIONS_WITH_VALUE |= {"--config", "--env-config", "--plugin-config", "--rc", "--shell-type", "-st"}  # nushell, xonsh


def interactive_dialect(process: Process) -> Dialect | None:
    """None unless the process is an interactive shell that tmux_run_command can drive."""
    shell = interactive_shell(process)
    return shell.dialect if shell else None


def interactive_shell(process: Process) -> Profile | None:
    """None unless the process is a shell that takes its commands from the terminal."""
    name, arguments = process.name, list(process.argv[1:])
    if name.startswith("busybox") and arguments:
        name = arguments.pop(0)
    shell = lookup.find(name)
    if shell and shell.kind is Kind.REPL and lookup.is_foreign_shell(script := lookup.running_as(process.argv)):
        shell = script  # xonsh, which shows as Python
        del arguments[: [lookup.find(each) for each in arguments].index(script) + 1]
    if shell is None or shell.kind is not Kind.SHELL:
        return None
    while arguments and not (argument := arguments.pop(0)).startswith(shell.init_options):
        if argument in _OPTIONS_WITH_VALUE:
            del arguments[:1]
        elif not argument.startswith(("-", "+")) or re.fullmatch(r"-[A-Za-z]*c[A-Za-z]*|--command.*", argument):
            return None
    return shell
