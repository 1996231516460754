"""The short line that is typed to make a shell fetch its script, and how its echo is erased.

A shell on this machine reads a private file. Any other says hello and reads the script from the terminal.
Either way no line editor sees the command, so tabs, `!` and 1 MB of text arrive as they are.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from tmux_mcp.model import cells, printable
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.markers import Kind, Markers
from tmux_mcp.terminal.shell.registry import SHELLS, identify

_SHOWN_CHARS = 2000
_CHUNK = 900  # macOS cuts a line at 1,024 bytes
# Only fish has an escape inside single quotes, so each side sees the other's half as quoted.
_IDENTITY = r"'\' $?,${BASH_VERSION+bash}${ZSH_VERSION+zsh} ' $status \'"
LINE_END = _IDENTITY.replace(" ", "") + ')"'  # of `remote_line`, without its spaces
_LINE_AT_END = re.compile(re.escape(LINE_END) + r"(?:<\w+:H[\w,]*>)?$")
_UNSAFE_BYTE = re.compile(rb"[^!-\[\]-}]")  # also `~`, which ssh takes as its escape


def local_line(dialect: Dialect, script: Path) -> str:
    return SHELLS[dialect].local_line(script)


def remote_line(markers: Markers) -> str:
    """Valid in all but the foreign shells. Its hello has the previous status, then a comma in any shell but fish."""
    # With no double quote inside, xonsh fails at once. It would otherwise wait for more lines.
    reader = "set -f;stty -echo;printf $0 $2 >/dev/tty;while read -r l&&[ $l ];do printf %b $l;done;stty echo"
    return f""" eval "$(sh -c '{reader}' '{markers.format(Kind.HELLO)}' {_IDENTITY})\""""


def awaits_payload(lines: list[str]) -> bool:
    """Whether that line is the last thing on the screen. Its script would have erased it."""
    return bool(_LINE_AT_END.search("".join(lines[-3:]).replace(" ", "")))


def read_hello(value: str) -> tuple[Dialect, str]:
    """The shell's dialect, and the start of a script that sets the previous status."""
    shell, preamble = identify(value)
    return shell.dialect, preamble


def remote_payload(script: str) -> bytes:
    """Short lines for `printf %b`, then an empty one."""
    escaped = _UNSAFE_BYTE.sub(lambda found: b"\\0%03o" % found[0][0], script.encode())
    lines = []
    start = 0
    while start < len(escaped):
        cut_escape = escaped.rfind(b"\\", start + _CHUNK - 4, start + _CHUNK)
        end = cut_escape if cut_escape >= 0 else start + _CHUNK
        lines.append(escaped[start:end])
        start = end
    return b"\n".join([*lines, b"", b""])


def padded(line: str, column: int, width: int) -> str:
    """Shells differ on where the cursor goes when a line ends at the right edge, so keep clear of it."""
    while width > 4 and (column + cells(line)) % width in (0, width - 1):
        line += " "
    return line


def display(command: str | None, line: str, column: int, width: int, extra_rows: int = 0) -> str:
    """Moves back to the prompt, erases the typed line and shows the command there."""
    rows = (column + cells(line)) // width + 1 + extra_rows
    if command is None:  # the prompt goes too, and the next one takes its place
        return f"\x1b[{rows}A\x1b[2G\x1b[J\r\x1b[K"
    return replacement(command, rows, column)


def replacement(command: str, rows_up: int, column: int, below: Sequence[str] = ()) -> str:
    """Erases the screen from a place above the cursor, and shows the command there, and then the rows `below`."""
    shown = printable(command[:_SHOWN_CHARS]).rstrip("\n")
    if len(command) > _SHOWN_CHARS:
        shown += f" [... {len(command) - _SHOWN_CHARS} more characters]"
    return f"\x1b[{rows_up}A\x1b[{column + 1}G\x1b[J" + "".join(f"{row}\n" for row in (shown, *below))
