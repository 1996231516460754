"""Describes POSIX sh, such as dash or BusyBox's ash, and the quoting that bash and zsh share with it."""

import re

from tmux_mcp.terminal.shell.base import Shell
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import ending_of
from tmux_mcp.terminal.shell.template import Template


def quote(text: str) -> str:
    # No empty pair of quotes, which zsh's RC_QUOTES would read as a quote.
    parts = re.findall(r"'+|[^']+", text)
    return "".join(f'"{part}"' if part[0] == "'" else f"'{part}'" for part in parts) or '""'


POSIX = Shell(
    dialect=Dialect.POSIX,
    quote=quote,
    ending_of=ending_of,
    fetch_line=' { eval "_tmux_mcp=$?;$(command -p cat @FILE@)";}',
    hello_suffix=",",
    set_status="_tmux_mcp=@STATUS@",
    template=Template.load("choose.sh"),
    inner_templates={
        "FORGET": Template.load("forget.bash"),
        "BASH_SCRIPT": Template.load("run.bash"),
        "POSIX_SCRIPT": Template.load("run.sh"),
    },
)
