"""Holds what this server has typed into a pane and not yet seen run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tmux_mcp.terminal.lines.recipient import Recipient


@dataclass(frozen=True)
class PendingLine:
    """The unfinished line that this server has typed, and the lines that it may continue."""

    line: str = ""
    certain: bool = True  # False after history recall, completion or a correction
    pasting: bool = False
    prompt: str | None = None  # where the line began; None if it is untouched
    reader: "Recipient | None" = None
    earlier: str = ""  # submitted lines, in case the next prompt is a continuation
    earlier_prompt: str = ""
    pid: int = 0
    program: str = ""
