import string

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.terminal.picture.pixels import HEIGHT, RED, WIDTH, cell, colours, draw, ink_box, pixels_of, same, stroke_from
from tmux_mcp.terminal.picture import fonts
from tmux_mcp.terminal.picture.styles import BACKGROUND, FOREGROUND

VISIBLE_ASCII = string.ascii_letters + string.digits + string.punctuation


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("W", 1),
        ("日本", 4),
        ("😀", 2),
        ("e\u0301x\u0302", 2),
        ("👩\u200d💻", 2),
        ("👍\U0001f3fd", 2),
        ("⚠\ufe0f", 2),
        ("ab\t", 8),
        ("\U0010fffd", 1),
    ],
)
def test_text_is_drawn_within_its_cells(text, cells):
    assert ink_box(draw(text))[2] <= cells * WIDTH
    assert min(pixels_of(draw(f"{text}\x1b[41m "), RED)) == (cells * WIDTH, 0)


def test_a_wide_character_and_its_background_cover_both_cells():
    left, _, right, _ = ink_box(draw("国"))
    assert left < WIDTH < right
    assert ink_box(draw("\x1b[41m国")) == (0, 0, 2 * WIDTH, HEIGHT)


@pytest.mark.parametrize("columns", [100, 250, 330, 400])
def test_ascii_characters_are_visible_and_distinct_at_each_size(columns):
    picture = draw(VISIBLE_ASCII, columns, 1)
    width = picture.width // columns
    glyphs = [picture.crop((x * width, 0, (x + 1) * width, picture.height)) for x in range(len(VISIBLE_ASCII))]
    assert all(map(ink_box, glyphs))
    assert len({glyph.tobytes() for glyph in glyphs}) >= len(glyphs) - 1  # l and I may be alike in a small font


def test_a_missing_symbol_is_not_passed_off_as_another():
    assert not same(draw("≠"), draw("="))


def test_a_damaged_font_is_passed_over(home, monkeypatch):
    monkeypatch.setattr(fonts, "FONT_FOLDERS", ())
    expected = draw("text")
    (home / "DejaVuSansMono.ttf").write_text("not a font")
    monkeypatch.setattr(fonts, "FONT_FOLDERS", (str(home),))
    assert same(draw("text"), expected)


@pytest.mark.parametrize(
    ("box", "strokes"),
    [
        ("┌─┬┐\n├─┼┤\n│ ││\n└─┴┘", 1),
        ("┏━┳┓\n┣━╋┫\n┃ ┃┃\n┗━┻┛", 1),
        ("╭──╮\n│  │\n╰──╯", 1),
        ("╒═╤╕\n╞═╪╡\n╘═╧╛", 1),
        ("╔═╦╗\n╠═╬╣\n║ ║║\n╚═╩╝", 5),
    ],
)
def test_boxes_are_closed_and_unbroken(box, strokes):
    picture = draw(box, 4, 4)
    remaining = pixels_of(picture, FOREGROUND)
    for _ in range(strokes):
        remaining -= stroke_from(picture, min(remaining))
    assert not remaining
    outside = stroke_from(picture, (0, 0))
    # A rounded corner is a diagonal step, through which the fill leaks.
    assert "╭" in box or (WIDTH + 5, HEIGHT) not in outside


def test_the_line_drawing_set_lasts_until_shift_in():
    assert same(draw("\x0elqk\x1b[0m\nmqj\x0flqk"), draw("┌─┐\n└─┘lqk"))


def test_blocks_tile_without_gaps():
    assert colours(draw("▗▄▖\n▐█▌\n▝▀▘").crop((5, 10, 25, 50))) == {FOREGROUND}
    assert ink_box(draw("▗▄▖\n▐█▌\n▝▀▘")) == (5, 10, 25, 50)


def test_braille_dots_have_their_places():
    assert ink_box(draw("⠁")) == (1, 1, 4, 4)
    assert ink_box(draw("⢀")) == (6, 16, 9, 19)
    assert colours(cell(draw("\u2800"), 0)) == {BACKGROUND}


@pytest.mark.parametrize("columns", [200, 650, 2000])
def test_every_shape_leaves_ink_at_each_size(columns):
    picture = draw("".join(map(chr, range(0x2500, 0x25A0))) + "x日😀", columns, 1)
    width = picture.width // columns
    assert all(ink_box(picture.crop((x * width, 0, (x + 1) * width, picture.height))) for x in range(0xA0))


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text() | st.sampled_from(["\x1b", "\x1b[", "38;", "m", "\x0e", "\t", "\n", "\u200d"])))
def test_any_text_gives_a_picture_of_the_panes_size(pieces):
    assert draw("".join(pieces), cursor=(11, 0)).size == (12 * WIDTH, 3 * HEIGHT)
