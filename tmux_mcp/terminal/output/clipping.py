"""Fits text into a reply: its head and its tail, and an exact count of what lies between."""

from collections.abc import Iterable
from dataclasses import dataclass

from tmux_mcp.model import Report

REPLY_CHARS = 16_000
HEAD_CHARS = 5_000
_GAP_LINE = 50
TAIL_CHARS = REPLY_CHARS - HEAD_CHARS - _GAP_LINE
_INTERIM_CHARS = 2_000
_LEAST_FOR_BOTH_ENDS = 400


@dataclass(frozen=True)
class Room:
    """How much text a reply may hold, and which part of a longer one it keeps."""

    chars: int = REPLY_CHARS
    is_interim: bool = False  # more is coming, so only the latest matters

    @property
    def head(self) -> int:
        return 0 if self.is_interim or self.chars < _LEAST_FOR_BOTH_ENDS else self.chars * HEAD_CHARS // REPLY_CHARS

    @property
    def tail(self) -> int:
        return self.chars - self.head - _GAP_LINE if self.head else min(self.chars, _INTERIM_CHARS)

    def cut(self, start: str, end: str, total_chars: int, total_lines: int) -> Report:
        """Of a text that is too long. `end` is longer than the tail."""
        if self.head:
            return join_ends(start[: self.head], end[-self.tail :], total_chars, total_lines)
        return _end_alone(end, self.tail, total_chars, total_lines)


USUAL_ROOM = Room()


def clip(text: str, room: Room = USUAL_ROOM) -> Report:
    return Report({}, text) if len(text) <= room.chars else room.cut(text, text, len(text), text.count("\n") + 1)


def clip_pieces(pieces: Iterable[str], room: Room) -> Report:
    """In constant memory."""
    start = end = ""
    chars = newlines = 0
    for piece in pieces:
        start, end = start + piece[: room.head - len(start)], (end + piece)[-room.chars - 1 :]
        chars, newlines = chars + len(piece), newlines + piece.count("\n")
    return Report({}, end) if chars <= room.chars else room.cut(start, end, chars, newlines + 1)


def join_ends(head: str, tail: str, total_chars: int, total_lines: int) -> Report:
    """Cuts between lines, unless a line is so long that little would be left."""
    whole_head, whole_tail = head.rpartition("\n")[0], tail.partition("\n")[2]
    if len(whole_head) > len(head) // 2 and len(whole_tail) > len(tail) // 2:
        head, tail = whole_head, whole_tail
        unit, omitted = "omitted_lines", total_lines - head.count("\n") - tail.count("\n") - 2
    else:
        unit, omitted = "omitted_chars", total_chars - len(head) - len(tail)
    return Report({unit: omitted}, f"{head}\n[... {unit}={omitted} ...]\n{tail}")


def last_part(text: str, room: int) -> Report:
    """For a reply that many panes share."""
    return Report({}, text) if len(text) <= room else _end_alone(text, room, len(text), text.count("\n") + 1)


def _end_alone(end: str, chars: int, total_chars: int, total_lines: int) -> Report:
    whole_lines = end[-chars - 1 :].partition("\n")[2]
    if len(whole_lines) > chars // 2:
        return Report({"omitted_lines": total_lines - whole_lines.count("\n") - 1}, whole_lines)
    return Report({"omitted_chars": total_chars - chars}, end[-chars:])
