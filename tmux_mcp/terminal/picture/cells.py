"""Turns the output of `capture-pane -e` back into rows of cells."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tmux_mcp.model import EMOJI_SELECTOR, JOINER, cells, is_skin_tone
from tmux_mcp.terminal.picture.styles import Style, restyle

TOKEN = re.compile(
    r"\x1b\[(?P<sgr>[0-9;:]*)m"
    r"|\x1b\[[0-?]*[ -/]*[@-~]?"
    r"|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)?"
    r"|\x1b[ -/]*[0-~]?"
    r"|(?P<text>[^\x1b]+)"
)
SHIFT_OUT, SHIFT_IN = "\x0e", "\x0f"
LINE_DRAWING = dict(zip("+,-.0`abcdefghijklmnopqrstuvwxyz{|}~", "→←↑↓▮◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·", strict=True))
TAB_STOP = 8
SOFT_HYPHEN = "\xad"


class Cell(NamedTuple):
    """One character on the screen, with its place and style."""

    column: int
    span: int
    text: str  # one character, and whatever combines with it
    style: Style


def read_rows(text: str, width: int, height: int) -> Iterator[list[Cell]]:
    """Gives exactly `height` rows, one at a time so that a huge window is never held whole."""
    reader = _RowReader(width)
    lines = text.split("\n", height)
    for index in range(height):
        yield reader.read(lines[index]) if index < len(lines) else []


class _RowReader:
    """Reads rows in order, as tmux carries the style and the character set from one to the next."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.style = Style()
        self.draws_lines = False

    def read(self, line: str) -> list[Cell]:
        row: list[Cell] = []
        for token in TOKEN.finditer(line):
            if token["sgr"] is not None:
                self.style = restyle(self.style, token["sgr"])
            for character in token["text"] or "":
                self._add(row, character)
        return [cell for cell in row if cell.column < self.width]

    def _add(self, row: list[Cell], character: str) -> None:
        column = row[-1].column + row[-1].span if row else 0
        if character in (SHIFT_OUT, SHIFT_IN):
            self.draws_lines = character == SHIFT_OUT
        elif column > self.width:
            return
        elif character == "\t":
            row.extend(Cell(column + step, 1, " ", self.style) for step in range(TAB_STOP - column % TAB_STOP))
        elif " " <= character <= "~":
            shown = LINE_DRAWING.get(character, character) if self.draws_lines else character
            row.append(Cell(column, 1, shown, self.style))
        elif unicodedata.category(character) in ("Cc", "Cs"):
            return
        elif row and _combines(row[-1], character):
            last = row[-1]
            row[-1] = last._replace(text=last.text + character, span=2 if character == EMOJI_SELECTOR else last.span)
        elif span := cells(character):
            row.append(Cell(column, span, character, self.style))


def _combines(last: Cell, character: str) -> bool:
    return (is_skin_tone(character) and last.span == 2) or last.text.endswith(JOINER) or cells(character) == 0
