"""What is new in a pane between two looks, for when there is no stream of its output."""

from dataclasses import dataclass

from tmux_mcp.backends.protocol import ALL_HISTORY, Backend
from tmux_mcp.model import ANCHOR_ROWS, Pane, Screen


@dataclass(frozen=True)
class Changes:
    lines: list[str]
    complete: bool = True  # False if some may have left the scrollback unseen


def history_since(before: Screen, now: Pane) -> int:
    """How much scrollback reaches back to the anchor of an earlier look."""
    grown = now.history_size - before.pane.history_size
    # At its limit tmux drops the oldest tenth, after which sizes say nothing.
    if grown < 0 or now.history_size >= now.history_limit * 0.9 - 1 or now.width != before.pane.width:
        return ALL_HISTORY
    return min(ANCHOR_ROWS, before.pane.history_size) + grown


async def look_back_to(backend: Backend, before: Screen, now: Screen) -> Screen:
    """A look that starts at the anchor of `before`, or else has all the scrollback."""
    for _ in range(2):
        wanted = history_since(before, now.pane)
        if now.history == (now.pane.history_size if wanted == ALL_HISTORY else wanted):
            return now
        now = await backend.look(now.pane.id, wanted)
    return await backend.look(now.pane.id, ALL_HISTORY)


def changes_between(before: Screen, now: Screen) -> Changes:
    """`now` comes from `look_back_to`."""
    if now.pane.alternate_screen:
        old = before.rows if before.pane.alternate_screen else []
        return Changes([row for at, row in enumerate(now.rows) if row and old[at : at + 1] != [row]])
    if now.history == history_since(before, now.pane):
        old, start = before.anchor, 0
    else:
        old = before.anchor[bool(before.pane.history_size) :]  # the first may be part of a line
        found = _find(old, now.lines)
        if found is None:
            return Changes(now.lines, complete=now.pane.history_size < now.pane.history_limit * 0.9 - 1)
        start = found
    return Changes(now.lines[start + _common_length(old, now.lines, start) :])


def _find(old: list[str], lines: list[str]) -> int | None:
    """Where the longest run of the old lines stands. A prompt that was typed at has grown since."""
    if len(old) <= 1:
        return 0 if not old or (lines and lines[0].startswith(old[0])) else None
    starts = [at for at, line in enumerate(lines) if line == old[0]]
    return max(reversed(starts), key=lambda at: _common_length(old, lines, at), default=None)


def _common_length(old: list[str], lines: list[str], start: int) -> int:
    new = lines[start : start + len(old)]
    return next((at for at, line in enumerate(new) if line != old[at]), len(new))
