"""Reads the cmux app's windows, workspaces, panes and surfaces into one flat listing."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import anyio
import anyio.to_thread

from tmux_mcp.backends.cmux.connection import Connection
from tmux_mcp.backends.cmux.devices import Device, Devices
from tmux_mcp.backends.cmux.wire import Json
from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.errors import BackendFailure, NotFound
from tmux_mcp.model import Pane

_RECENT_SECONDS = 1.0
_HISTORY_ROWS = 10_000  # about what fits: the real limit is in bytes


@dataclass(frozen=True)
class Listing:
    """All of the app's surfaces at one moment."""

    surfaces: list[Surface]
    front_window: str | None  # its UUID
    devices: dict[str, Device]

    def find(self, id_: str) -> Surface:
        """A window or a workspace gives its first surface."""
        if found := self.within(id_):
            return found[0]
        raise NotFound(f"{ref_of(id_)} not found: it may have been closed. List the surfaces, and use one of those.")

    def within(self, id_: str) -> list[Surface]:
        return [each for each in self.surfaces if id_ in (each.pane.id, each.pane.window_id, each.pane.session_id)]


class Tree:
    """Fetches listings from the app, and keeps the latest until it is old or something changes."""

    def __init__(self, connection: Connection, devices: Devices) -> None:
        self._connection, self._devices = connection, devices
        self._lock = anyio.Lock()
        self._listing = Listing([], None, {})
        self._asked_at = self._got_at = self._changed_at = -math.inf

    @property
    def news_at(self) -> float:
        """When we last changed the layout, or heard of it."""
        return max(self._changed_at, self._got_at)

    async def fresh(self) -> Listing:
        """Callers that wait together share one request."""
        wanted_at = time.monotonic()
        return await self._unless(lambda: self._asked_at > wanted_at)

    async def recent(self) -> Listing:
        """For polling, where listings would use up half the budget. The app rejects a UUID that has gone."""
        return await self._unless(
            lambda: self._asked_at > self._changed_at and time.monotonic() - self._got_at < _RECENT_SECONDS
        )

    async def find(self, id_: str) -> Surface:
        return (await self.fresh()).find(id_)

    async def change(self, method: str, **params: object) -> Json:
        try:
            return await self._connection.call(method, **params)
        finally:
            self._changed_at = time.monotonic()

    async def _unless(self, is_good: Callable[[], bool]) -> Listing:
        async with self._lock:
            if not is_good():
                asked_at = time.monotonic()
                tree = await self._connection.read("system.tree", all_windows=True)
                try:
                    surfaces = list(_surfaces(tree))
                except (KeyError, TypeError, ValueError, AttributeError) as error:
                    raise BackendFailure(
                        f"cmux's system.tree is not in the form known here ({error!r}). Update the app or tmux-mcp."
                    ) from None
                devices = await anyio.to_thread.run_sync(self._devices.survey, [each.pane.tty for each in surfaces])
                surfaces = [
                    replace(each, pane=on_device(each.pane, devices.get(each.pane.tty, Device()))) for each in surfaces
                ]
                self._listing = Listing(surfaces, (tree.get("active") or {}).get("window_id"), devices)
                self._asked_at, self._got_at = asked_at, time.monotonic()
            return self._listing


def ids(surface: Surface, *kinds: str) -> dict[str, str]:
    """Params that name it. A ref that the app does not know would mean whatever has the focus."""
    return {f"{kind}_id": surface.uuids[kind] for kind in ("workspace", *kinds)}


def ref_of(id_: str) -> str:
    return {"%": "surface:", "@": "workspace:", "$": "window:"}.get(id_[:1], id_[:1]) + id_[1:]


def on_device(pane: Pane, device: Device) -> Pane:
    command = device.command or pane.command
    return replace(
        pane, tty=device.tty, pid=device.pid, command=command, cwd=device.cwd, width=device.width, height=device.height
    )


def _surfaces(tree: Json) -> Iterator[Surface]:
    for window in tree["windows"]:
        for position, workspace in enumerate(window["workspaces"]):
            splits = [split for split in workspace["panes"] if not split.get("dock_scope")]
            tabs = [(split, tab) for split in splits for tab in split["surfaces"]]
            focus = [
                (bool(tab.get("focused")), bool(split.get("focused")), _is_shown(split, tab)) for split, tab in tabs
            ]
            for index, (split, tab) in enumerate(tabs):
                pane = _pane(window, workspace, position, tab, index, active=index == focus.index(max(focus)))
                pane = replace(pane, visible=pane.window_active and _is_shown(split, tab))
                nodes = {"surface": tab, "pane": split, "workspace": workspace, "window": window}
                uuids = {kind: node["id"] for kind, node in nodes.items()}
                yield Surface(pane, _number(split), _is_shown(split, tab), tab["type"], tab.get("url") or None, uuids)


def _pane(window: Json, workspace: Json, position: int, tab: Json, index: int, *, active: bool) -> Pane:
    tty = tab.get("tty")
    return Pane(
        id=f"%{_number(tab)}",
        index=index,
        active=active,
        session=workspace["title"],
        session_id=f"${_number(window)}",
        window=position,
        window_id=f"@{_number(workspace)}",
        window_name=workspace["title"],
        window_active=bool(workspace.get("selected")),
        width=0,
        height=0,
        title=tab.get("title") or "",
        command=tab["type"],
        cwd="",
        pid=0,
        tty=f"/dev/{tty.removeprefix('/dev/')}" if tty else "",
        dead=False,
        exit_code=None,
        input_off=tab["type"] != "terminal",
        alternate_screen=False,
        application_keys=False,  # the app encodes arrow keys itself
        cursor_x=0,
        cursor_y=0,
        history_size=0,
        history_limit=_HISTORY_ROWS,
    )


def _is_shown(split: Json, tab: Json) -> bool:
    return bool(split.get("selected_surface_id") == tab["id"])


def _number(node: Json) -> int:
    return int(node["ref"].partition(":")[2])
