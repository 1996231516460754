import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmux_mcp.terminal.output.renderer import LineRenderer


def fold(*chunks, **options):
    folder = LineRenderer(**options)
    return "".join(folder.feed(chunk) for chunk in (*filter(None, chunks), b"")) + folder.editable


@pytest.mark.parametrize(
    ("printed", "text"),
    [
        ("a\r\nb\r\n", "a\nb\n"),
        ("\x1b[1;31mred\x1b[0m \x1b]8;;http://x\x1b\\link\x1b]8;;\x07\x1b(B", "red link"),
        (" 10%\r 99%\r\x1b[Kdone\r\n", "done\n"),
        ("spin |\b/\b-", "spin -"),
        ("one 1\r\ntwo 1\r\n\x1b[2A\x1b[2Kone 2\r\n\x1b[2Ktwo 2\r\nend", "one 2\ntwo 2\nend"),
        ("wait\x1b[1G\x1b[0Kok", "ok"),
        ("before\r\n\x1b[?1049hvim\x1b[Hscreen\x1b[?1049lafter", "before\nafter"),
        ("\x1b]unterminated\r\nstill here", "\nstill here"),
        ("\x1b[99999999999999999999Cx", " " * 1000 + "x"),
    ],
)
def test_folding(printed, text):
    assert fold(printed.encode()) == text


def test_a_line_editor_is_followed_across_a_wrap():
    assert fold(b"abcde \rfg", width=5) == "abcdefg"


PIECES = [
    "é",
    "日本",
    "text",
    "\r\n",
    "\r",
    "\b",
    "\t",
    "\x1b[31m",
    "\x1b[K",
    "\x1b[A",
    "\x1b]0;title\x1b\\",
    "\x1b[3C",
]


@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([0, 7]))
def test_where_the_stream_is_split_makes_no_difference(pieces, width):
    data = "".join(pieces).encode()
    assert fold(*(data[at : at + 1] for at in range(len(data))), width=width) == fold(data, width=width)


@given(st.lists(st.one_of(st.binary(), st.sampled_from([b"\x1b", b"\x1b[", b"\x1b]"]))))
def test_no_escape_survives(chunks):
    assert "\x1b" not in fold(*chunks)
