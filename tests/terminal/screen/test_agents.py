"""The coding agents' faces, on screens recorded from the real programs."""

import re
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import agent_screens
from tests.support.observations import observed, showing
from tmux_mcp.model import Foreground, Pane, Process, Screen
from tmux_mcp.programs import faces
from tmux_mcp.terminal.screen.agents import view_of
from tmux_mcp.terminal.screen.pages import Scroll

recorded = pytest.mark.parametrize("shot", agent_screens.load(), ids=lambda shot: f"{shot['agent']}: {shot['label']}")


def view(shot, argv=None, *, reword=str):
    """With an empty `argv`, as behind ssh."""
    argv = (shot["agent"],) if argv is None else argv
    pane = replace(
        Pane(*[0] * 25),
        command=argv[0] if argv else "ssh",
        width=80,
        alternate_screen=shot["alternate"],
        cursor_y=shot["cursor"][0],
        cursor_x=shot["cursor"][1],
        program_title=reword(shot["title"]),
    )
    process, rows = Process(1, argv or ("ssh",), time.monotonic()), list(map(reword, shot["rows"]))
    return view_of(Screen(pane, rows, rows, 0, rows), Foreground((process,), process, False, 4095, False, False, True))


@recorded
def test_the_state_is_read(shot):
    assert (view(shot).profile.name, view(shot).state) == (shot["agent"], shot["state"])


@recorded
def test_behind_ssh_the_screen_alone_finds_every_dialog_and_nothing_false(shot):
    seen = view(shot, ())
    if seen or shot["label"] != "draft":
        assert (seen.profile.name, seen.state) == (shot["agent"], shot["state"])


@recorded
@pytest.mark.parametrize(
    ("old", "new"),
    [("[a-z]", "x"), ("[─▄▀┃]", "="), (r"esc (to )?(interrupt|cancel)", "^C stops"), (r"[^\x00-\x7f]", "*")],
)
def test_another_version_gets_no_state_rather_than_a_wrong_one(shot, old, new):
    assert view(shot, reword=lambda text: re.sub(old, new, text)).state in (None, shot["state"])


@recorded
@pytest.mark.parametrize("argv", [("vim", "notes"), ("less",)])
def test_a_screen_in_an_editor_is_no_agent(shot, argv):
    assert view(shot, argv) is None


def test_a_dialog_that_is_left_above_a_remote_prompt_is_no_agent():
    left = showing(observed("relayed bash"), "─" * 40, " ❯ 1. Yes", "   2. No", " esc to cancel", "me@box$ ")  # noqa: RUF001
    assert left.agent is None


@given(st.lists(st.booleans(), min_size=20, max_size=90), st.sampled_from([(faces.CLAUDE, 8), (faces.CODEX, 16)]))
def test_pages_join_exactly(gaps, paging):
    (face, step), height = paging, 18
    rows = [row for number, gap in enumerate(gaps) for row in (f"line {number}", *[""] * gap)]
    top = len(rows) - height
    scroll = Scroll(face, rows[top:])
    while top:
        top = max(top - step, 0)
        scroll.add(rows[top : top + height])
    assert scroll.rows == rows


def test_equal_rows_are_owned_up_to():
    scroll = Scroll(faces.CLAUDE, ["same"] * 17 + ["end"])
    scroll.add(["same"] * 18)
    assert scroll.is_unsure
