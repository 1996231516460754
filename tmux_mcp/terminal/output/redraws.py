"""Leaves out the redraws that later ones overwrite, so that a flood of them costs little.

Output is cut after each occurrence of a run of controls that it repeats. A piece that leaves the cursor where it found
it, and shifts no text, only sets and erases cells. Which cells depends on its *shape*: its controls, and the length of
the text between them. So in a series of such pieces, only the last of each shape shows in the result. Where a piece
erases every row that it writes to, even the lengths do not matter.
"""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tmux_mcp.terminal.output.controls import TALLEST_SCREEN, Control, Does, meaning

_MOVES = re.compile(r"(?:[\r\b]|\x1b[Mc]|\x1b\[[0-9;?]{0,20}[A-Za-z]){1,200}")
_STRING = re.compile(rb"\x1b[\]PX^_k][^\x00-\x1f]{0,4000}(?:\x07|\x1b\\)")
_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|[ -/]+[0-~]|(?![\[\]PX^_k])[0-~])")
_TEXT = re.compile(rb"x+")
_STEP = re.compile(rb"x+|[^x]")

# In a shape, each character of text is an x, and each distinct escape is one byte above these.
_WIDE = 0x80
_ONE_BYTE_EACH = bytes(min(byte, _WIDE) for byte in range(256)), bytes(range(0x80, 0xC0))
_ALL_X = bytes(ord("x") if byte in (9, _WIDE) or 32 <= byte < 127 else byte for byte in range(256))

_LONGEST_PIECE = 32_768
_MOST_CUTS_TRIED = 12
_PIECES_TRIED = 4
_SHORT_SERIES = 4
_PLAIN_STRETCH = 32  # pieces that go unexamined after a short series


class Cursor(NamedTuple):
    """All that decides where text will go."""

    row: int  # in a frame, from its top
    column: int
    drawn: bool = True  # text was written since the frame began
    saved: bool = False


@dataclass(frozen=True)
class Canvas:
    """What pieces are drawn on, and the bounds within which their effect is known."""

    cursor: Cursor
    top: int  # the highest row that can be reached without meeting a wrapped line
    width: int
    room: int | None  # how many more characters the frame may hold; None outside a frame
    blank: bool = False  # the next text replaces no frame


class _Effect(NamedTuple):
    """What one piece does."""

    cursor: Cursor
    frames: int
    rows: int  # 0 unless it depends on being in a frame
    columns: int
    wipes: bool  # no row that it writes to keeps anything from before
    erases: frozenset[str]


def without_overwritten(text: str, canvas: Callable[[], Canvas | None]) -> Iterator[tuple[str, int]]:
    """Text to draw, and how many frames were left out of it. `canvas` must reflect all that was yielded so far."""
    shaper = _Shaper()
    cut = _cut(text, shaper)
    shape = shaper.shape(text) if cut else None
    if not cut or not shape:
        yield text, 0
        return
    pieces = text.split(cut)
    rest = pieces.pop()
    cut_shape = shaper.shape(cut) or b""
    shapes = iter(shape.split(cut_shape)[:-1])
    done, plain = 0, 1
    while done < len(pieces):
        unexamined = pieces[done : done + plain]
        yield cut.join([*unexamined, ""]), 0
        done += len(list(itertools.islice(shapes, plain)))
        plain = _PLAIN_STRETCH
        if done < len(pieces) and (now := canvas()):
            series = _Series(shaper, cut_shape, now)
            kinds = list(itertools.takewhile(bool, map(series.__getitem__, shapes)))
            # The last frame is kept as it stood part-way through the last piece, which must find everything in place.
            kept = sorted({*dict(zip(kinds[:-1], itertools.count())).values(), *range(len(kinds))[-1:]})
            frames = series.frames(kinds) - series.frames([kinds[at] for at in kept])
            ending = pieces[done + len(kinds) : done + len(kinds) + 1]
            yield cut.join([*(pieces[done + at] for at in kept), *ending, ""]), frames
            done += len(kinds) + 1
            plain = _PLAIN_STRETCH if len(kinds) < _SHORT_SERIES else 0
    yield rest, 0


class _Shaper:
    """Reduces text to its shape, and follows the cursor through one."""

    def __init__(self) -> None:
        self._codes: dict[bytes, bytes] = {}
        self._controls = {b"\r": meaning("\r"), b"\b": meaning("\b"), b"\n": Control(Does.ROW_START, 1)}

    def shape(self, text: str) -> bytes | None:
        """None if it has a broken escape, or too many different ones."""
        data = text.encode() if text.isascii() else text.encode().translate(*_ONE_BYTE_EACH)
        at = 0
        while (at := data.find(b"\x1b", at)) >= 0:
            if _STRING.match(data, at):
                data = _STRING.sub(b"\0", data)
            elif (found := _ESCAPE.match(data, at)) and (found[0] in self._codes or len(self._codes) < 0xFF - _WIDE):
                code = self._codes.setdefault(found[0], bytes([_WIDE + 1 + len(self._codes) % (0xFF - _WIDE)]))
                self._controls[code] = meaning(found[0].decode())
                data = data.replace(found[0], code)
            else:
                return None
        return data.translate(_ALL_X)

    def effect(self, shape: bytes, canvas: Canvas, stretch: int = 1) -> _Effect | None:
        """None if it depends on what is there already. Each x stands for `stretch` characters."""
        row, column, drawn, saved = canvas.cursor
        frames, lowest, widest, needs_frame = 0, row, column, False
        written: set[int] = set()
        wiped: set[int] = set()
        erases: set[str] = set()
        wipes = solid = not column  # solid: this piece wrote all that is left of the cursor
        for step in _STEP.findall(shape):
            if step.startswith(b"x"):
                frames, drawn, wipes = frames + (not drawn), True, wipes and solid
                column += len(step) * stretch
                widest = max(widest, column)
                written.add(row)
                if 0 < canvas.width < column:
                    return None
                continue
            does, number, to_column = self._controls.get(step) or Control(Does.NOTHING)
            match does:
                case Does.NOTHING:
                    continue
                case Does.ERASE_RIGHT | Does.ERASE_BELOW | Does.ERASE_ROW:
                    erases.add(Does.ERASE_RIGHT)
                    wipes = wipes and (solid or does == Does.ERASE_ROW)
                    wiped |= {row, *(each for each in written if does == Does.ERASE_BELOW and each > row)}
                    continue
                case Does.ERASE_LEFT:
                    erases.add(does)
                    wipes = False
                    continue
                case Does.SAVE_CURSOR | Does.RESTORE_CURSOR:
                    saved = does == Does.SAVE_CURSOR
                    continue
                case Does.ROW:
                    row += number
                case Does.ROW_START:
                    row, column = row + number, 0
                case Does.TO_COLUMN:
                    column = number
                case Does.COLUMN | Does.BACKSPACE:
                    column, wipes = max(column + (number or -1), 0), False
                case Does.CLEAR:
                    row, column, drawn, saved, needs_frame = 0, 0, False, False, True
                    wiped |= written
                    erases.add(Does.ERASE_RIGHT)
                case Does.HOME if not saved:
                    row, column, drawn, needs_frame = 0, 0, False, True
                case Does.TO_PLACE if not saved and row <= number < TALLEST_SCREEN:
                    row, column, needs_frame = number, column if to_column is None else to_column, True
                case _:
                    return None
            row = row if canvas.top else max(row, 0)
            if row < canvas.top or 0 < canvas.width <= column:
                return None
            solid, lowest, widest = not column, max(lowest, row), max(widest, column)
        if widest > _LONGEST_PIECE // 2 or (needs_frame and canvas.room is None):
            return None
        wipes = wipes and written <= wiped and not column
        rows = lowest + 1 if needs_frame else 0
        return _Effect(Cursor(row, column, drawn, saved), frames, rows, widest, wipes, frozenset(erases))


class _Series(dict[bytes, int]):
    """Numbers each shape so that a piece overwrites all earlier ones of its number. 0 ends the series."""

    def __init__(self, shaper: _Shaper, cut: bytes, canvas: Canvas) -> None:
        self._shaper, self._cut, self._canvas = shaper, cut, canvas
        self._frames = [0]  # by number
        self._rows = self._columns = 0
        self._erases: frozenset[str] = frozenset()
        self._wiping: dict[tuple[bytes, int], int] = {}

    def __missing__(self, shape: bytes) -> int:
        if len(shape) > _LONGEST_PIECE:
            return 0
        stretch = 64
        while b"x" * (stretch + 1) in shape:
            stretch += stretch // 2
        if 0 < self._canvas.width < stretch and b"x" * (self._canvas.width + 1) not in shape:
            stretch = self._canvas.width
        outline = _TEXT.sub(b"x", shape), stretch
        if outline not in self._wiping:
            self._wiping[outline] = self._number(*outline, must_wipe=True)
        self[shape] = self._wiping[outline] or self._number(shape, 1, must_wipe=False)
        return self[shape]

    def frames(self, kinds: list[int]) -> int:
        return sum(self._frames[kind] * count for kind, count in Counter(kinds).items()) if any(self._frames) else 0

    def _number(self, shape: bytes, stretch: int, *, must_wipe: bool) -> int:
        cursor, room = self._canvas.cursor, self._canvas.room
        effect = self._shaper.effect(shape + self._cut, self._canvas, stretch)
        if not effect or effect.cursor != cursor or (must_wipe and not effect.wipes):
            return 0
        rows, columns = max(self._rows, effect.rows), max(self._columns, effect.columns)
        if rows and rows * (columns + 1) > (room or 0):
            return 0
        # Between frames, the last piece must be one that draws, unless none does.
        draws = any(self._frames[1:2]) if len(self._frames) > 1 else effect.frames and not self._canvas.blank
        if not cursor.drawn and bool(effect.frames) != bool(draws):
            return 0
        # Whether erasing to the left empties a row depends on what erasing to the right has left of it.
        if len(erases := self._erases | effect.erases) > 1:
            return 0
        self._rows, self._columns, self._erases = rows, columns, erases
        self._frames.append(effect.frames)
        return len(self._frames) - 1


def _cut(text: str, shaper: _Shaper) -> str | None:
    """A run of controls after which the cursor seems always to be in one place. A poor guess only costs time."""
    tried: set[str] = set()
    for reach in (512, _LONGEST_PIECE):
        runs: list[str] = _MOVES.findall(text, max(len(text) - reach, 0))
        for cut in dict.fromkeys(reversed(runs[1:-1])):
            if cut not in tried and len(tried) < _MOST_CUTS_TRIED:
                tried.add(cut)
                pieces = text[-_LONGEST_PIECE * 2 :].rsplit(cut, _PIECES_TRIED + 1)[1:-1]
                if len(pieces) > 1 and _returns(shaper, [shaper.shape(piece + cut) for piece in pieces]):
                    return cut
    return None


def _returns(shaper: _Shaper, shapes: list[bytes | None]) -> bool:
    for cursor in (Cursor(1000, 1000), Cursor(0, 0)):
        places = []
        for shape in shapes:
            if not (effect := shape and shaper.effect(shape, Canvas(cursor, top=0, width=0, room=0))):
                break
            places.append(cursor := effect.cursor)
        if places.count(cursor) == len(shapes):
            return True
    return False
