"""Tells a line editor's suggestion from text: it is grey, and stands after the cursor."""

import re

from tmux_mcp.terminal.output.controls import CONTROL
from tmux_mcp.terminal.output.renderer import LineRenderer
from tmux_mcp.terminal.picture.styles import Style, restyle

_BLOT = "\ufffc"  # stands for one grey character
_SUGGESTED = re.compile(rf" ?{_BLOT}+(?: {_BLOT}+)*(?=  | ?$)")  # a right-hand prompt may follow
_COLOUR = re.compile(rb"\x1b\[([0-9;:]*)m")
_REMEMBERED_BYTES = 4096
_LAST_BYTES = 512


def blotted(styled: str) -> str:
    """The same text and controls, with a blot for each grey character."""
    parts, style, position = [], Style(), 0
    for control in CONTROL.finditer(f"{styled}\0"):
        text, position = styled[position : control.start()], control.end()
        parts += [re.sub(".", _BLOT, text) if style.is_grey else text, control[0]]
        if control[2] == "m" and re.fullmatch("[0-9;:]*", control[1]):
            style = restyle(style, control[1])
    return "".join(parts[:-1])


def unsuggested(ahead: str, blots: str) -> str:
    """What is left of the text after the cursor. `blots` is that text, blotted."""
    line, newline, below = ahead.partition("\n")
    line_blots, _, below_blots = blots.partition("\n")
    if suggested := _SUGGESTED.match(line_blots):
        line = (" " * suggested.end() + line[suggested.end() :]).rstrip()
    if _BLOT in below_blots and not below_blots.replace(_BLOT, "").strip():  # its further rows, or node's preview
        return line
    return line + newline + below


class Suggestions:
    """Keeps the suggestion out of a renderer's text. Colours are read only while some text is after the cursor."""

    def __init__(self, renderer: LineRenderer) -> None:
        self._width, self._column = renderer.width, renderer.column
        self._recent = b""
        self._text: str | None = None

    def saw(self, data: bytes) -> None:
        self._recent, self._text = self._recent + data[-2 * _REMEMBERED_BYTES :], None
        if len(self._recent) >= 2 * _REMEMBERED_BYTES:
            self._recent = self._recent[self._recent.find(b"\n", -_REMEMBERED_BYTES) + 1 :][-_REMEMBERED_BYTES:]
            self._column = 0

    @property
    def may_be_arriving(self) -> bool:
        """Whether the output ends in grey text, before which the cursor may yet go back."""
        last = self._recent[-_LAST_BYTES:].rpartition(b"\n")[2]
        return b"\x1b" in last and CONTROL.sub("", blotted(last.decode(errors="ignore"))).endswith(_BLOT)

    def _has_grey(self) -> bool:
        return any(restyle(Style(), each.decode()).is_grey for each in set(_COLOUR.findall(self._recent)))

    def removed_from(self, renderer: LineRenderer) -> str:
        """The editable text of the renderer that was fed the same bytes."""
        if self._text is None:
            text, ahead = renderer.editable, renderer.ahead
            if renderer.column and ahead.strip() and self._has_grey():
                twin = LineRenderer(width=self._width, column=self._column, keep_fullscreen=True)
                twin.feed(blotted(self._recent.decode(errors="replace")).encode())
                text = text.removesuffix(ahead) + unsuggested(ahead, twin.ahead)
            self._text = text
        return self._text
