"""Tracks where the person is. WezTerm tells only which pane has the keyboard, so the rest is remembered."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import anyio

from tmux_mcp.backends.wezterm.cli import Cli
from tmux_mcp.backends.wezterm.listing import Listing, read_listing
from tmux_mcp.errors import NotFound
from tmux_mcp.model import Pane


class Focus:
    """Remembers which WezTerm panes were focused last, and puts the focus back after a change."""

    def __init__(self, cli: Cli) -> None:
        self.workspace: str | None = None  # the one on the screen; None with a headless server
        self._cli = cli
        self._shown_tabs: dict[str, str] = {}  # by window, the most recently used last
        self._chosen_at = -math.inf
        self._lock = anyio.Lock()

    async def survey(self) -> Listing:
        """A fresh listing, with what is known about the focus brought up to date."""
        listing = await read_listing(self._cli)
        clients = [each for each in await self._cli.records("list-clients") if each.get("focused_pane_id") is not None]
        person = min(clients, key=lambda client: _seconds(client["idle_time"]), default=None)
        self.workspace = person["workspace"] if person else None
        # While WezTerm is in the background, it goes on reporting the pane from before our own choice.
        if person and _seconds(person["idle_time"]) < time.monotonic() - self._chosen_at:
            with suppress(NotFound):
                self._note(listing.pane(f"%{person['focused_pane_id']}"))
        return listing

    def marked(self, listing: Listing) -> list[Pane]:
        """With one active tab in each window: its first, if none was ever seen shown."""
        shown: dict[str, str] = {}
        for pane in listing.panes:
            if pane.session_id not in shown or self._shown_tabs.get(pane.session_id) == pane.window_id:
                shown[pane.session_id] = pane.window_id
        panes = [replace(pane, window_active=shown[pane.session_id] == pane.window_id) for pane in listing.panes]
        return [replace(pane, visible=self._is_visible(pane, listing)) for pane in panes]

    def _is_visible(self, pane: Pane, listing: Listing) -> bool:
        is_covered = pane.window_id in listing.zoomed_tabs and not pane.active
        return pane.session == self.workspace and pane.window_active and not is_covered

    def recent(self, listing: Listing) -> list[Pane]:
        ranks = {window: rank for rank, window in enumerate(self._shown_tabs)}
        active = [pane for pane in self.marked(listing) if pane.active and pane.window_active]
        return sorted(active, key=lambda pane: -ranks.get(pane.session_id, -1))

    async def choose(self, pane: Pane) -> None:
        async with self._lock:
            await self._activate(pane)

    @asynccontextmanager
    async def kept(self, near: Pane | None = None) -> AsyncIterator[Listing]:
        """Around a change to the pane's tab or window, after which WezTerm leaves the new pane active."""
        async with self._lock:
            before = await self.survey()
            recent = self.recent(before)
            wanted = recent[:1]
            if near:
                near = before.pane(near.id)
                # Activating a pane also shows its tab, so the tab that its window showed comes after it.
                known = near.session_id in self._shown_tabs
                shown = [pane for pane in recent if known and pane.session_id == near.session_id]
                wanted = [*filter(None, [before.active_in(near.window_id)]), *shown, *wanted]
            with anyio.CancelScope(shield=True):
                try:
                    yield before
                finally:
                    await self._restore(wanted)

    async def _restore(self, wanted: list[Pane]) -> None:
        now = await read_listing(self._cli)
        for pane_id in reversed(dict.fromkeys(pane.id for pane in reversed(wanted))):
            with suppress(NotFound):
                await self._activate(now.pane(pane_id))

    async def _activate(self, pane: Pane) -> None:
        await self._cli.on_pane("activate-pane", pane.id)
        self._note(pane)
        self._chosen_at = time.monotonic()

    def _note(self, pane: Pane) -> None:
        self._shown_tabs.pop(pane.session_id, None)
        self._shown_tabs[pane.session_id] = pane.window_id


def _seconds(duration: dict[str, int]) -> float:
    return duration["secs"] + duration["nanos"] / 1e9
