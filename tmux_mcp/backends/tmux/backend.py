"""The back-end protocol, on tmux."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import anyio
import anyio.to_thread

from tmux_mcp.backends.descriptors import shortage_explained
from tmux_mcp.backends.lookups import active_pane, no_pane
from tmux_mcp.backends.processes import ProcessTable, processor_times
from tmux_mcp.backends.protocol import ALL_HISTORY, Tap
from tmux_mcp.backends.tmux import building, options, script
from tmux_mcp.backends.tmux.asking import ask_in_popup
from tmux_mcp.backends.tmux.formats import (
    PANE,
    PANE_SIZE,
    SESSION,
    created_pane,
    joined_capture,
    parse_screen,
    parse_screens,
    screen_commands,
    screens_commands,
    trimmed,
)
from tmux_mcp.backends.tmux.host import Address, Host
from tmux_mcp.backends.tmux.layout import TmuxLayout
from tmux_mcp.backends.tmux.local import LocalHost
from tmux_mcp.backends.tmux.logs import TmuxLogs
from tmux_mcp.backends.tmux.own_windows import OwnWindows
from tmux_mcp.backends.tmux.pasting import Paste
from tmux_mcp.backends.tmux.sharing import SharedClients
from tmux_mcp.backends.tty import last_used
from tmux_mcp.backends.visit import current_visit
from tmux_mcp.errors import TmuxMcpError
from tmux_mcp.model import Answer, Foreground, Pane, PaneSize, Screen, Session
from tmux_mcp.store.scratch import Scratch

if TYPE_CHECKING:
    from tmux_mcp.backends.tmux.server import TmuxServer
    from tmux_mcp.backends.window_manager import WindowManager

Result = TypeVar("Result")

_CLIENTS = 6  # besides the shared ones; a process holds three descriptors
_MOST_SHARED_ROWS = 2000


class TmuxBackend:
    """Reads, types into and creates the panes of one tmux server."""

    def __init__(
        self,
        scratch: Scratch,
        environ: Mapping[str, str],
        *,
        socket_path: str | None = None,
        socket_name: str | None = None,
        binary: str | None = None,
        processes: ProcessTable | None = None,
        host: Host | None = None,
    ) -> None:
        """On this machine, unless `host` is given."""
        self._host = host or LocalHost(Address(socket_path, socket_name, binary), scratch, environ, processes)
        self._scratch = scratch
        self.layout = TmuxLayout(self._call)
        self.logs = TmuxLogs(self._host, self._batch)
        self.own_windows = OwnWindows(self._call, environ)
        self._popup_lock = anyio.Lock()
        self._clients = anyio.Semaphore(_CLIENTS, fast_acquire=True)
        self._shared = SharedClients(self._send)
        self._connected: TmuxServer | None = None

    @cached_property
    def desk(self) -> "WindowManager":
        from tmux_mcp.backends.tmux.window_manager import TmuxWindowManager

        return TmuxWindowManager(self, self._call)

    async def close(self) -> None:
        self.own_windows.close()
        await anyio.to_thread.run_sync(self._host.close)

    async def sessions(self) -> list[Session]:
        (output,) = await self._batch([["list-sessions", "-F", SESSION.text]])
        return list(SESSION.parse(output))

    async def panes(self) -> list[Pane]:
        (output,) = await self._batch([["list-panes", "-a", "-F", PANE.text]])
        return list(PANE.parse(output))

    async def pane_sizes(self) -> Sequence[PaneSize]:
        (output,) = await self._batch([["list-panes", "-a", "-F", PANE_SIZE.text]])
        return list(PANE_SIZE.parse(output))

    async def look(self, pane_id: str, history: int = 0, ansi: bool = False) -> Screen:
        return self._existing(pane_id, await self._read(screen_commands(pane_id, history, ansi), history), history)

    async def look_at_session(self, name: str, history: int = 0, ansi: bool = False) -> Screen:
        screen = parse_screen(await self._read(screen_commands(f"={name}:", history, ansi), history), history)
        if screen and screen.pane.session == name:
            return screen
        # Even after `=`, tmux takes some names for ids or clients.
        return await self.look(active_pane(await self.panes(), name).id, history, ansi)

    async def look_at_many(self, pane_ids: Sequence[str], history: int = 0) -> list[Screen]:
        outputs = await self._read(screens_commands(pane_ids, history), history * len(pane_ids))
        return parse_screens(outputs, pane_ids, history)

    async def whole_texts(self, pane_ids: Sequence[str]) -> dict[str, str]:
        outputs = await self._read([joined_capture(each, ALL_HISTORY) for each in pane_ids], ALL_HISTORY)
        return {pane_id: trimmed(output) for pane_id, output in zip(pane_ids, outputs, strict=True)}

    async def foreground(self, pane: Pane, *, quick: bool = False) -> Foreground | None:
        return await self._host.foreground(pane, quick=quick)

    def processor_times(self, foreground: Foreground) -> list[int] | None:
        if not (self._host.is_local and sys.platform == "linux"):
            return None
        return processor_times(each.pid for each in (foreground.root, *foreground.processes))

    async def hosts_us(self, pane: Pane) -> bool:
        return await self._host.runs_us(pane, self._batch)

    def last_activity(self, pane: Pane) -> int | None:
        return (last_used(pane) if self._host.is_local else None) or pane.window_activity

    async def paste(self, pane_id: str, data: bytes) -> Screen:
        result = (await self.paste_many({pane_id: data}))[pane_id]
        if isinstance(result, TmuxMcpError):
            raise result
        return result

    async def paste_unseen(self, pane_id: str, data: bytes) -> None:
        if self._connected and not (paste := Paste({pane_id: data}, self._connected.version)).needs_streams:
            paste.check(await self._alone(paste.commands_without_screens, paste.then))
        else:
            await self.paste(pane_id, data)

    async def paste_many(self, inputs: Mapping[str, bytes]) -> dict[str, Screen | TmuxMcpError]:
        paste = Paste(inputs, (self._connected or await self._call(lambda server: server)).version)
        if paste.needs_streams:
            return await self._call(paste.run)
        return paste.outcomes(await self._alone(paste.commands, paste.then))

    async def tap(self, pane_id: str, receive: Callable[[bytes], None]) -> Tap | None:
        return await self._host.tap(self._batch, pane_id, receive)

    async def ask_person(self, text: str, seconds: float) -> Answer | None:
        if not self._host.is_local:  # the popup runs our own Python
            return None
        with anyio.move_on_after(seconds):
            async with self._popup_lock:
                return await ask_in_popup(await self._call(lambda server: server), self._scratch, text)
        return Answer.SILENCE

    async def folder(self, directory: str | None) -> str:
        return await anyio.to_thread.run_sync(self._host.folder, directory)

    async def create_session(self, name: str | None, directory: str | None) -> Pane:
        def create(server: "TmuxServer") -> Pane:
            flags = options.new_session(name, directory, server.host.folder)
            server.refuse_crashing_window()
            return created_pane(server.cmd("new-session", *flags))

        return await self._call(create)

    async def create_window(self, beside: Pane, name: str | None, directory: str | None) -> Pane:
        def create(server: "TmuxServer") -> Pane:
            flags = ["-d", *options.text_option("-n", name), *options.start_near(server, beside, directory)]
            server.refuse_crashing_window()
            session = server.session(beside.session_id)
            return created_pane(session.cmd("new-window", *flags, target=f"{beside.session_id}:"))

        return await self._call(create)

    async def split(self, pane: Pane, side_by_side: bool, directory: str | None) -> Pane:
        return await self._call(lambda server: building.split(server, pane, directory, "-h" if side_by_side else "-v"))

    async def select(self, pane: Pane) -> None:
        window = f"{pane.session_id}:{pane.window_id}"
        commands = [["select-pane", "-t", pane.id], ["select-window", "-t", window]]
        await self._call(lambda server: server.batch(commands, check=True))

    async def kill_pane(self, pane: Pane) -> None:
        await self._call(lambda server: server.pane(pane.id).kill())

    async def kill_window(self, pane: Pane) -> None:
        await self.layout.kill_window(pane)

    async def kill_session(self, session_id: str) -> None:
        await self._call(lambda server: server.session(session_id).kill())

    def _existing(self, pane_id: str, outputs: list[str], history: int) -> Screen:
        screen = parse_screen(outputs, history)
        if screen is None or screen.pane.id != pane_id:
            raise no_pane(pane_id)
        return screen

    async def _batch(self, commands: Sequence[script.Command]) -> list[str]:
        """For quick commands only: others may be waiting on the same client."""
        return await self._shared.run(commands)

    async def _read(self, commands: Sequence[script.Command], rows: int) -> list[str]:
        if 0 <= rows <= _MOST_SHARED_ROWS:
            return await self._batch(commands)
        return await self._alone(commands)

    async def _alone(self, commands: Sequence[script.Command], then: Sequence[script.Command] = ()) -> list[str]:
        """On a client of its own."""
        visit = current_visit()
        async with visit.clients if visit else nullcontext(), self._clients:
            return await self._send(commands, then)

    async def _send(self, commands: Sequence[script.Command], then: Sequence[script.Command] = ()) -> list[str]:
        with shortage_explained():
            server = self._connected or await anyio.to_thread.run_sync(self._server)
            return await server.batch_async(commands, then=then)

    async def _call(self, action: Callable[["TmuxServer"], Result]) -> Result:
        """A cancel waits for the thread, so that a command is never half sent."""
        visit = current_visit()
        async with visit.clients if visit else nullcontext(), self._clients:
            return await anyio.to_thread.run_sync(self._on_server, action)

    def _on_server(self, action: Callable[["TmuxServer"], Result]) -> Result:
        with shortage_explained():
            return action(self._server())

    def _server(self) -> "TmuxServer":
        if self._connected is None:
            from tmux_mcp.backends.tmux.guarded import GuardedServer  # libtmux takes 0.1 s to import

            self._connected = GuardedServer(host=self._host)
        return self._connected
