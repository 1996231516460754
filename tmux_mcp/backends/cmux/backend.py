"""The back-end protocol, on cmux. Its window is a session here, its workspace a window, and its surface a pane."""

from collections.abc import Mapping
from pathlib import Path

import anyio
import anyio.to_thread

from tmux_mcp.backends.cmux import lifecycle
from tmux_mcp.backends.cmux.connection import REPLY_SECONDS, Connection
from tmux_mcp.backends.cmux.devices import Devices
from tmux_mcp.backends.cmux.input import strokes_of
from tmux_mcp.backends.cmux.locate import SHARED_FOLDER, Address
from tmux_mcp.backends.cmux.reading import Reader, instead_of, no_terminal
from tmux_mcp.backends.cmux.tree import Tree, ids
from tmux_mcp.backends.cmux.window_manager import CmuxWindowManager
from tmux_mcp.backends.folders import start_folder
from tmux_mcp.backends.polled import PolledBackend
from tmux_mcp.errors import BackendFailure, Refused, TmuxMcpError
from tmux_mcp.model import Pane, Screen, Session


class CmuxBackend(PolledBackend):
    """Reads, types into and creates the cmux app's terminals."""

    def __init__(
        self,
        environ: Mapping[str, str],
        *,
        shared_folder: Path = SHARED_FOLDER,
        reply_seconds: float = REPLY_SECONDS,
    ) -> None:
        super().__init__()
        self._own_surface = environ.get("CMUX_SURFACE_ID", "").upper()
        self._connection = Connection(Address(environ, shared_folder), reply_seconds)
        devices = Devices(self.machine.processes)
        self._tree = Tree(self._connection, devices)
        self._reader = Reader(self._connection, self._tree, devices)
        self.desk = CmuxWindowManager(self._connection, self._tree, self._reader, environ)

    async def close(self) -> None:
        await anyio.to_thread.run_sync(self._connection.close)

    async def sessions(self) -> list[Session]:
        """A window has no name, so it goes by that of its selected workspace."""
        windows: dict[str, list[Pane]] = {}
        for pane in await self.panes():
            if pane.active:
                windows.setdefault(pane.session_id, []).append(pane)
        return [
            Session(id_, max(panes, key=lambda pane: pane.window_active).session, len(panes), created=0, attached=True)
            for id_, panes in windows.items()
        ]

    async def panes(self) -> list[Pane]:
        return [surface.pane for surface in (await self._tree.fresh()).surfaces]

    async def look(self, pane_id: str, history: int = 0, ansi: bool = False) -> Screen:
        """Never in colour. A plain look also serves to find a pane, so a browser's only says what it is."""
        snapshot = await (self._reader.read_or_reuse if history else self._reader.read)(pane_id)
        if history and snapshot.surface.kind != "terminal":
            raise Refused(no_terminal(snapshot.surface), next_steps=instead_of(snapshot.surface))
        return snapshot.screen(history)

    async def _look_among_many(self, pane_id: str, history: int) -> Screen:
        """A browser among them is no error."""
        return (await self._reader.read(pane_id)).screen(history)

    async def hosts_us(self, pane: Pane) -> bool:
        if self.machine.runs_us(pane):
            return True
        return bool(self._own_surface) and any(
            surface.uuids["surface"].upper() == self._own_surface
            for surface in (await self._tree.recent()).within(pane.id)
        )

    async def paste(self, pane_id: str, data: bytes) -> Screen:
        strokes = strokes_of(data)
        before = await self._reader.read_or_reuse(pane_id)
        if before.surface.kind != "terminal":
            raise Refused(f"{no_terminal(before.surface)} Nothing was typed.", next_steps=instead_of(before.surface))
        target = ids(before.surface, "surface")
        with anyio.CancelScope(shield=True):
            for sent, stroke in enumerate(strokes):
                try:
                    await self._connection.call(f"surface.send_{stroke.kind}", **target, **{stroke.kind: stroke.value})
                except TmuxMcpError as error:
                    if sent:
                        raise BackendFailure(
                            f"Only the start of the input was typed. {error.cause}", next_steps=error.next_steps
                        ) from None
                    raise
                finally:
                    self._reader.forget(pane_id)
        return before.screen(0)

    async def create_session(self, name: str | None, directory: str | None) -> Pane:
        folder = start_folder(directory) if directory else None
        first = await lifecycle.opened(self._tree, "window", await self._tree.change("window.create"))
        if folder is None:
            return (await lifecycle.named(self._tree, first, name)).pane
        # A new window takes no folder, so its workspace is replaced.
        wanted = await lifecycle.open_workspace(self._tree, first, name, folder)
        await lifecycle.close(self._tree, "workspace", first)
        return (await self._tree.recent()).find(wanted.pane.id).pane

    async def create_window(self, beside: Pane, name: str | None, directory: str | None) -> Pane:
        folder = lifecycle.folder_near(beside, directory)
        return (await lifecycle.open_workspace(self._tree, await self._tree.find(beside.session_id), name, folder)).pane

    async def select(self, pane: Pane) -> None:
        surface = await self._tree.find(pane.id)
        await self._tree.change("workspace.select", **ids(surface))
        await self._tree.change("surface.focus", **ids(surface, "surface"))

    async def kill_pane(self, pane: Pane) -> None:
        listing = await self._tree.fresh()
        surface = listing.find(pane.id)
        is_last = len(listing.within(surface.pane.window_id)) == 1
        await lifecycle.close(self._tree, "workspace" if is_last else "surface", surface)

    async def kill_window(self, pane: Pane) -> None:
        await lifecycle.close(self._tree, "workspace", await self._tree.find(pane.window_id))

    async def kill_session(self, session_id: str) -> None:
        await lifecycle.close(self._tree, "window", await self._tree.find(session_id))
