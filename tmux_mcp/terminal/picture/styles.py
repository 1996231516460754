"""The colours and attributes of a cell, and how SGR sequences change them."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

Colour = tuple[int, int, int]

FOREGROUND: Colour = (220, 220, 220)
BACKGROUND: Colour = (16, 16, 16)
# xterm's colours, with both blues lightened so that they can be read on the background.
BASIC_COLOURS: tuple[Colour, ...] = (
    (0, 0, 0),
    (205, 0, 0),
    (0, 205, 0),
    (205, 205, 0),
    (50, 100, 238),
    (205, 0, 205),
    (0, 205, 205),
    (229, 229, 229),
    (127, 127, 127),
    (255, 0, 0),
    (0, 255, 0),
    (255, 255, 0),
    (110, 140, 255),
    (255, 0, 255),
    (0, 255, 255),
    (255, 255, 255),
)
CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
PALETTE: tuple[Colour, ...] = (
    *BASIC_COLOURS,
    *((red, green, blue) for red in CUBE_LEVELS for green in CUBE_LEVELS for blue in CUBE_LEVELS),
    *((grey, grey, grey) for grey in range(8, 239, 10)),
)


class Style(NamedTuple):
    """The colours and text attributes of a cell."""

    foreground: Colour = FOREGROUND
    background: Colour = BACKGROUND
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: bool = False
    strikethrough: bool = False
    reverse: bool = False
    hidden: bool = False

    @property
    def is_grey(self) -> bool:
        """Faint, in one of the ways in which themes show a suggestion. Some of their greys are bluish."""
        darkest, lightest = min(self.foreground), max(self.foreground)
        is_faint = self.dim or (self.bold and not lightest) or (darkest >= 40 and lightest <= min(darkest + 70, 175))
        return is_faint and self.background == BACKGROUND and not self.reverse

    def ink_and_paper(self) -> tuple[Colour, Colour]:
        ink, paper = self.foreground, self.background
        if self.reverse:
            ink, paper = paper, ink
        if self.dim:
            ink = ((ink[0] + paper[0]) // 2, (ink[1] + paper[1]) // 2, (ink[2] + paper[2]) // 2)
        return ink, paper


CHANGES: dict[int, dict[str, Any]] = {
    0: Style()._asdict(),
    1: {"bold": True},
    2: {"dim": True},
    3: {"italic": True},
    4: {"underline": True},
    7: {"reverse": True},
    8: {"hidden": True},
    9: {"strikethrough": True},
    21: {"underline": True},
    22: {"bold": False, "dim": False},
    23: {"italic": False},
    24: {"underline": False},
    27: {"reverse": False},
    28: {"hidden": False},
    29: {"strikethrough": False},
    39: {"foreground": FOREGROUND},
    49: {"background": BACKGROUND},
    **{30 + index: {"foreground": PALETTE[index]} for index in range(8)},
    **{40 + index: {"background": PALETTE[index]} for index in range(8)},
    **{90 + index: {"foreground": PALETTE[8 + index]} for index in range(8)},
    **{100 + index: {"background": PALETTE[8 + index]} for index in range(8)},
}
SET_FOREGROUND, SET_BACKGROUND, SET_UNDERLINE_COLOUR = 38, 48, 58
TRUE_COLOUR, INDEXED_COLOUR = 2, 5


def restyle(style: Style, parameters: str) -> Style:
    """Applies what lies between `ESC [` and `m`, skipping whatever is unknown or out of range."""
    changes: dict[str, Any] = {}
    # Four digits are out of range already, and int() refuses thousands of them.
    groups = ([int(number.lstrip("0")[:4] or 0) for number in group.split(":")] for group in parameters.split(";"))
    for code, *details in groups:
        if code in (SET_FOREGROUND, SET_BACKGROUND, SET_UNDERLINE_COLOUR):
            colour = _colour(details or _take_colour_details(groups))
            if colour and code != SET_UNDERLINE_COLOUR:
                changes["foreground" if code == SET_FOREGROUND else "background"] = colour
        elif code == 4 and details == [0]:
            changes["underline"] = False
        else:
            changes.update(CHANGES.get(code, {}))
    return style._replace(**changes)


def _take_colour_details(groups: Iterator[list[int]]) -> list[int]:
    kind = next(groups, [0])[0]
    count = {TRUE_COLOUR: 3, INDEXED_COLOUR: 1}.get(kind, 0)
    return [kind, *(group[0] for group in islice(groups, count))]


def _colour(details: list[int]) -> Colour | None:
    kind, *values = details
    if kind == INDEXED_COLOUR and values and values[0] < len(PALETTE):
        return PALETTE[values[0]]
    if kind == TRUE_COLOUR and len(values) >= 3:
        red, green, blue = values[1:4] if len(values) > 3 else values  # the long form starts with a colour space
        if max(red, green, blue) < 256:
            return red, green, blue
    return None
