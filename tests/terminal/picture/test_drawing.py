import pytest

from tests.terminal.picture.pixels import (
    GREEN,
    HEIGHT,
    RED,
    WIDTH,
    cell,
    colours,
    draw,
    ink_box,
    pixels_of,
    same,
    window,
)
from tmux_mcp.errors import BadInput
from tmux_mcp.terminal.picture.drawing import BORDER, Tile, render_png
from tmux_mcp.terminal.picture.styles import BACKGROUND


def test_one_pane_fills_the_picture_wherever_it_lies():
    picture = window(Tile(41, 13, 4, 2, ""))
    assert (picture.format, picture.size, colours(picture)) == ("PNG", (40, 40), {BACKGROUND})


def test_borders_fill_the_gaps_and_meet():
    picture = window(Tile(0, 0, 3, 5, ""), Tile(4, 0, 3, 2, ""), Tile(4, 3, 3, 2, ""))
    assert pixels_of(picture, BORDER) == {(35, y) for y in range(100)} | {(x, 50) for x in range(35, 70)}


def test_neither_text_nor_style_leaves_its_pane():
    picture = window(Tile(0, 0, 2, 1, "\x1b[41m 日本語\nmore"), Tile(3, 0, 2, 1, " "))
    assert colours(picture.crop((2 * WIDTH, 0, 5 * WIDTH, HEIGHT))) == {BACKGROUND, BORDER}


@pytest.mark.parametrize(
    ("text", "cursor", "reversed_text"),
    [
        ("abc", (1, 0), "a\x1b[7mb\x1b[27mc"),
        ("", (2, 1), "\n  \x1b[7m "),
        ("日", (1, 0), "\x1b[7m日"),
        ("abcd", (4, 0), "abc\x1b[7md"),
    ],
)
def test_the_cursor_reverses_its_cell(text, cursor, reversed_text):
    assert same(draw(text, 4, 2, cursor), draw(reversed_text, 4, 2))


@pytest.mark.parametrize(
    ("columns", "rows", "size"), [(80, 24, (800, 480)), (650, 180, (1950, 1080)), (80, 250, (320, 2000))]
)
def test_cells_shrink_to_keep_the_last_one_in_the_picture(columns, rows, size):
    picture = draw("\n" * (rows - 1) + " " * (columns - 1) + "█", columns, rows)
    assert picture.size == size
    assert ink_box(picture) == (size[0] - size[0] // columns, size[1] - size[1] // rows, *size)


@pytest.mark.parametrize(
    ("tiles", "cause"),
    [([], "nothing to draw"), ([Tile(0, 0, 0, 5, "")], "nothing to draw"), ([Tile(0, 0, 9999, 5, "")], "9999x5")],
)
def test_what_cannot_be_drawn_is_an_error(tiles, cause):
    with pytest.raises(BadInput, match=cause):
        render_png(tiles)


def test_a_capture_from_tmux(tmux, home):
    (home / "art").write_text("\x1b[41m  \n  \x1b[0m\n\x1b(0lqk\x1b(B日\t\x1b[32m█\x1b[0mend", encoding="utf-8")
    pane = tmux.start("cat art; exec cat", size=(20, 5))
    tmux.shows(pane, "end")
    picture = draw(tmux("capture-pane", "-p", "-e", "-N", "-t", pane), 20, 5)
    assert (colours(cell(picture, 1, 1)), colours(cell(picture, 8, 2))) == ({RED}, {GREEN})
    assert same(picture, draw("\x1b[41m  \n  \x1b[0m\n┌─┐日   \x1b[32m█\x1b[0mend", 20, 5))
