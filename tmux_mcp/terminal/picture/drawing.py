"""Lays panes out on a grid of cells, and paints them as a PNG."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import groupby

from PIL import Image, ImageDraw

from tmux_mcp.errors import BadInput
from tmux_mcp.terminal.picture.cells import Cell, read_rows
from tmux_mcp.terminal.picture.glyphs import Glyphs
from tmux_mcp.terminal.picture.styles import BACKGROUND, Style

LONGEST_SIDE = 2000
WIDEST_CELL = 10
CELL_ASPECT = 2
BORDER = (128, 128, 128)
UNDERLINE, STRIKETHROUGH = 0.88, 0.52  # of the cell's height


@dataclass(frozen=True)
class Tile:
    """A pane and its place in the window, in cells."""

    left: int
    top: int
    width: int
    height: int
    text: str  # from `capture-pane -p -e -N`
    cursor: tuple[int, int] | None = None  # x and y inside the tile


def render_png(tiles: Sequence[Tile]) -> bytes:
    """Draws the smallest rectangle that holds every tile, with borders in the gaps between them."""
    if not tiles or any(tile.width < 1 or tile.height < 1 for tile in tiles):
        raise BadInput("There is nothing to draw: no pane, or one with no cells. List the panes and choose another.")
    left, top = min(tile.left for tile in tiles), min(tile.top for tile in tiles)
    columns = max(tile.left + tile.width for tile in tiles) - left
    rows = max(tile.top + tile.height for tile in tiles) - top
    cell_width = min(WIDEST_CELL, LONGEST_SIDE // max(columns, rows * CELL_ASPECT))
    if cell_width < 1:
        raise BadInput(
            f"{columns}x{rows} cells do not fit in a picture of {LONGEST_SIDE} pixels a side. "
            "Choose a smaller pane, or read it as text."
        )
    width, height = cell_width, cell_width * CELL_ASPECT
    picture = Image.new("RGB", (columns * width, rows * height), BACKGROUND)
    painter = _Painter(width, height)
    for tile in tiles:
        x, y = (tile.left - left) * width, (tile.top - top) * height
        pane = painter.paint(tile)
        # Frames of neighbours coincide and form the junctions. The outermost sides fall off the picture.
        frame_x, frame_y = x - width + width // 2, y - height + height // 2
        frame = (frame_x, frame_y, frame_x + pane.width + width, frame_y + pane.height + height)
        ImageDraw.Draw(picture).rectangle(frame, outline=BORDER)
        picture.paste(pane, (x, y))
    png = BytesIO()
    picture.save(png, "PNG", compress_level=3)
    return png.getvalue()


class _Painter:
    """Paints the text, colours and cursor of a tile at one cell size."""

    def __init__(self, cell_width: int, cell_height: int) -> None:
        self._width, self._height = cell_width, cell_height
        self._glyphs = Glyphs(cell_width, cell_height)

    def paint(self, tile: Tile) -> Image.Image:
        pane = Image.new("RGB", (tile.width * self._width, tile.height * self._height), BACKGROUND)
        for index, row in enumerate(read_rows(tile.text, tile.width, tile.height)):
            if tile.cursor and tile.cursor[1] == index:
                # After a write to the last column, tmux reports the cursor one cell beyond it.
                _show_cursor(row, min(tile.cursor[0], tile.width - 1))
            for style, run in groupby(row, lambda cell: cell.style):
                self._paint_run(pane, list(run), style, index * self._height)
        return pane

    def _paint_run(self, pane: Image.Image, run: list[Cell], style: Style, top: int) -> None:
        ink, paper = style.ink_and_paper()
        left, right = run[0].column * self._width, (run[-1].column + run[-1].span) * self._width
        if paper != BACKGROUND:
            pane.paste(paper, (left, top, right, top + self._height))
        if style.hidden:
            return
        for cell in run:
            if cell.text != " ":
                glyph = self._glyphs.of(cell)
                pane.paste(glyph if glyph.mode == "RGBA" else ink, (cell.column * self._width, top), glyph)
        for is_drawn, level in ((style.underline, UNDERLINE), (style.strikethrough, STRIKETHROUGH)):
            if is_drawn:
                y = top + int(self._height * level)
                pane.paste(ink, (left, y, right, y + 1))


def _show_cursor(row: list[Cell], column: int) -> None:
    end = row[-1].column + row[-1].span if row else 0
    row.extend(Cell(blank, 1, " ", Style()) for blank in range(end, column + 1))
    for index, cell in enumerate(row):
        if cell.column <= column < cell.column + cell.span:
            row[index] = cell._replace(style=cell.style._replace(reverse=not cell.style.reverse))
