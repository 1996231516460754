"""Any stream of output: how it is split changes nothing, and replies account for all of it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fuzzing import costly, cuts, made_of, split
from tests.terminal.output.test_renderer import fold
from tmux_mcp.store.scratch import Scratch
from tmux_mcp.terminal.output import paging
from tmux_mcp.terminal.output.clipping import REPLY_CHARS, clip
from tmux_mcp.terminal.output.echo import Echo
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.output.transcript import Transcript

MOVES = [f"\x1b[{end}" for end in (*"ABEFHJKPm", "2A", "2B", "3C", "9D", "4G", "1K", "2K", "2@", "?1049h", "?1049l")]
FRAGMENTS = [*"\x1b\x1b[]\\\x07;1m( k", "\x1b[", "\x1b]", "\x1bM", "\x1b\\"]
STREAMS = made_of([*MOVES, *FRAGMENTS, *"\r\n\b\té日🙂", "\r\n", "text", "longer text", "\udce6", "\udc97"]).map(
    lambda text: text.encode(errors="surrogateescape")
)
LINES = st.lists(
    st.tuples(st.sampled_from(["a", "é", "🙂", "\n", "ab\n"]), st.sampled_from([1, 2, 5000, 16000, 40000]))
)


@pytest.fixture
def spool():
    scratch = Scratch()
    yield Spool(scratch)
    scratch.remove()


@given(STREAMS, cuts, st.sampled_from([0, 1, 4, 7]))
def test_broken_escapes_and_characters_read_the_same_wherever_they_are_split(data, cuts, width):
    whole = fold(data, width=width)
    assert fold(*split(data, cuts), width=width) == whole
    assert fold(*split(data, range(len(data))), width=width) == whole
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f]", whole)


@costly
@given(LINES.map(lambda runs: "".join(text * count for text, count in runs[:4])), st.integers(1000, 70_000))
def test_pages_add_up_to_the_text_and_the_preview_is_its_clip(spool, text, size):
    transcript, data = Transcript(spool), text.encode()
    for at in range(0, len(data), size):
        transcript.feed(data[at : at + size])
    assert transcript.preview() == clip(text.removesuffix("\n"))
    assert len(transcript.preview().text) <= REPLY_CHARS
    read, line, char = "", 1, 1
    while line:
        page = paging.page(transcript.numbered_blocks, transcript.line_count, line, char, None)
        line, char = page.facts["next_line"], page.facts.get("next_char", 1)
        read += page.text + "\n" * bool(line and char == 1)
    transcript.discard()
    assert read == text.removesuffix("\n")


TYPED = made_of([*"ab $>\r\n", "$ "], most=8)


@given(TYPED, TYPED, TYPED)
def test_removing_an_echo_keeps_the_lines_and_only_shortens_them(typed, prompt, output):
    kept = Echo(typed, prompt=prompt).removed_from(output).split("\n")
    assert all(part in line for part, line in zip(kept, output.split("\n"), strict=True))


@pytest.mark.parametrize("broken", [b"\x1b", b"\x1b(", b"\x1b]0;title"])
def test_a_colour_ends_a_broken_escape(broken):
    assert fold(broken + b"\x1b[31mError").endswith("Error")


def test_a_flood_of_cursor_moves_is_followed():
    assert fold(b"\x1b[999B" * 5000 + b"end") == "\n" * 999 * 5000 + "end"


def test_insertions_cannot_grow_a_line_without_end():
    assert len(fold(b"a\r" + b"\x1b[999@" * 1000)) < 40_000
