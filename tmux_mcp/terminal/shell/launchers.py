"""Writes the `sh` code that has a new shell load the hooks as it starts, with nothing typed."""

import shlex
from collections.abc import Mapping
from functools import cache

from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.registry import SHELLS
from tmux_mcp.terminal.shell.template import Template

_START_UP_FILES = {Dialect.BASH: "start.bash", Dialect.ZSH: "start.zsh"}  # fish needs only the hooks themselves


@cache
def launchers() -> Mapping[Dialect, str]:
    """For each shell with hooks, the code to run just before `exec "$@"` starts it."""
    launch = Template.load("launch.sh")
    return {
        dialect: launch.fill({"DIALECT": dialect.value, "START_UP": shlex.quote(_start_up(dialect))}, frozenset())
        for dialect, shell in SHELLS.items()
        if shell.hooks
    }


def _start_up(dialect: Dialect) -> str:
    hooks, file = SHELLS[dialect].hooks_code(), _START_UP_FILES.get(dialect)
    return Template.load(file).fill({"HOOKS": hooks}, frozenset()) if file else hooks
