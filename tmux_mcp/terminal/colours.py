"""Looks at a pane in colour, for what its plain text hides: a selection, or a mere suggestion."""

from dataclasses import replace

from tmux_mcp.backends.protocol import Backend
from tmux_mcp.errors import BackendFailure, NotFound
from tmux_mcp.model import Pane, Screen
from tmux_mcp.terminal.output.controls import CONTROL
from tmux_mcp.terminal.output.suggestions import blotted, unsuggested
from tmux_mcp.terminal.picture.cells import read_rows
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.highlights import described, highlights
from tmux_mcp.terminal.terminal import Terminal

_TRIES = 3


async def highlight_lines(term: Terminal, pane: Pane) -> list[str]:
    """The lines that follow its screen in a reply."""
    try:
        (picture,) = await term.backend.layout.pictures([pane.id])
    except (BackendFailure, NotFound):  # the terminal has no colours to give, or the pane has just closed
        return []
    rows = list(read_rows(picture, pane.width, pane.height))
    plain = ["".join(cell.text for cell in row).rstrip() for row in rows]
    masked = term.mask("\n".join(plain)).split("\n")
    # A part of a secret could not be recognised later, so a row that has one is given whole.
    found = {
        at: pieces if masked[at] == plain[at] else [masked[at].strip()]
        for at, pieces in highlights(rows, pane.width).items()
    }
    return described(found)


async def without_suggestion(backend: Backend, screen: Screen) -> Screen:
    """For reading only: its `rows`, by which input is judged, keep all that they show."""
    for _ in range(_TRIES):
        if not (count := _characters_ahead(screen)):
            break
        try:
            styled = await backend.look(screen.pane.id, ansi=True)
        except NotFound:
            break
        if (styled.rows, _characters_ahead(styled)) == (screen.rows, count):
            coloured = "\n".join(styled.lines)
            plain, blots = CONTROL.sub("", coloured).rstrip(), CONTROL.sub("", blotted(coloured))
            start = _start_of_last(plain, count, _gap_at_cursor(screen))
            kept = unsuggested(plain[start:], blots[start : len(plain)])
            if kept == plain[start:]:
                break
            kept = plain[_start_of_last(plain, count) : start] + kept
            return replace(screen, lines=_ended(screen.lines, count, kept), anchor=_ended(screen.anchor, count, kept))
        screen = await backend.look(screen.pane.id, screen.history)
    return screen


def _characters_ahead(screen: Screen) -> int:
    """Without spaces, which rows and joined lines count differently. 0 where no suggestion can be."""
    pane = screen.pane
    if pane.alternate_screen or not prompts.whole_line(screen).strip():
        return 0
    return len("".join("".join([prompts.around_cursor(screen)[1], *screen.rows[pane.cursor_y + 1 :]]).split()))


def _gap_at_cursor(screen: Screen) -> int:
    """The spaces before the cursor, which are the line's own."""
    left = prompts.whole_line(screen)
    return len(left) - len(left.rstrip())


def _start_of_last(text: str, count: int, gap: int = 0) -> int:
    """Where the text that has the last `count` visible characters begins, up to `gap` spaces after the one before."""
    at = len(text)
    while at and (count or text[at - 1].isspace()):
        at -= 1
        count -= not text[at].isspace()
    return at + min(gap, len(text[at:]) - len(text[at:].lstrip(" ")))


def _ended(lines: list[str], count: int, ending: str) -> list[str]:
    text = "\n".join(lines)
    return (text[: _start_of_last(text, count)] + ending).rstrip().split("\n")
