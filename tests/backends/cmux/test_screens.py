"""The rows and the cursor that are inferred from the app's text."""

from dataclasses import fields, replace

import pytest

from tmux_mcp.backends.cmux.screens import screen_from
from tmux_mcp.backends.protocol import ALL_HISTORY
from tmux_mcp.model import Pane

BLANK = {field.name: field.type() if callable(field.type) else None for field in fields(Pane)}
PANE = replace(Pane(**BLANK), width=20, height=4, command="bash")


@pytest.mark.parametrize(
    ("text", "command", "echoes_lines", "cursor"),
    [
        ("", "bash", True, (0, 0)),
        ("out\nme$ \n\n", "bash", False, (4, 1)),
        ("me$ ls", "bash", False, (6, 0)),
        ("me$ ls", "dash", True, (6, 0)),
        ("me% ls     ", "zsh", False, (7, 0)),
        ("me%           12:00", "zsh", False, (4, 0)),
        ("me% ls        12:00", "zsh", False, (6, 0)),
        ("me$ 漢字", "bash", False, (8, 0)),
        ("me$ " + "x" * 16, "bash", False, (0, 1)),
        ("me$ " + "x" * 18, "bash", False, (2, 1)),
        ("me$ make\nBuilding:", "make", True, (0, 2)),
        ("Name: ", "python", True, (6, 0)),
        ("Sure? [y/N]", "apt", True, (11, 0)),
        ("Password:", "sudo", False, (9, 0)),
        ("<0badcafe:S0>", "ssh", False, (0, 1)),
        ("1\n2\n3\n4\n5", "seq", True, (0, 3)),
    ],
)
def test_the_cursor(text, command, echoes_lines, cursor):
    screen = screen_from(replace(PANE, command=command), text, 0, echoes_lines=echoes_lines)
    assert (screen.pane.cursor_x, screen.pane.cursor_y) == cursor
    assert len(screen.rows) == PANE.height


def test_wrapped_lines_stay_whole_and_count_as_their_rows():
    long = "a" * 20 + "b" * 20 + "c"
    text = f"old\n{long}\n{'漢' * 11}\nme$ "
    screen = screen_from(PANE, text, 0)
    assert screen.rows == ["c", "漢" * 10, "漢", "me$"]
    assert screen.pane.history_size == 3
    assert screen.lines == ["c", "漢" * 11, "me$"]
    assert screen_from(PANE, text, 1).lines[0] == "b" * 20 + "c"
    assert screen_from(PANE, text, ALL_HISTORY).lines == screen.anchor == ["old", long, "漢" * 11, "me$"]
