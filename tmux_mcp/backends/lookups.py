"""Pane lookups and errors that are the same on every back end."""

from collections.abc import Iterable

from tmux_mcp.errors import NotFound, Refused
from tmux_mcp.model import Pane


def active_pane(panes: Iterable[Pane], session_name: str) -> Pane:
    for pane in panes:
        if pane.session == session_name and pane.window_active and pane.active:
            return pane
    raise NotFound(f"Session {session_name!r} not found.")


def no_pane(pane_id: str) -> NotFound:
    return NotFound(f"Pane {pane_id} not found.")


def dead_pane(pane_id: str) -> Refused:
    return Refused(f"Pane {pane_id} is dead: its process exited. Nothing was typed. Use another pane.")
