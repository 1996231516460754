"""Finds what is new in a pane between two screens, for when there is no stream of its output."""

from dataclasses import dataclass

from tmux_mcp.backends.protocol import ALL_HISTORY, Backend
from tmux_mcp.model import ANCHOR_ROWS, Pane, Screen


@dataclass(frozen=True)
class Changes:
    """The lines that a pane has gained since an earlier screen."""

    lines: list[str]
    complete: bool = True  # False if some may have left the scrollback unseen


async def look_back_to(backend: Backend, before: Screen, now: Screen) -> Screen:
    """A look that starts at the anchor of `before`, or else has all the scrollback."""
    if now.history != (wanted := _history_since(before, now.pane)):
        now = await backend.look(now.pane.id, wanted)
    if _starts_at_anchor(before, now) or now.history == now.pane.history_size:
        return now
    return await backend.look(now.pane.id, ALL_HISTORY)


def changes_between(before: Screen, now: Screen) -> Changes:
    """`now` comes from `look_back_to`."""
    if now.pane.alternate_screen:
        old = before.rows if before.pane.alternate_screen else []
        return Changes([row for at, row in enumerate(now.rows) if row and old[at : at + 1] != [row]])
    if _starts_at_anchor(before, now):
        return Changes(now.lines[_common_length(before.anchor, now.lines, 0) :])
    old = before.anchor[bool(before.pane.history_size) :]  # the first may be part of a line
    start = _find(old, now.lines)
    if start is None:
        return Changes(now.lines, complete=not _may_have_dropped(now.pane))
    return Changes(now.lines[start + _common_length(old, now.lines, start) :])


def _history_since(before: Screen, now: Pane) -> int:
    """The least scrollback that could reach back to the anchor."""
    grown = now.history_size - before.pane.history_size
    if grown < 0:
        grown %= max(now.history_limit // 10, 1)
    return min(ANCHOR_ROWS, before.pane.history_size) + grown


def _may_have_dropped(pane: Pane) -> bool:
    """At its limit, tmux drops the oldest tenth of the scrollback."""
    return pane.history_size >= pane.history_limit * 0.9 - 1


def _starts_at_anchor(before: Screen, now: Screen) -> bool:
    old, new = before.pane, now.pane
    if now.history != _history_since(before, new):
        return False
    if _may_have_dropped(new) or new.history_size < old.history_size or new.width != old.width:
        return _common_length(before.anchor, now.lines, 0) >= max(len(before.anchor) - 1, 1)
    return not old.history_size or before.anchor[:1] == now.lines[:1]


def _find(old: list[str], lines: list[str]) -> int | None:
    """Where the longest run of the old lines stands. A prompt that was typed at has grown since."""
    if len(old) <= 1:
        return 0 if not old or (lines and lines[0].startswith(old[0])) else None
    starts = [at for at, line in enumerate(lines) if line == old[0]]
    return max(reversed(starts), key=lambda at: _common_length(old, lines, at), default=None)


def _common_length(old: list[str], lines: list[str], start: int) -> int:
    new = lines[start : start + len(old)]
    return next((at for at, line in enumerate(new) if line != old[at]), len(new))
