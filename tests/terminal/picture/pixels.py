"""Renders text, and reads the picture back by cell."""

from io import BytesIO

from PIL import Image, ImageChops

from tmux_mcp.terminal.picture.drawing import Tile, render_png
from tmux_mcp.terminal.picture.styles import BACKGROUND

WIDTH, HEIGHT = 10, 20
RED, GREEN = (205, 0, 0), (0, 205, 0)


def window(*tiles):
    return Image.open(BytesIO(render_png(tiles)))


def draw(text, width=12, height=3, cursor=None):
    return window(Tile(0, 0, width, height, text, cursor))


def cell(picture, column, row=0):
    return picture.crop((column * WIDTH, row * HEIGHT, (column + 1) * WIDTH, (row + 1) * HEIGHT))


def colours(picture):
    return {colour for _, colour in picture.getcolors(picture.width * picture.height)}


def ink_box(picture):
    return ImageChops.difference(picture, Image.new("RGB", picture.size, BACKGROUND)).getbbox()


def same(first, second):
    return first.size == second.size and first.tobytes() == second.tobytes()


def stroke_from(picture, start):
    """The pixels of one colour that can be reached from `start`."""
    colour, reached, edge = picture.getpixel(start), {start}, [start]
    while edge:
        x, y = edge.pop()
        for near in {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)} - reached:
            if 0 <= near[0] < picture.width and 0 <= near[1] < picture.height and picture.getpixel(near) == colour:
                reached.add(near)
                edge.append(near)
    return reached


def pixels_of(picture, colour):
    return {(x, y) for x in range(picture.width) for y in range(picture.height) if picture.getpixel((x, y)) == colour}
