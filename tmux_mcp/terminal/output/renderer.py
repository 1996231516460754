"""Turns terminal output into plain lines: escapes go, and redrawn lines keep their last state."""

import codecs
import re

_STRING = r"[\]PX^_k][^\x07\x1b\n]{0,100000}"  # a title, link or other text meant for the terminal
# It begins with one set of characters, which `re` finds several times as fast as it finds alternatives.
_CONTROL = re.compile(
    rf"[\x00-\x08\x0b-\x1f\x7f](?:(?<=\x1b)(?:\[([0-?]*)[ -/]*([@-~])|{_STRING}(?:\x07|\x1b\\)?|[ -/]*[0-~]))?"
)
_PLAIN_BYTES = bytes(byte for byte in range(256) if not _CONTROL.match(chr(byte)))
_UNFINISHED = re.compile(rf"\x1b(?:\[[0-?]{{0,200}}[ -/]{{0,9}}|{_STRING}\x1b?|[ -/]{{0,9}})\Z")
_COLOUR = re.compile(r"\x1b\[[0-9;:]*m")
_CUT_SHORT = re.compile(rf"\x1b(?:\[[0-?]*+[ -/]*+|(?>{_STRING})|[ -/]*+)\x1b\[")
_ALTERNATE_SCREEN = ("?1049", "?1047", "?47")

_EDITABLE = 16_384  # characters that a program may still redraw
_FARTHEST_MOVE = 1000


class LineRenderer:
    """Turns a stream of terminal output into plain lines.

    It models only lines and a cursor, which makes it fast enough for a flood. With a `width` it follows a line editor
    across wrapped rows. Without one, a line is as long as printed.
    """

    def __init__(self, *, width: int = 0, column: int = 0, keep_fullscreen: bool = False) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._width, self._keep_fullscreen = width, keep_fullscreen
        self._unfinished = ""
        self._above, self._line = "", ""
        self._below: list[str] = []  # nearest last
        self._column = column
        self._just_wrote = self._hidden = self.went_fullscreen = False

    @property
    def editable(self) -> str:
        """The text after all that `feed` has returned."""
        return self._above + "\n".join([self._line, *reversed(self._below)])

    def feed(self, data: bytes) -> str:
        """Returns the text that can no longer change. Empty data ends the stream."""
        text = self._unfinished + self._decoder.decode(data, final=not data)
        self._unfinished = ""
        if "\x1b" in text:
            if unfinished := _UNFINISHED.search(text, max(0, text.rfind("\x1b", 0, -1))):
                text, self._unfinished = text[: unfinished.start()], unfinished[0]
            text = _without_colours(text)
        text = text.replace("\r\n", "\n")
        position, settled = 0, []
        for control in _CONTROL.finditer(text) if _has_controls(text) else ():
            self._write(text[position : control.start()])
            self._obey(control)
            position = control.end()
            if len(self._above) + self._column > 4 * _EDITABLE:  # every edit copies what is held
                settled.append(self._settled())
        self._write(text[position:])
        return "".join([*settled, self._settled()])

    def _write(self, text: str) -> None:
        while text and not self._hidden:
            piece, newline, text = text.partition("\n")
            if piece:
                end = self._column + len(piece)
                self._line = self._line[: self._column].ljust(self._column) + piece + self._line[end:]
                self._column, self._just_wrote = end, True
            if newline:
                self._column = self._row_start()
                self._down()
                if not self._line and not self._below:
                    whole_lines, newline, text = text.rpartition("\n")
                    self._above += whole_lines + newline

    def _obey(self, control: re.Match[str]) -> None:
        if control[1] in _ALTERNATE_SCREEN and control[2] in "hl":
            self._hidden = control[2] == "h" and not self._keep_fullscreen
            self.went_fullscreen = True
        elif self._hidden:
            return
        elif control[0] == "\r":
            self._move_to(self._row_start())
        elif control[0] == "\b":
            self._move_to(self._column - 1)
        elif control[0] == "\x1bM":
            self._up()
        elif control[2] and not control[1].startswith(("?", ">", "<", "=")):
            first = control[1].partition(";")[0]
            self._obey_sequence(control[2], min(int(first[:9]), _FARTHEST_MOVE) if first.isdigit() else 0)

    def _obey_sequence(self, final: str, number: int) -> None:
        count = max(number, 1)
        before, after = self._line[: self._column], self._line[self._column :]
        match final:
            case "A" | "B" | "E" | "F":
                self._move_to(self._row_start() if final in "EF" else self._column)
                self._up_by(count) if final in "AF" else self._down_by(count)
            case "C":
                self._move_to(self._column + count)
            case "D":
                self._move_to(max(self._row_start(), self._column - count))
            case "G":
                self._move_to(self._row_start() + count - 1)
            case "H" | "f" | "d":  # where that is, only the screen knows: start a line
                self._column = len(self._line)
                self._write("\n" if self._line else "")
                self._column = 0
            case "K" if number == 1:
                self._line = " " * len(before) + after if after else ""
            case "K":
                self._line = before if number == 0 else self._line[: self._row_start()]
            case "J" if number == 0:
                self._line, self._below = before, []
            case "P":
                self._line = before + after[count:]
            case "@" if 0 < len(after) <= 2 * _EDITABLE:
                self._line = before + " " * count + after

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

    def _settled(self) -> str:
        if self._column > 2 * _EDITABLE:
            cut = min(self._column, len(self._line)) - _EDITABLE
            cut = max(cut - cut % (self._width or 1), 0)
            settled, self._above = self._above + self._line[:cut], ""
            self._line, self._column = self._line[cut:], self._column - cut
            return settled
        if len(self._above) <= 2 * _EDITABLE:
            return ""
        cut = self._above.index("\n", len(self._above) - _EDITABLE) + 1
        settled, self._above = self._above[:cut], self._above[cut:]
        return settled


def _has_controls(text: str) -> bool:
    """Most of a flood has none, and this tells several times as fast as the expression."""
    return bool(text.encode().translate(None, _PLAIN_BYTES))


def _without_colours(text: str) -> str:
    """A shortcut, but not where a colour ends a broken escape, which would go on to swallow the text after it."""
    plain = _COLOUR.sub("", text)
    return text if "\x1b" in plain and len(plain) < len(text) and _CUT_SHORT.search(text) else plain
