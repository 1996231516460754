"""Turns terminal output into plain lines: escapes go, and redrawn lines keep their last state."""

import codecs
import re

from tmux_mcp.terminal.output.controls import CONTROL, SCREEN_SWITCH, STRING, TALLEST_SCREEN, Control, Does, meaning
from tmux_mcp.terminal.output.redraws import Canvas, Cursor, without_overwritten

_PLAIN_BYTES = bytes(byte for byte in range(256) if not CONTROL.match(chr(byte)))
_UNFINISHED = re.compile(rf"\x1b(?:\[[0-?]{{0,200}}[ -/]{{0,9}}|{STRING}\x1b?|[ -/]{{0,9}})\Z")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_COLOUR = re.compile(r"\x1b\[[0-9;:]*m")
_CUT_SHORT = re.compile(rf"\x1b(?:\[[0-?]*+[ -/]*+|(?>{STRING})|[ -/]*+)\x1b\[")

_EDITABLE = 16_384  # characters that a program may still redraw
_LARGEST_FRAME = 2 * _EDITABLE  # more than a screen holds, so it is a log
_FLOOD = 2048  # in less, looking for redraws to skip saves nothing


class LineRenderer:
    """Turns a stream of terminal output into plain lines.

    It models only lines and a cursor, which makes it fast enough for a flood. With a `width` it follows a line editor
    across wrapped rows. Without one, a line is as long as printed.

    A *frame* begins when the screen is cleared or the cursor goes home, and the first text of the next one replaces it.
    What came before the first frame stays, as does a frame that outgrows any screen.
    """

    def __init__(
        self, *, width: int = 0, column: int = 0, keep_fullscreen: bool = False, in_fullscreen: bool = False
    ) -> None:
        """With `in_fullscreen`, what is drawn goes when the program leaves the alternate screen, as on a terminal."""
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._width, self._keep_fullscreen = width, keep_fullscreen
        self._began_in_fullscreen = in_fullscreen
        self._unfinished = ""
        self._above, self._line = "", ""
        self._below: list[str] = []  # nearest last
        self._column = column
        self._just_wrote = self._hidden = self.went_fullscreen = False
        self._done: list[str] = []  # settled, and not yet returned
        self._in_frame = self._cursor_saved = False
        self._drawn = True  # False from the start of a frame until its first text
        self._outgoing: str | None = None  # the frame before, until then
        self.dropped_frames = 0
        self.replaced_chars = 0
        self.replaced = ""  # the end of the dropped frames' text, less those that a flood let us skip

    @property
    def editable(self) -> str:
        """The text after all that `feed` has returned."""
        if self._outgoing is not None:
            return self._outgoing
        return self._above + "\n".join([self._line, *reversed(self._below)])

    @property
    def in_frame(self) -> bool:
        return self._in_frame or self._began_in_fullscreen

    @property
    def cursor_line(self) -> tuple[int, str]:
        """How many lines of `editable` are above the cursor's, and its text."""
        return self._above.count("\n"), self._line

    @property
    def ahead(self) -> str:
        """The end of `editable`, from the cursor on."""
        return "" if self._outgoing is not None else "\n".join([self._line[self._column :], *reversed(self._below)])

    @property
    def width(self) -> int:
        return self._width

    @property
    def column(self) -> int:
        """The cursor's, counted from the start of a wrapped line."""
        return self._column

    def feed(self, data: bytes) -> str:
        """Returns the text that can no longer change. Empty data ends the stream."""
        text = self._unfinished + self._decoder.decode(data, final=not data)
        self._unfinished = ""
        if "\x1b" in text:
            if unfinished := _UNFINISHED.search(text, max(0, text.rfind("\x1b", 0, -1))):
                text, self._unfinished = text[: unfinished.start()], unfinished[0]
            position = 0
            for switch in SCREEN_SWITCH.finditer(text):
                self._render(text[position : switch.start()])
                self._switch_screen(entering=meaning(switch[0]).does == Does.ENTER_FULLSCREEN)
                position = switch.end()
            text = text[position:]
        self._render(text)
        self._settle()
        done, self._done = self._done, []
        return "".join(done)

    def _render(self, text: str) -> None:
        if self._hidden:
            return
        text = _with_plain_newlines(_without_colours(text) if "\x1b" in text else text)
        if not _has_controls(text):
            self._write(text)
        elif len(text) < _FLOOD:
            self._draw(text)
        else:
            for kept, skipped_frames in without_overwritten(text, self._canvas):
                self._draw(kept)
                self.dropped_frames += skipped_frames

    def _draw(self, text: str) -> None:
        position = 0
        for control in CONTROL.finditer(text):
            if (start := control.start()) > position:
                self._write(text[position:start])
            self._obey(meaning(control[0]))
            position = control.end()
            if len(self._above) + self._column > 4 * _EDITABLE:  # every edit copies what is held
                self._settle()
        self._write(text[position:])

    def _canvas(self) -> Canvas | None:
        """None on or above a wrapped line."""
        width = self._width
        if width and max(self._column + 1, len(self._line), *map(len, self._below)) > width:
            return None
        row = self._above.count("\n")
        near = self._above if self._in_frame else self._above[-_EDITABLE:]  # what is farther may settle
        lines = near.split("\n")[near != self._above : -1]
        reach = next((at for at, line in enumerate(reversed(lines)) if len(line) > width), row) if width else row
        reach = min(reach, len(lines))
        held = len(self._above) + len(self._line) + sum(map(len, self._below)) + len(self._below)
        room = _LARGEST_FRAME - held if self._in_frame else None
        blank = not self._drawn and self._outgoing is None
        return Canvas(Cursor(row, self._column, self._drawn, self._cursor_saved), row - reach, width, room, blank)

    def _write(self, text: str) -> None:
        while text:
            piece, newline, text = text.partition("\n")
            if piece:
                if not self._drawn:
                    self._drop_outgoing()
                end = self._column + len(piece)
                self._line = self._line[: self._column].ljust(self._column) + piece + self._line[end:]
                self._column, self._just_wrote = end, True
            if newline:
                self._column = self._row_start()
                self._down()
                if not self._line and not self._below:
                    whole_lines, newline, text = text.rpartition("\n")
                    if not self._drawn and whole_lines.strip("\n"):
                        self._drop_outgoing()
                    self._above += whole_lines + newline

    def _obey(self, control: Control) -> None:
        does, number, _ = control
        line, column = self._line, self._column
        match does:
            case Does.NOTHING:
                pass
            case Does.TO_COLUMN:
                self._move_to(self._row_start() + number)
            case Does.ERASE_RIGHT:
                self._line = line[:column]
            case Does.ERASE_ROW:
                self._line = line[: self._row_start()]
            case Does.BACKSPACE:
                self._move_to(column - 1)
            case Does.ROW | Does.ROW_START:
                self._move_to(column if does == Does.ROW else self._row_start())
                self._up_by(-number) if number < 0 else self._down_by(number)
            case Does.COLUMN:
                self._move_to(max(self._row_start(), column + number))
            case Does.ERASE_LEFT:
                self._line = " " * column + line[column:] if line[column:] else ""
            case Does.ERASE_BELOW:
                self._line, self._below = line[:column], []
            case Does.DELETE:
                self._line = line[:column] + line[column + number :]
            case Does.INSERT if 0 < len(line) - column <= 2 * _EDITABLE:
                self._line = line[:column] + " " * number + line[column:]
            case Does.CLEAR:
                self._begin_frame()
                self._line, self._below, self._cursor_saved = "", [], False
            case Does.HOME if not self._cursor_saved:  # or it is a status line, and the text goes on where it was
                self._begin_frame()
            case Does.HOME | Does.TO_PLACE:
                self._go_to(number, control.column)
            case Does.SAVE_CURSOR | Does.RESTORE_CURSOR:
                self._cursor_saved = does == Does.SAVE_CURSOR

    def _switch_screen(self, *, entering: bool) -> None:
        self._hidden, self.went_fullscreen = entering and not self._keep_fullscreen, True
        if self._began_in_fullscreen and not entering:
            self.replaced_chars += len(_ended(self.editable))
            self.replaced = (self.replaced + _ended(self.editable))[-_LARGEST_FRAME:]
            self._outgoing, self._began_in_fullscreen = "", False
            self._keep_all()
        elif self._keep_fullscreen and self._in_frame:  # one screen's frames do not replace the other's
            self._keep_all()

    def _begin_frame(self) -> None:
        shown = self.editable
        if not self._in_frame or len(shown) > _LARGEST_FRAME:
            self._keep_all()
        elif self._drawn:
            self._outgoing = shown
        if self._above:
            self._line, *lower = (self._above + self._line).split("\n")
            self._below += reversed(lower)
        self._above, self._in_frame, self._drawn = "", True, False
        self._move_to(0)

    def _drop_outgoing(self) -> None:
        if self._outgoing is not None:
            self.dropped_frames += 1
            self.replaced_chars += len(_ended(self._outgoing))
            self.replaced = (self.replaced + _ended(self._outgoing))[-_LARGEST_FRAME:]
        self._outgoing, self._drawn = None, True

    def _keep_all(self) -> None:
        self._done.append(_ended(self.editable))
        self._above, self._line, self._below = "", "", []
        self._outgoing, self._in_frame, self._drawn = None, False, True
        self._move_to(0)

    def _go_to(self, row: int, column: int | None) -> None:
        """Follows only a move down a frame. Once the screen has scrolled, any other could hit the wrong line."""
        follows = self._in_frame and not self._cursor_saved and len(self._above) <= _LARGEST_FRAME
        if follows and row < TALLEST_SCREEN and (down := row - self._above.count("\n")) >= 0:
            self._move_to(self._column if column is None else self._row_start() + column)
            self._down_by(down)
            return
        if self._in_frame and self._below:
            self._above += "\n".join([self._line, *reversed(self._below[1:]), ""])
            self._line, self._below = self._below[0], []
            if follows and row >= TALLEST_SCREEN:  # where the frame before had its bottom line
                self._move_to(0)
                return
        self._column = len(self._line)
        self._write("\n" if self._line else "")
        self._column = 0

    def _row_start(self) -> int:
        if not self._width:
            return 0
        # After the last cell of a row is written, the cursor stays on that row.
        column = self._column - 1 if self._just_wrote else self._column
        return column - column % self._width

    def _move_to(self, column: int) -> None:
        self._column, self._just_wrote = max(column, 0), False

    def _up_by(self, rows: int) -> None:
        for _ in range(rows):
            if not self._above and not 0 < self._width <= self._column:
                return
            self._up()

    def _down_by(self, rows: int) -> None:
        for left in reversed(range(rows)):
            self._down()
            if not self._line and not self._below:
                self._above += "\n" * left
                return

    def _up(self) -> None:
        if self._width and self._column >= self._width:
            self._move_to(self._column - self._width)
        elif self._above:
            start = self._above.rfind("\n", 0, -1) + 1
            if self._line or self._below:
                self._below.append(self._line)
            self._above, self._line = self._above[:start], self._above[start:-1]
            last_row = max(len(self._line) - 1, 0) // self._width * self._width if self._width else 0
            self._move_to(last_row + self._column)

    def _down(self) -> None:
        self._just_wrote = False
        if self._width and len(self._line) > self._row_start() + self._width:
            self._column += self._width
            return
        self._column -= self._row_start()
        self._above += self._line + "\n"
        self._line = self._below.pop() if self._below else ""

    def _settle(self) -> None:
        if self._column <= 2 * _EDITABLE and len(self._above) <= 2 * _EDITABLE:
            return
        if self._outgoing is not None:
            self._keep_all()
            return
        self._in_frame = False
        if self._column > 2 * _EDITABLE:
            cut = min(self._column, len(self._line)) - _EDITABLE
            cut = max(cut - cut % (self._width or 1), 0)
            self._done.append(self._above + self._line[:cut])
            self._above, self._line, self._column = "", self._line[cut:], self._column - cut
        else:
            cut = self._above.index("\n", len(self._above) - _EDITABLE) + 1
            self._done.append(self._above[:cut])
            self._above = self._above[cut:]


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def _with_plain_newlines(text: str) -> str:
    """One character is found much faster than two."""
    return text.replace("\r\n", "\n") if _LONE_RETURN.search(text) else text.replace("\r", "")


def _has_controls(text: str) -> bool:
    """Most of a flood has none, and this tells several times as fast as the expression."""
    return bool(text.encode().translate(None, _PLAIN_BYTES))


def _without_colours(text: str) -> str:
    """A shortcut, but not where a colour ends a broken escape, which would go on to swallow the text after it."""
    plain = _COLOUR.sub("", text)
    return text if "\x1b" in plain and len(plain) < len(text) and _CUT_SHORT.search(text) else plain
