"""What the looks of a prompt say about the person's unfinished input, and about the terminal's own answers."""

# ruff: noqa: RUF001
import pytest

from tests.support.observations import observed, showing
from tmux_mcp.terminal.screen import answers, unfinished


def screen_of(text):
    return showing(observed("bash"), *text.split("\n")).screen


@pytest.mark.parametrize(
    ("shown", "command"),
    [
        ("~/src ❯ touch x &&\n∙ ", "touch x &&"),
        ("me@box$ cat <<END\n> one\n> ", "cat <<END\none"),
        ("me@box$ for f in *; do\n... ", "for f in *; do"),
        ("me@box$ echo 'open\n» ", "echo 'open"),
        ("me@box$ ls |          12:00\n∙ ", "ls |"),
        ("me@box$ cat <<END\n> one\n> END\n> ", None),
        ("me@box$ touch x && ^C\n> ", None),
        ("me@box:~|\n⇒  ", None),
        ("100% tests passed\n> ", None),
        ("me@box$ echo 'a && b'\n> ", None),
        ("me@box$ touch x &&\nme@box$ ", None),
        ("ready$ printf out; (exi\noutready$ ", None),
    ],
)
def test_a_command_that_waits_for_its_rest(shown, command):
    assert unfinished.command_above(screen_of(shown)) == command


@pytest.mark.parametrize(
    ("shown", "is_search"),
    [
        ("(reverse-i-search)`ec': ", True),
        ("(failed i-search)`x': ", True),
        ("/ec", True),
        ("/ $ ", False),
        ("/#", False),
    ],
)
def test_a_search(shown, is_search):
    assert unfinished.shows_search(screen_of(shown)) == is_search


@pytest.mark.parametrize(
    ("shown", "erased"),
    [
        ("me@box$ 1;2c", 4),
        ("me@box$ [?1;2c[24;13R", 13),
        ("me@box$ 1;2c31R84;0;0c", 14),
        ("me@box$ echo 1;2c", 0),
        ("me@box$ 7c", 0),
        ("me@box$ ", 0),
    ],
)
def test_only_the_terminals_answers_are_erased(shown, erased):
    assert answers.eraser(screen_of(shown), ()) == b"\x7f" * erased
