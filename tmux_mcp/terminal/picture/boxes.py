"""Draws the box-drawing characters as shapes. A font's own stop short of the cell's edges, and leave gaps."""

import unicodedata

from PIL import Image, ImageDraw

LIGHT, HEAVY, DOUBLE = "LIGHT", "HEAVY", "DOUBLE"
WEIGHTS = {"LIGHT": LIGHT, "SINGLE": LIGHT, "HEAVY": HEAVY, "DOUBLE": DOUBLE}
DIRECTIONS = {
    "LEFT": ("LEFT",),
    "RIGHT": ("RIGHT",),
    "UP": ("UP",),
    "DOWN": ("DOWN",),
    "HORIZONTAL": ("LEFT", "RIGHT"),
    "VERTICAL": ("UP", "DOWN"),
}
AXES = (DIRECTIONS["HORIZONTAL"], DIRECTIONS["VERTICAL"])
DASHES = {"DOUBLE DASH": 2, "TRIPLE DASH": 3, "QUADRUPLE DASH": 4}
THICKNESS = {LIGHT: 1, HEAVY: 3, DOUBLE: 3}


def is_box(character: str) -> bool:
    return "\u2500" <= character <= "\u257f"


def draw_box(character: str, size: tuple[int, int]) -> Image.Image:
    """The Unicode name spells out the shape, as in DOWN LIGHT AND RIGHT HEAVY."""
    name = unicodedata.name(character)
    mask = Image.new("L", size)
    if "DIAGONAL" in name:
        _draw_diagonals(mask, name)
    elif "ARC" in name:
        _draw_arc(mask, name)
    elif dash := next((words for words in DASHES if words in name), None):
        _draw_arms(mask, _arms(name.replace(dash, "")))
        _cut_dashes(mask, DASHES[dash], horizontal="HORIZONTAL" in name)
    else:
        _draw_arms(mask, _arms(name))
    return mask


def _arms(name: str) -> dict[str, str]:
    arms, weight = {}, LIGHT
    for clause in name.split(" AND "):
        words = clause.split()
        weight = next((WEIGHTS[word] for word in words if word in WEIGHTS), weight)
        arms.update({direction: weight for word in words for direction in DIRECTIONS.get(word, ())})
    return arms


def _draw_arms(mask: Image.Image, arms: dict[str, str]) -> None:
    for axis, crossing in (AXES, AXES[::-1]):
        overshoot = max(THICKNESS[arms.get(direction, LIGHT)] for direction in crossing) // 2
        for direction in arms.keys() & axis:
            _fill_arm(mask, direction, THICKNESS[arms[direction]], overshoot, 255)
    if mask.width < THICKNESS[DOUBLE]:  # no room for two lines
        return
    # A double line is a thick one with its middle taken out, which gets every junction right.
    doubles = [direction for direction, weight in arms.items() if weight == DOUBLE]
    for direction in doubles:
        _fill_arm(mask, direction, 1, 0 if len(doubles) > 1 else -1, 0)
    for axis in AXES:
        if all(arms.get(direction) == LIGHT for direction in axis):
            for direction in axis:
                _fill_arm(mask, direction, 1, 0, 255)


def _fill_arm(mask: Image.Image, direction: str, thickness: int, overshoot: int, value: int) -> None:
    """Fills from an edge to `overshoot` pixels past the centre."""
    x, y, half = mask.width // 2, mask.height // 2, thickness // 2
    areas = {
        "LEFT": (0, y - half, x + overshoot + 1, y + half + 1),
        "RIGHT": (x - overshoot, y - half, mask.width, y + half + 1),
        "UP": (x - half, 0, x + half + 1, y + overshoot + 1),
        "DOWN": (x - half, y - overshoot, x + half + 1, mask.height),
    }
    mask.paste(value, areas[direction])


def _cut_dashes(mask: Image.Image, count: int, *, horizontal: bool) -> None:
    length = mask.width if horizontal else mask.height
    if length < 2 * count:  # the gaps would leave no line
        return
    for index in range(1, count + 1):
        end = length * index // count
        mask.paste(0, (end - 1, 0, end, mask.height) if horizontal else (0, end - 1, mask.width, end))


def _draw_arc(mask: Image.Image, name: str) -> None:
    x, y, radius = mask.width // 2, mask.height // 2, mask.width // 3
    across, down = (1 if "RIGHT" in name else -1), (1 if "DOWN" in name else -1)
    bend = radius // 3
    offsets = ((mask.width, 0), (radius, 0), (bend, bend), (0, radius), (0, mask.height))
    ImageDraw.Draw(mask).line([(x + across * dx, y + down * dy) for dx, dy in offsets], 255)


def _draw_diagonals(mask: Image.Image, name: str) -> None:
    pen, right, bottom = ImageDraw.Draw(mask), mask.width - 1, mask.height - 1
    if "UPPER LEFT" not in name:
        pen.line((right, 0, 0, bottom), 255)
    if "UPPER RIGHT" not in name:
        pen.line((0, 0, right, bottom), 255)
