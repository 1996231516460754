"""Draws block elements, scan lines and braille as shapes, so that bars and graphs tile exactly."""

from PIL import Image

Area = tuple[int, int, int, int]  # left, top, right and bottom, in eighths of a cell

UPPER_LEFT, UPPER_RIGHT, LOWER_LEFT, LOWER_RIGHT = (0, 0, 4, 4), (4, 0, 8, 4), (0, 4, 4, 8), (4, 4, 8, 8)
BLOCKS: dict[str, tuple[Area, ...]] = {
    **{block: ((0, 7 - index, 8, 8),) for index, block in enumerate("▁▂▃▄▅▆▇█")},
    **{block: ((0, 0, 1 + index, 8),) for index, block in enumerate("▏▎▍▌▋▊▉")},
    "▀": (UPPER_LEFT, UPPER_RIGHT),
    "▐": (UPPER_RIGHT, LOWER_RIGHT),
    "▔": ((0, 0, 8, 1),),
    "▕": ((7, 0, 8, 8),),
    "▖": (LOWER_LEFT,),
    "▗": (LOWER_RIGHT,),
    "▘": (UPPER_LEFT,),
    "▙": (UPPER_LEFT, LOWER_LEFT, LOWER_RIGHT),
    "▚": (UPPER_LEFT, LOWER_RIGHT),
    "▛": (UPPER_LEFT, UPPER_RIGHT, LOWER_LEFT),
    "▜": (UPPER_LEFT, UPPER_RIGHT, LOWER_RIGHT),
    "▝": (UPPER_RIGHT,),
    "▞": (UPPER_RIGHT, LOWER_LEFT),
    "▟": (UPPER_RIGHT, LOWER_LEFT, LOWER_RIGHT),
    # With no height of its own, a scan line gets the minimum of one pixel.
    **{line: ((0, top, 8, top),) for line, top in zip("⎺⎻⎼⎽", (0, 2, 6, 8), strict=True)},
}
SHADES = {"░": 64, "▒": 128, "▓": 192}
FIRST_BRAILLE, LAST_BRAILLE = "\u2800", "\u28ff"
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))  # column and row, lowest bit first


def is_block(character: str) -> bool:
    return character in BLOCKS or character in SHADES or FIRST_BRAILLE <= character <= LAST_BRAILLE


def draw_block(character: str, size: tuple[int, int]) -> Image.Image:
    mask = Image.new("L", size, SHADES.get(character, 0))
    if character in BLOCKS:
        for area in BLOCKS[character]:
            _fill(mask, area)
    elif character not in SHADES:
        _draw_braille(mask, ord(character) - ord(FIRST_BRAILLE))
    return mask


def _fill(mask: Image.Image, area: Area) -> None:
    width, height = mask.size
    left, top = area[0] * width // 8, min(area[1] * height // 8, height - 1)
    mask.paste(255, (left, top, max(area[2] * width // 8, left + 1), max(area[3] * height // 8, top + 1)))


def _draw_braille(mask: Image.Image, bits: int) -> None:
    side = max(1, mask.width // 3)
    for bit, (column, row) in enumerate(BRAILLE_DOTS):
        if bits >> bit & 1:
            left = (2 * column + 1) * mask.width // 4 - side // 2
            top = (2 * row + 1) * mask.height // 8 - side // 2
            mask.paste(255, (left, top, left + side, top + side))
