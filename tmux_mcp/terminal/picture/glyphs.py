"""Makes the image of a character, exactly as big as its cells, so that any font keeps to the grid."""

import unicodedata
from string import ascii_letters

from PIL import Image, ImageChops, ImageDraw

from tmux_mcp.terminal.picture.blocks import draw_block, is_block
from tmux_mcp.terminal.picture.boxes import draw_box, is_box
from tmux_mcp.terminal.picture.cells import Cell
from tmux_mcp.terminal.picture.fonts import Face, Fonts

EM_PER_CELL_WIDTH = 1.6
BASELINE = 0.75  # of the cell's height
SLANT = 0.2
MOST_MARKS = 3


class Glyphs:
    """Makes the character images of one picture: a mask for text and shapes, or RGBA for a colour emoji."""

    def __init__(self, cell_width: int, cell_height: int) -> None:
        self._width, self._height = cell_width, cell_height
        self._baseline = round(cell_height * BASELINE)
        self._fonts = Fonts(cell_width * EM_PER_CELL_WIDTH)
        self._drawn: dict[tuple[str, int, bool, bool], Image.Image] = {}

    def of(self, cell: Cell) -> Image.Image:
        key = (cell.text, cell.span, cell.style.bold, cell.style.italic)
        if key not in self._drawn:
            self._drawn[key] = self._draw(*key)
        return self._drawn[key]

    def _draw(self, text: str, span: int, bold: bool, italic: bool) -> Image.Image:
        size = (self._width * span, self._height)
        composed = unicodedata.normalize("NFC", text)
        base, marks = composed[0], composed[1:]
        if is_box(base):
            return draw_box(base, size)
        if is_block(base):
            return draw_block(base, size)
        mask = Image.new("L", size)
        if not base.isspace():
            face = self._fonts.face_for(base, bold=bold, wide=span > 1)
            unaccented = unicodedata.normalize("NFD", base)[0]
            if face is None and unaccented in ascii_letters:  # it says more than an empty box
                base = unaccented
                face = self._fonts.face_for(base, bold=bold, wide=False)
            if face is None:
                return _empty_box(size)
            if face.is_coloured:
                return _emoji(face, base, size)
            mask = self._letter(face, base, size, bold=bold, italic=italic)
        for mark in filter(_is_visible_mark, marks[:MOST_MARKS]):
            if face := self._fonts.face_for(mark, bold=False, wide=False):
                mask = ImageChops.lighter(mask, self._letter(face, mark, size, bold=False, italic=italic))
        return mask

    def _letter(self, face: Face, character: str, size: tuple[int, int], *, bold: bool, italic: bool) -> Image.Image:
        width, height = size
        # A cell's width of room on each side catches whatever overhangs.
        sheet = Image.new("L", (3 * width, height))
        pen = ImageDraw.Draw(sheet)
        left = width + round((width - face.font.getlength(character)) / 2)
        pen.text((left, self._baseline), character, 255, face.font, "ls")
        if bold and not face.is_bold:
            pen.text((left + 1, self._baseline), character, 255, face.font, "ls")
        if italic:
            shear = (1, SLANT, -SLANT * height / 2, 0, 1, 0)
            sheet = sheet.transform(sheet.size, Image.Transform.AFFINE, shear, Image.Resampling.BICUBIC)
        ink_left, _, ink_right, _ = sheet.getbbox() or (width, 0, width, 0)
        if ink_right - ink_left > width:
            return sheet.crop((ink_left, 0, ink_right, height)).resize(size, Image.Resampling.LANCZOS)
        start = max(min(width, ink_left), ink_right - width)
        return sheet.crop((start, 0, start + width, height))


def _is_visible_mark(character: str) -> bool:
    is_mark = unicodedata.category(character) in ("Mn", "Me")
    return is_mark and not unicodedata.name(character, "").startswith("VARIATION SELECTOR")


def _emoji(face: Face, character: str, size: tuple[int, int]) -> Image.Image:
    left, top, right, bottom = map(int, face.font.getbbox(character))
    emoji = Image.new("RGBA", (max(1, right - left), max(1, bottom - top)))
    ImageDraw.Draw(emoji).text((-left, -top), character, font=face.font, embedded_color=True)
    emoji.thumbnail(size, Image.Resampling.LANCZOS)
    image = Image.new("RGBA", size)
    image.paste(emoji, ((size[0] - emoji.width) // 2, (size[1] - emoji.height) // 2))
    return image


def _empty_box(size: tuple[int, int]) -> Image.Image:
    mask = Image.new("L", size)
    side, top = size[0] // 8, size[1] // 6
    ImageDraw.Draw(mask).rectangle((side, top, size[0] - 1 - side, size[1] - 1 - top), outline=160)
    return mask
