"""What we write in tmux's syntax, read back by a real tmux."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fuzzing import costly, made_of
from tmux_mcp.backends.tmux import layout_check, script
from tmux_mcp.errors import BadInput

TEXT = made_of([*";;\\\\'\"$~#%{} \n\t-é", "#{", "%if", "$HOME", "\\;", "\\0", "a=b"], most=8).filter(bool)


@pytest.fixture
def window(tmux):
    pane = tmux.start("cat")
    for _ in range(2):
        tmux("split-window", "-t", pane, "cat")
    return pane


def printed(tmux, *arguments, **options):
    return subprocess.run([*tmux.argv, *arguments], capture_output=True, check=True, **options).stdout.decode()


@costly
@given(TEXT)
def test_any_text_survives_argv(tmux, window, text):
    assert printed(tmux, "set-buffer", "--", script.on_argv(text), ";", "save-buffer", "-") == text


@costly
@given(TEXT, st.integers(0, 2))
def test_any_text_survives_commands_inside_commands(tmux, window, text, depth):
    line = script.line(["set-buffer", "--", text])
    for _ in range(depth):
        line = script.line(["if-shell", "-F", "1", line])
    printed(tmux, "source-file", "-", input=line.encode())
    assert printed(tmux, "save-buffer", "-") == text


def signed(cells):
    return f"{layout_check._checksum(cells)},{cells}"


@st.composite
def cells(draw, panes=3, width=None, height=None):
    """Well formed, and with sizes that mostly add up."""
    sizes = st.sampled_from([0, 1, 2, 3, 5, 24, 80, 500])
    width, height = (
        draw(sizes) if size is None or draw(st.integers(0, 15)) == 15 else max(size, 0) for size in (width, height)
    )
    cell = f"{width}x{height},{draw(sizes)},{draw(sizes)}"
    if panes == 1 and draw(st.integers(0, 5)) < 5:
        return f"{cell},{draw(st.sampled_from([0, 1, 2, 10**12]))}"
    shares = draw(st.sampled_from({1: [[1]], 2: [[1, 1], [2]], 3: [[1, 1, 1], [1, 2], [2, 1], [3]]}[panes]))
    across = draw(st.booleans())
    each, extra = divmod((width if across else height) + 1 - len(shares), len(shares))
    lengths = [each + extra, *[each] * (len(shares) - 1)]
    inner = ",".join(
        draw(cells(share, *((length, height) if across else (width, length))))
        for share, length in zip(shares, lengths, strict=True)
    )
    return f"{cell}{{{inner}}}" if across else f"{cell}[{inner}]"


@costly
@given(cells(), st.integers(0, 80), st.just("") | made_of([*"{}[],x0P\n٣"], most=2))
def test_no_layout_that_passes_ends_tmux(tmux, window, text, at, damage):
    try:
        layout = layout_check.checked(signed(text[:at] + damage + text[at:]), 3)
    except BadInput as error:
        assert "layout" in str(error)
        return
    tmux("select-layout", "-t", window, layout, check=False)
    tmux("resize-window", "-t", window, "-x", "80", "-y", "24", ";", "select-layout", "-t", window, "-E")
    own = layout_check.checked(tmux.get(window, "window_layout"), 3)
    assert sorted(layout_check.pane_order(own)) == ["%0", "%1", "%2"]


@pytest.mark.parametrize("text", ["\u0668x24,0,0,1", "1x1,0,0{" * 201 + "1x1,0,0,0" + "}" * 201], ids=["digit", "deep"])
def test_foreign_digits_and_endless_nesting_are_no_layout(text):
    with pytest.raises(BadInput, match="is no layout"):
        layout_check.checked(signed(text))


def test_a_long_run_of_hashes_is_doubled_unless_it_starts_a_style():
    run = "#" * 200_000
    assert script.literal(f"{run}[{run}") == f"{run}[{run}{run}"
