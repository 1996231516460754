import pytest
from PIL import ImageStat

from tests.terminal.picture.pixels import GREEN, HEIGHT, RED, WIDTH, cell, colours, draw, ink_box, pixels_of, same
from tmux_mcp.terminal.picture.styles import BACKGROUND, FOREGROUND


@pytest.mark.parametrize(
    ("foreground", "background", "colour"),
    [
        ("31", "41", RED),
        ("92", "102", (0, 255, 0)),
        ("38;5;1", "48;5;1", RED),
        ("38;5;67", "48:5:67", (95, 135, 175)),
        ("38:5:255", "48;5;255", (238, 238, 238)),
        ("38;2;1;2;3", "48;2;1;2;3", (1, 2, 3)),
        ("38:2::1:2:3", "48:2:1:2:3", (1, 2, 3)),
        ("58;2;7;8;7;32", "38;5;7;42", GREEN),
    ],
)
def test_colours(foreground, background, colour):
    picture = draw(f"\x1b[{foreground}m█\x1b[m\x1b[{background}m \x1b[39;49m█ ")
    assert [colours(cell(picture, x)) for x in range(4)] == [{colour}, {colour}, {FOREGROUND}, {BACKGROUND}]


def test_a_style_carries_to_the_next_row_but_fills_only_captured_cells():
    picture = draw("\x1b[41m \n ")
    assert colours(cell(picture, 0, 1)) == {RED}
    assert ink_box(picture) == (0, 0, WIDTH, 2 * HEIGHT)


def test_reverse_swaps_the_colours():
    assert same(draw("\x1b[31;42;7mx"), draw("\x1b[32;41mx"))


def test_hidden_text_leaves_only_its_background():
    assert colours(cell(draw("\x1b[8;4;41mx", cursor=(1, 0)), 0)) == {RED}
    assert colours(cell(draw("\x1b[8mx", cursor=(0, 0)), 0)) == {FOREGROUND}


def test_bold_has_more_ink_and_dim_has_less():
    dim, plain, bold = (ImageStat.Stat(draw(f"\x1b[{code}mHill")).sum[0] for code in (2, 0, 1))
    assert dim < plain < bold


def test_italic_leans_right():
    bar = cell(draw("\x1b[3m|"), 0)
    assert ink_box(bar.crop((0, 0, WIDTH, 7)))[2] > ink_box(bar.crop((0, 13, WIDTH, HEIGHT)))[2]


@pytest.mark.parametrize(("code", "y"), [("4", 17), ("4:3", 17), ("9", 10)])
def test_lines_run_under_and_through_spaces(code, y):
    assert pixels_of(draw(f"\x1b[{code}m   "), FOREGROUND) == {(x, y) for x in range(3 * WIDTH)}


@pytest.mark.parametrize("codes", ["1;2;22", "3;23", "4;24", "4;4:0", "7;27", "8;28", "9;29", "1;31;44;0"])
def test_attributes_end(codes):
    assert same(draw(f"\x1b[{codes}mx"), draw("x"))


@pytest.mark.parametrize(
    "noise",
    [
        "\x1b]8;id=1;https://example.com\x1b\\",
        "\x1b]8;;\x07",
        "\x1b[?25l",
        "\x1b[>4;1m",
        "\x1b(B",
        "\x1b[5:3m",
        "\x1b[38m",
        "\x1b[38;5;256m",
        "\x1b[48;2;1;2m",
        "\x1b[48;2;300;0;0m",
        pytest.param(f"\x1b[{'9' * 5000}m", id="huge number"),
        "\x00\r\x7f\ud800",
    ],
    ids=ascii,
)
def test_links_and_unknown_sequences_leave_no_trace(noise):
    assert same(draw(f"a{noise}b"), draw("ab"))
