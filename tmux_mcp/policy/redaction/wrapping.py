"""Follows a secret across lines that a program may have broken at the pane's width, which is not known here."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from tmux_mcp.policy.redaction.scanning import Span
from tmux_mcp.policy.redaction.words import is_ordinary

_NEW_STATEMENT = re.compile(rb"[\w.-]{1,64}+(?:=[^=\s]|=$(?<=[A-Z_]{4}=)|:\s|:$|@)|[a-z]{2,6}-\d[\d.]{0,6}[$#]")
_VALUE_PIECE = re.compile(rb"[\w+/.~-]++=*+")
_LINE_END = re.compile(rb"[ \r]*+\n")
_SHORTEST_SURE_WORD = 4
_NARROWEST_FOR_VALUES = 30


class Page:
    """A text together with a copy that has no line breaks, and the mapping between their offsets.

    The copy, `joined`, also lacks the blanks beside each line break.
    """

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._lines = text.split(b"\n")
        self.rows = list(map(bytes.strip, self._lines))
        self.joined = b"".join(self.rows)

    @cached_property
    def joined_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.rows))]

    @cached_property
    def _text_starts(self) -> list[int]:
        """Where each row starts in the text, after its indent."""
        starts = accumulate((len(line) + 1 for line in self._lines), initial=0)
        return [start + len(line) - len(line.lstrip()) for start, line in zip(starts, self._lines, strict=False)]

    def row_at(self, joined_offset: int) -> int:
        return bisect_right(self.joined_starts, joined_offset) - 1

    def text_spans(self, start: int, end: int) -> Iterator[Span]:
        """A span of the joined text as one span for each line."""
        for row in range(self.row_at(start), self.row_at(end - 1) + 1):
            shift = self._text_starts[row] - self.joined_starts[row]
            yield max(start, self.joined_starts[row]) + shift, min(end, self.joined_starts[row + 1]) + shift

    def width(self, row: int) -> int:
        return len(self._lines[row].rstrip().decode(errors="replace").expandtabs())

    def may_wrap(self, row: int, first_row: int, piece: bytes) -> bool:
        """Whether the widths allow that a secret which starts on the first row has this piece after the row."""
        if row == first_row:
            # Bytes, too, since a wide character has at least as many of them as columns.
            return 0 < len(piece) <= max(self.width(row), len(self._lines[row]))
        return 0 < len(piece) <= self.width(row) and self.width(row) in (
            self.width(first_row),
            self.width(first_row + 1),
        )

    def runs_on(self, row: int, first_row: int, piece: bytes) -> bool:
        """Whether a secret that could well end with the row has this piece on the next one."""
        width, following = self.width(row), self.rows[row + 1]
        if not piece or self.width(row + 1) > width or _NEW_STATEMENT.match(following):
            return False
        if row == first_row:
            return not is_ordinary(piece)
        if width != self.width(row - 1):
            return False
        fills_its_row = piece == following and self.width(row + 1) == width
        return fills_its_row or len(piece) < _SHORTEST_SURE_WORD or not is_ordinary(piece)

    def rest_of_value(self, end: int) -> Iterator[Span]:
        """The further pieces of a value of no known shape that stops at this offset of the text."""
        if not _LINE_END.match(self.text, end):
            return
        first_row = bisect_right(self._text_starts, end) - 1
        if self.width(first_row) < _NARROWEST_FOR_VALUES:
            return
        for row in range(first_row, len(self.rows) - 1):
            piece = _VALUE_PIECE.match(self.rows[row + 1])
            if not piece or not self.runs_on(row, first_row, piece[0]):
                return
            yield self._text_starts[row + 1], self._text_starts[row + 1] + piece.end()
            if piece[0] != self.rows[row + 1]:
                return
