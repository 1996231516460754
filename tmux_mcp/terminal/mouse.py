"""Turns a click into the bytes that an xterm sends, in the encoding that the program chose."""

from typing import Literal

from tmux_mcp.errors import Ability, Refused, Step
from tmux_mcp.model import Mouse

Button = Literal["left", "right", "wheel_up", "wheel_down"]

_CODES: dict[Button, int] = {"left": 0, "right": 2, "wheel_up": 64, "wheel_down": 65}
_RELEASE, _OFFSET = 3, 32
_FARTHEST = {Mouse.BYTES: 223, Mouse.UTF8: 2015}


def is_wheel(button: Button) -> bool:
    return button.startswith("wheel")


def encode(button: Button, row: int, column: int, encoding: Mouse) -> bytes:
    """A press and, but for the wheel, its release. Rows and columns count from 1."""
    code, events = _CODES[button], 1 if is_wheel(button) else 2
    if encoding is Mouse.SGR:
        return "".join(f"\x1b[<{code};{column};{row}{end}" for end in "Mm"[:events]).encode()
    if max(row, column) > _FARTHEST[encoding]:
        raise Refused(
            f"This program's mouse reports reach only to row and column {_FARTHEST[encoding]}. Nothing was clicked.",
            next_steps=[Step("use ", Ability.PRESS_KEYS), Step("make the pane smaller with ", Ability.RESIZE)],
        )
    place = chr(column + _OFFSET) + chr(row + _OFFSET)
    reports = "".join(f"\x1b[M{chr(each + _OFFSET)}{place}" for each in (code, _RELEASE)[:events])
    return reports.encode("utf-8" if encoding is Mouse.UTF8 else "latin-1")
