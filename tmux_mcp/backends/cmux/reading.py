"""Reads surfaces with as few requests as it can: the app allows about ten a second."""

import time
from dataclasses import dataclass, replace

import anyio.to_thread

from tmux_mcp.backends.cmux.connection import Connection
from tmux_mcp.backends.cmux.devices import Device, Devices
from tmux_mcp.backends.cmux.screens import screen_from
from tmux_mcp.backends.cmux.tree import Listing, Tree, ids, on_device, ref_of
from tmux_mcp.backends.cmux.wire import Json, Rejected
from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.errors import Ability, NotFound, Step
from tmux_mcp.model import Screen

_JUST_NOW_SECONDS = 0.2
_USUAL_WIDTH, _USUAL_HEIGHT = 80, 24


@dataclass(frozen=True)
class Snapshot:
    """One surface's text and terminal device, at one moment."""

    surface: Surface
    device: Device
    text: str
    taken_at: float

    def screen(self, history: int) -> Screen:
        pane = on_device(self.surface.pane, self.device)
        return screen_from(pane, self.text, history, echoes_lines=self.device.echoes_lines)


class Reader:
    """Takes snapshots of surfaces, and reuses one that was taken a moment ago."""

    def __init__(self, connection: Connection, tree: Tree, devices: Devices) -> None:
        self._connection, self._tree, self._devices = connection, tree, devices
        self._latest: dict[str, Snapshot] = {}
        self._without_device: set[str] = set()
        self._grids: dict[str, Json] = {}  # by the split's UUID, for as long as one listing lasts
        self._grids_listing: Listing | None = None

    async def read(self, pane_id: str) -> Snapshot:
        try:
            snapshot = await self._read(await self._tree.recent(), pane_id)
        except NotFound:  # it may be new, or have moved
            snapshot = await self._read(await self._tree.fresh(), pane_id)
        self._latest = {id_: each for id_, each in self._latest.items() if self._is_current(each)}
        self._latest[pane_id] = snapshot
        return snapshot

    async def read_or_reuse(self, pane_id: str) -> Snapshot:
        """For the steps that follow a look: more of its scrollback, or the screen before typing."""
        latest = self._latest.get(pane_id)
        return latest if latest and self._is_current(latest) else await self.read(pane_id)

    def forget(self, pane_id: str) -> None:
        self._latest.pop(pane_id, None)

    async def grid(self, surface: Surface) -> Json:
        """Its split's size in cells, and a cell's in pixels, where the app knows them."""
        splits = (await self._connection.read("pane.list", **ids(surface))).get("panes", [])
        self._grids |= {split["id"]: split for split in splits}
        return self._grids.get(surface.uuids["pane"], {})

    def _is_current(self, snapshot: Snapshot) -> bool:
        return snapshot.taken_at > max(time.monotonic() - _JUST_NOW_SECONDS, self._tree.news_at)

    async def _read(self, listing: Listing, pane_id: str) -> Snapshot:
        surface = listing.find(pane_id)
        if surface.kind != "terminal":
            device = Device(width=_USUAL_WIDTH, height=_USUAL_HEIGHT)
            return Snapshot(surface, device, f"[{no_terminal(surface)}]", time.monotonic())
        text = await self._text(surface)
        if text and not surface.pane.tty and surface.uuids["surface"] not in self._without_device:
            # A shell tells the app its device as it first prompts, which may have been since the listing.
            listing = await self._tree.fresh()
            surface = listing.find(pane_id)
            if not surface.pane.tty:
                self._without_device.add(surface.uuids["surface"])
        return Snapshot(surface, await self._device(listing, surface), text, time.monotonic())

    async def _text(self, surface: Surface) -> str:
        """With the scrollback always, as the viewport alone follows the person's scrolling."""
        try:
            result = await self._connection.read("surface.read_text", **ids(surface, "surface"), scrollback=True)
        except Rejected as error:
            if error.code == "internal_error" and not surface.pane.tty:  # never shown; input will start it
                return ""
            raise
        return str(result.get("text") or "")

    async def _device(self, listing: Listing, surface: Surface) -> Device:
        device = listing.devices.get(surface.pane.tty)
        device = await anyio.to_thread.run_sync(self._devices.refreshed, device) if device else Device()
        if device.width and device.height:
            return device
        if listing is not self._grids_listing:
            self._grids, self._grids_listing = {}, listing
        grid = self._grids.get(surface.uuids["pane"]) or await self.grid(surface)
        return replace(device, width=grid.get("columns") or _USUAL_WIDTH, height=grid.get("rows") or _USUAL_HEIGHT)


def no_terminal(surface: Surface) -> str:
    return f"{ref_of(surface.pane.id)} is a {surface.kind}, not a terminal."


def instead_of(surface: Surface) -> list[Step]:
    """The next steps for a call that took this surface for a terminal."""
    browse = [Step("use a browser tool such as ", Ability.READ_PAGE, " on it")] if surface.kind == "browser" else []
    return [*browse, Step("use another surface")]
