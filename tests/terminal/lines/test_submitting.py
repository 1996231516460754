"""What keys would submit, from observations of real programs."""

from dataclasses import replace

import pytest

from tests.support.observations import observed, showing
from tmux_mcp.terminal.lines.pending import PendingLine
from tmux_mcp.terminal.lines.submitting import has_caught_up, preview_keys, spans_lines, still_pending

PROMPT, UP = "me@box$ ", "\x1b[A"


def submitted(observation, keys, pending=None, empty_prompts=(PROMPT,)):
    preview = preview_keys(observation, pending or PendingLine(), keys, empty_prompts)
    return [f"{each.reading} {each.text}" for each in preview.submissions]


def after(scene, keys):
    return preview_keys(observed(scene), PendingLine(), keys, [PROMPT]).draft


@pytest.mark.parametrize(
    ("scene", "keys", "expected"),
    [
        ("bash", "ls", []),
        ("bash", "ls\rpwd\r", ["at_prompt ls\npwd"]),
        ("bash", "ls\x18\x05", ["at_prompt ls"]),
        ("bash, half typed", "!\r", ["at_prompt !", "at_prompt echo hi!"]),
        ("bash, open quote", "b'\r", ["unreadable b'\n", "at_prompt b'"]),
        ("password", "hush\rls\r", ["stray hush", "at_prompt ls"]),
        ("python", "1\r", ["program 1"]),
        ("relayed python", "1\r", ["program 1", "stray 1"]),
        ("vim", "ia\x1b:w\r", ["program :w"]),
    ],
)
def test_what_keys_submit(scene, keys, expected):
    assert submitted(observed(scene), keys) == expected


def test_an_unproved_prompt_may_end_in_someone_elses_text():
    assert submitted(observed("bash, half typed"), "!\r", empty_prompts=()) == ["at_prompt !", "stray echo hi!"]


def test_a_line_is_joined_to_its_pieces_and_to_the_lines_it_continues():
    assert submitted(observed("bash, half typed"), "!\r", after("bash", "echo hi")) == ["at_prompt echo hi!"]
    continued, pending = observed("bash, open quote"), after("bash", "echo 'a\r")
    assert submitted(continued, "b'\r", pending) == ["at_prompt echo 'a\nb'"]
    assert submitted(continued, "\x03ls\r", pending) == ["at_prompt echo 'a\nls", "at_prompt ls"]
    assert (spans_lines(continued, pending), spans_lines(observed("bash"), pending)) == (True, False)


def test_typing_stops_before_a_recalled_line_is_submitted_and_the_screen_is_read():
    preview = preview_keys(observed("bash"), PendingLine(), f"é\x15{UP}\r", [PROMPT])
    assert (preview.submissions, preview.safe_bytes, preview.draft.certain) == ((), 6, False)
    assert submitted(observed("bash, half typed"), "\r", preview.draft) == ["at_prompt echo hi"]
    assert submitted(showing(observed("bash"), "cleared"), "\r", preview.draft)[0] == "unreadable \n"


def test_behind_a_relay_the_recipient_is_remembered_until_the_line_ends():
    typed = showing(observed("relayed node"), "> a > b")
    assert submitted(typed, "\r", after("relayed node", "a > b"))[0] == "program a > b"


@pytest.mark.parametrize(
    ("typed_at", "keys", "now", "line"),
    [("sleep", "ls", "bash", "ls"), ("sleep", "lx\x7f", "bash", ""), ("password", "hush", "bash", "")],
)
def test_what_carries_over_to_the_next_program(typed_at, keys, now, line):
    assert still_pending(after(typed_at, keys), observed(now)).line == line


def test_nothing_carries_over_to_a_new_process():
    assert still_pending(replace(after("bash", "ls"), pid=99), observed("bash")) == PendingLine()


@pytest.mark.parametrize(
    ("scene", "quiet", "unread", "expected"),
    [
        ("bash, half typed", False, 0, True),
        ("bash", False, 0, False),
        ("bash", True, 0, True),
        ("bash", True, 1, False),
    ],
)
def test_when_the_screen_has_caught_up(scene, quiet, unread, expected):
    observation = observed(scene)
    observation = replace(observation, foreground=replace(observation.foreground, unread=unread))
    assert has_caught_up(observation, after("bash", "echo hi"), quiet=quiet) == expected
