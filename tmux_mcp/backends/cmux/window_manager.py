"""The window manager, on cmux."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import anyio

from tmux_mcp.backends.cmux import lifecycle, macos
from tmux_mcp.backends.cmux.connection import Connection
from tmux_mcp.backends.cmux.locate import Absent
from tmux_mcp.backends.cmux.reading import Reader, instead_of, no_terminal
from tmux_mcp.backends.cmux.sidebar import CmuxSidebar
from tmux_mcp.backends.cmux.tree import Tree, ids, ref_of
from tmux_mcp.backends.folders import start_folder
from tmux_mcp.backends.window_manager import Direction, Notification, Sidebar, Surface, WindowManager
from tmux_mcp.errors import Ability, BackendFailure, BadInput, Refused, Step
from tmux_mcp.model import Pane, without_none

_START_SECONDS = 20.0
_PAGE_SECONDS = 20.0
_USUAL_CELL = {"width": 8, "height": 17}


class CmuxWindowManager(WindowManager):
    """Arranges the cmux app's surfaces, workspaces and windows, and drives its browser."""

    name = "cmux"
    has_tabs = True

    def __init__(self, connection: Connection, tree: Tree, reader: Reader, environ: Mapping[str, str]) -> None:
        self._connection, self._tree, self._reader, self._environ = connection, tree, reader, environ

    async def surfaces(self) -> list[Surface]:
        return list((await self._tree.fresh()).surfaces)

    async def recent_sessions(self) -> list[str]:
        listing = await self._tree.recent()
        shown = [each for each in listing.surfaces if each.pane.active and each.pane.window_active]
        return [
            each.pane.session_id
            for each in sorted(shown, key=lambda each: each.uuids["window"] != listing.front_window)
        ]

    async def show_session(self, pane: Pane) -> None:
        await self._tree.change("window.focus", window_id=(await self._tree.find(pane.session_id)).uuids["window"])

    async def rename(self, pane: Pane, what: Literal["session", "window", "pane"], name: str) -> None:
        if what == "pane":
            await self._tree.change("tab.action", **await self._ids(pane), action="rename", title=name)
        else:
            await self._tree.change("workspace.rename", **ids(await self._tree.find(pane.window_id)), title=name)

    async def split(self, pane: Pane, direction: Direction, directory: str | None, share: float = 0.5) -> Pane:
        folder = lifecycle.folder_near(pane, directory)
        divider = share if direction in ("left", "up") else 1 - share
        return await self._open(pane, direction, working_directory=folder, initial_divider_position=divider)

    async def add_tab(self, beside: Pane) -> Pane:
        return await self._open(beside, None, working_directory=lifecycle.folder_near(beside, None))

    async def nudge(self, pane: Pane, direction: Direction, amount: int) -> None:
        surface = await self._tree.find(pane.id)
        grid, side = await self._reader.grid(surface), "width" if direction in ("left", "right") else "height"
        cell = grid.get(f"cell_{side}_points") or grid.get(f"cell_{side}_px") or _USUAL_CELL[side]
        await self._tree.change("pane.resize", **ids(surface, "pane"), direction=direction, amount=round(amount * cell))

    async def join(self, pane: Pane, beside: Pane) -> None:
        surface, target = await self._both(pane, beside)
        if surface.split != target.split:
            moved = surface.uuids["surface"]
            await self._tree.change("surface.move", **ids(target, "pane"), surface_id=moved, focus=False)

    async def break_out(self, pane: Pane) -> None:
        await self._tree.change("pane.break", **await self._ids(pane, "pane"), focus=False)

    async def swap(self, pane: Pane, other: Pane) -> None:
        one, two = await self._both(pane, other)
        if one.split == two.split or one.pane.window_id != two.pane.window_id or not (one.shown and two.shown):
            raise Refused("cmux swaps only the selected tabs of two panes in one workspace. Move the surfaces instead.")
        await self._tree.change("pane.swap", **ids(one, "pane"), target_pane_id=two.uuids["pane"], focus=False)

    async def move_window(self, pane: Pane, into: Pane) -> None:
        listing = await self._tree.fresh()
        surface, window = listing.find(pane.window_id), listing.find(into.session_id).uuids["window"]
        if surface.uuids["window"] != window:
            await self._tree.change("workspace.move_to_window", **ids(surface), window_id=window, focus=False)

    async def order_window(self, pane: Pane, position: int) -> None:
        await self._tree.change("workspace.reorder", **ids(await self._tree.find(pane.window_id)), index=position)

    async def order_pane(self, pane: Pane, position: int) -> None:
        """By a neighbour: with an index, some releases leave a tab that moves right one place short."""
        listing = await self._tree.fresh()
        surface = listing.find(pane.id)
        tabs = [each for each in listing.surfaces if each.split == surface.split]
        displaced = tabs[min(max(position, 0), len(tabs) - 1)]
        if displaced is not surface:
            side = "after" if displaced.pane.index > surface.pane.index else "before"
            anchor = {f"{side}_surface_id": displaced.uuids["surface"]}
            await self._tree.change("surface.reorder", **ids(surface, "surface"), **anchor, focus=False)

    async def move_to_edge(self, pane: Pane, direction: Direction) -> None:
        listing = await self._tree.fresh()
        surface = listing.find(pane.id)
        if sum(each.split == surface.split for each in listing.surfaces) == 1:
            raise Refused(
                f"{ref_of(pane.id)} already has a split to itself, and cmux will not empty one. Swap it instead."
            )
        await self._tree.change("surface.drag_to_split", **ids(surface, "surface"), direction=direction, focus=False)

    async def respawn(self, pane: Pane) -> None:
        surface = await self._tree.find(pane.id)
        if surface.kind != "terminal":
            raise Refused(no_terminal(surface), next_steps=instead_of(surface))
        await self._tree.change(
            "surface.respawn", **ids(surface, "surface"), working_directory=surface.pane.cwd or None
        )

    async def start(self, directory: str | None) -> bool:
        folder = start_folder(directory) if directory else None
        try:
            await self._connection.read("system.ping")
        except Absent:
            await macos.open_app(self._environ)
            first = await self._first_surface()
            if folder:
                await self._tree.change("workspace.create", window_id=first.uuids["window"], cwd=folder, focus=True)
            return True
        return False

    def sidebar(self, pane: Pane) -> Sidebar:
        return CmuxSidebar(self._connection, self._tree, pane.window_id)

    async def notify(self, notification: Notification) -> None:
        target = {}
        if place := notification.pane_id or notification.window_id:
            target = ids(await self._tree.find(place), "surface" if notification.pane_id else "workspace")
        text = {"title": notification.title, "subtitle": notification.subtitle, "body": notification.body}
        await self._connection.call("notification.create", **text, **target)

    async def notifications(self) -> list[Notification]:
        rows = (await self._connection.read("notification.list")).get("notifications", [])
        surfaces = await self.surfaces()
        panes = {each.uuids["surface"]: each.pane.id for each in surfaces}
        windows = {each.uuids["workspace"]: each.pane.window_id for each in surfaces}
        return [
            Notification(
                title=row.get("title") or "",
                subtitle=row.get("subtitle") or "",
                body=row.get("body") or "",
                pane_id=panes.get(row.get("surface_id")),
                window_id=windows.get(row.get("workspace_id")),
                created_at=row.get("created_at"),
            )
            for row in rows
        ]

    async def clear_notifications(self) -> None:
        await self._connection.call("notification.clear")

    async def open_browser(self, beside: Pane, url: str | None, direction: Direction | None) -> Pane:
        return await self._open(beside, direction, type="browser", url=url)

    async def browse(self, pane: Pane, method: str, params: Mapping[str, Any]) -> dict[str, Any]:
        surface = await self._tree.find(pane.id)
        if surface.kind != "browser":
            raise BadInput(
                f"{ref_of(pane.id)} is a {surface.kind}, not a browser.",
                next_steps=[Step("open one with ", Ability.OPEN_BROWSER, otherwise="ask the person to open one")],
            )
        given = without_none(params)
        seconds = _PAGE_SECONDS + given.get("timeout_ms", 0) / 1000
        return await self._connection.call_aside(f"browser.{method}", given | ids(surface, "surface"), seconds)

    async def photograph(self, path: Path) -> None:
        await macos.capture_screen(self._environ, path)

    async def _ids(self, pane: Pane, *kinds: str) -> dict[str, str]:
        return ids(await self._tree.find(pane.id), "surface", *kinds)

    async def _both(self, pane: Pane, other: Pane) -> tuple[Surface, Surface]:
        listing = await self._tree.fresh()
        return listing.find(pane.id), listing.find(other.id)

    async def _open(self, beside: Pane, direction: Direction | None, **params: Any) -> Pane:
        """With no direction, as a tab."""
        method, source = ("surface.split", "surface") if direction else ("surface.create", "pane")
        place = ids(await self._tree.find(beside.id), source)
        result = await self._tree.change(method, **place, **params, direction=direction, focus=False)
        if params.get("url") and not result.get("surface_id"):
            raise BackendFailure(
                "cmux's browser is turned off, so the app gave the page to the default browser. Turn it on in Settings."
            )
        return (await lifecycle.opened(self._tree, "surface", result)).pane

    async def _first_surface(self) -> Surface:
        """Waits for an app that is starting."""
        give_up = time.monotonic() + _START_SECONDS
        failure = BackendFailure("cmux has started, but shows no window. Open one in the app.")
        while time.monotonic() < give_up:
            try:
                if surfaces := await self.surfaces():
                    return surfaces[0]
            except Absent as error:
                failure = error
            await anyio.sleep(0.1)
        raise failure
