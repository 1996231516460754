"""No line that some program would run escapes the policy's notice."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fuzzing import cuts, split
from tmux_mcp.terminal.lines.editing import Edit

PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
PLAIN = ["a", "b", "é", " ", "\r", "\n", "\x7f", "\x15", "\x03", PASTE_START, PASTE_END]


def followed(*inputs):
    edit = Edit()
    for keys in inputs:
        list(edit.feed(keys))
    return edit


@given(st.lists(st.sampled_from([*PLAIN, "\t", "\x17", "\x04", "\x18", "\x1b[A", "\x1bOM", "$("])), cuts)
def test_where_the_keys_are_split_changes_no_line(keys, cuts):
    whole, parts = followed("".join(keys)), followed(*map("".join, split(keys, cuts)))
    assert (parts.line, parts.finished, parts.certain) == (whole.line, whole.finished, whole.certain)


@given(st.lists(st.sampled_from(PLAIN)), st.lists(st.sampled_from(PLAIN)))
def test_a_pasted_line_is_noticed_whatever_follows(before, after):
    edit = followed("".join([*before, PASTE_START, "\rpasted\r", *after]))
    assert any("pasted" in text.split("\n") for text in edit.finished + edit.at_risk)


@pytest.mark.parametrize("eraser", ["\x15", "\x03", "\x7f" * 4, "\x17"])
def test_erasing_a_paste_does_not_undo_its_lines(eraser):
    assert followed(f"{PASTE_START}one\r{PASTE_END}{eraser}\r").at_risk == ["one\n"]


def test_a_paste_that_is_submitted_whole_counts_once():
    edit = followed(f"{PASTE_START}one\rtwo{PASTE_END}\r")
    assert (edit.finished, edit.at_risk) == (["one\ntwo"], [])
