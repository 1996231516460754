"""What describes a shell that has a syntax of its own, in which the usual hello line is an error."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tmux_mcp.terminal.shell.base import Plan, Shell
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import Kind, Markers

_GREET = 'stty -echo;printf "@HELLO@" "$0">/dev/tty'
_READ = 'while read -r l&&[ "$l" ];do printf %b "$l";done;stty echo'


@dataclass(frozen=True, kw_only=True)
class ForeignShell(Shell):
    """A shell that needs a hello line of its own behind a relay."""

    # Runs @READER@ in sh with the hello's value as `$0`, and evaluates what that prints.
    # It must do nothing in any other shell, as the person may have changed shells since the last command.
    hello_line: str
    complaints: tuple[str, ...]  # one of these is in its answer to `delivery.remote_line`
    own_words: Callable[[Plan], dict[str, str]]  # more placeholders, each with the code that it stands for

    def remote_line(self, markers: Markers) -> str:
        """Return the line to type so that the shell says hello and reads its script from the terminal."""
        reader = f"{_GREET};{_READ}".replace("@HELLO@", markers.format(Kind.HELLO))
        return self.hello_line.replace("@READER@", reader)

    def words(self, plan: Plan) -> dict[str, str]:
        return super().words(plan) | self.own_words(plan)


def marks_as_text(markers: Markers) -> dict[str, str]:
    """For a shell without printf: each mark as it is printed, with `%s` for its value."""
    kinds = (Kind.START, Kind.END, Kind.FOLDER)
    return {f"{kind.name}_MARK": markers.format(kind).encode().decode("unicode_escape") for kind in kinds}


def ending_by_words(command: str, *, leaves: str, replaces: str, by_accident: str | None = None) -> Ending:
    """Each pattern is for the start of a statement. Give a command whose quoted text is blanked out."""
    if re.fullmatch(leaves, command.strip().rstrip(";")):
        return Ending.LEAVES
    for words, ending in ((by_accident, Ending.BY_ACCIDENT), (replaces, Ending.REPLACES)):
        if words and re.search(rf"(?:^|[;&|(){{\n]|=>)[ \t]*(?:{words})", command):
            return ending
    return Ending.NONE
