"""The back-end protocol, on tmux."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import anyio
import anyio.to_thread

from tmux_mcp.backends import tty
from tmux_mcp.backends.processes import ProcessTable, ancestors, process_table
from tmux_mcp.backends.protocol import Tap
from tmux_mcp.backends.scratch import Scratch
from tmux_mcp.backends.tmux import script
from tmux_mcp.backends.tmux.asking import ask_in_popup
from tmux_mcp.backends.tmux.formats import PANE, SESSION, parse_screen, screen_commands
from tmux_mcp.backends.tmux.tap import PipeTap
from tmux_mcp.errors import BadInput, NotFound, Refused
from tmux_mcp.model import Answer, Foreground, Pane, Screen, Session

if TYPE_CHECKING:
    from libtmux.common import tmux_cmd

    from tmux_mcp.backends.tmux.server import TmuxServer

Result = TypeVar("Result")

_PRINT_PANE = ("-P", "-F", PANE.text)


class TmuxBackend:
    def __init__(
        self,
        scratch: Scratch,
        environ: Mapping[str, str],
        *,
        socket_path: str | None = None,
        socket_name: str | None = None,
        binary: str | None = None,
        processes: ProcessTable | None = None,
    ) -> None:
        self._scratch, self._environ = scratch, environ
        self._address = socket_path, socket_name, binary
        self._processes = processes or process_table()
        self._popup_lock = anyio.Lock()
        self._connected: TmuxServer | None = None

    async def sessions(self) -> list[Session]:
        (output,) = await self._batch([["list-sessions", "-F", SESSION.text]])
        return list(SESSION.parse(output))

    async def panes(self) -> list[Pane]:
        (output,) = await self._batch([["list-panes", "-a", "-F", PANE.text]])
        panes = list(PANE.parse(output))
        for pane in panes[:1]:
            self._saw(pane)
        return panes

    async def look(self, pane_id: str, history: int = 0, ansi: bool = False) -> Screen:
        return self._existing(pane_id, await self._batch(screen_commands(pane_id, history, ansi)), history)

    async def look_at_session(self, name: str, history: int = 0, ansi: bool = False) -> Screen:
        screen = parse_screen(await self._batch(screen_commands(f"={name}:", history, ansi)), history)
        if screen and screen.pane.session == name:
            self._saw(screen.pane)
            return screen
        # Even after `=`, tmux takes some names for ids or clients.
        for pane in await self.panes():
            if pane.session == name and pane.window_active and pane.active:
                return await self.look(pane.id, history, ansi)
        raise NotFound(f"Session {name!r} not found.")

    async def look_at_many(self, pane_ids: Sequence[str], history: int = 0) -> list[Screen]:
        if not pane_ids:
            return []
        outputs = await self._batch([step for pane in pane_ids for step in screen_commands(pane, history)])
        each = len(outputs) // len(pane_ids)
        screens = (parse_screen(outputs[at : at + each], history) for at in range(0, len(outputs), each))
        return [screen for screen in screens if screen]

    async def foreground(self, pane: Pane) -> Foreground | None:
        def inspect() -> Foreground | None:
            return tty.inspect(pane, self._processes, our_own=pane.pid in self._ancestors)

        return await anyio.to_thread.run_sync(inspect) if self._processes.slow else inspect()

    async def hosts_us(self, pane: Pane) -> bool:
        # Ancestry holds when a client strips our environment; the variables, when it detaches us.
        if pane.pid in self._ancestors:
            return True
        if self._environ.get("TMUX_PANE") != pane.id:
            return False
        (socket,) = await self._batch([["display-message", "-p", "#{socket_path}"]])
        ours = self._environ.get("TMUX", "").rsplit(",", 2)[0]
        return Path(ours).resolve() == Path(socket.removesuffix("\n")).resolve()

    async def paste(self, pane_id: str, data: bytes) -> Screen:
        """A paste, unlike send-keys, is neither swallowed by copy mode nor copied to synchronized panes."""

        def deliver(server: "TmuxServer") -> list[str]:
            buffer = f"tmux-mcp-{secrets.token_hex(8)}"
            raw = ["-S"] if server.version >= (3, 7) else []
            store = self._store(buffer, data)
            paste = script.line(["paste-buffer", "-r", *raw, "-b", buffer, "-t", pane_id])
            commands = [
                store,
                *screen_commands(pane_id, 0),
                # Checked inside tmux: pasting into a dead pane crashes 3.2a and 3.3a.
                ["if-shell", "-F", "-t", pane_id, "#{==:#{pane_dead},0}", paste],
                ["delete-buffer", "-b", buffer],
            ]
            try:
                return server.batch(commands)[1:-2]
            finally:
                if b"\0" in data:
                    self._scratch.path(buffer).unlink(missing_ok=True)

        screen = self._existing(pane_id, await self._call(deliver), 0)
        if screen.pane.dead:
            raise Refused(f"Pane {pane_id} is dead: its process exited. Nothing was typed. Use another pane.")
        if screen.pane.input_off:
            raise Refused(
                f"Pane {pane_id} has its input turned off. Nothing was typed. "
                "Use another pane, or ask the person to run `tmux select-pane -e` there."
            )
        return screen

    async def tap(self, pane_id: str, receive: Callable[[bytes], None]) -> Tap | None:
        tap = PipeTap(self._batch, pane_id, self._scratch.path(f"tap-{secrets.token_hex(4)}"), receive)
        return tap if await tap.open() else None

    async def ask_person(self, text: str, seconds: float) -> Answer | None:
        with anyio.move_on_after(seconds):
            async with self._popup_lock:
                return await ask_in_popup(await self._call(lambda server: server), self._scratch, text)
        return Answer.SILENCE

    async def create_session(self, name: str | None, directory: str | None) -> Pane:
        # Desktop apps start us in /, where nobody wants a shell.
        folder = _folder(directory or ("~" if Path.cwd() == Path("/") else "."))
        # -E: our bare environment must not unset the person's SSH_AUTH_SOCK in the new session.
        options = ["-d", "-E", *_text_option("-s", name), *_text_option("-c", folder), *_PRINT_PANE]
        return await self._create(lambda server: server.cmd("new-session", *options))

    async def create_window(self, beside: Pane, name: str | None, directory: str | None) -> Pane:
        folder = _folder(directory) if directory else beside.cwd
        options = ["-d", *_text_option("-n", name), *_text_option("-c", folder), *_PRINT_PANE]
        session = beside.session_id
        return await self._create(
            lambda server: server.session(session).cmd("new-window", *options, target=f"{session}:")
        )

    async def split(self, pane: Pane, side_by_side: bool, directory: str | None) -> Pane:
        folder = _folder(directory) if directory else pane.cwd
        options = ["-h" if side_by_side else "-v", *_text_option("-c", folder), *_PRINT_PANE]
        return await self._create(lambda server: server.pane(pane.id).cmd("split-window", *options))

    async def select(self, pane: Pane) -> None:
        window = f"{pane.session_id}:{pane.window_id}"
        commands = [["select-pane", "-t", pane.id], ["select-window", "-t", window]]
        await self._call(lambda server: server.batch(commands, check=True))

    async def kill_pane(self, pane: Pane) -> None:
        await self._call(lambda server: server.pane(pane.id).kill())

    async def kill_session(self, session_id: str) -> None:
        await self._call(lambda server: server.session(session_id).kill())

    @cached_property
    def _ancestors(self) -> set[int]:
        return ancestors(self._processes)

    def _existing(self, pane_id: str, outputs: list[str], history: int) -> Screen:
        screen = parse_screen(outputs, history)
        if screen is None or screen.pane.id != pane_id:
            raise NotFound(f"Pane {pane_id} not found.")
        self._saw(screen.pane)
        return screen

    def _saw(self, pane: Pane) -> None:
        self._server().standby.terminal = pane.tty

    def _store(self, buffer: str, data: bytes) -> script.Command:
        """No argument can carry the NUL that C-Space sends, so that goes through a file."""
        if b"\0" not in data:
            return ["set-buffer", "-b", buffer, "--", data]
        path = self._scratch.path(buffer)
        path.write_bytes(data)
        return ["load-buffer", "-b", buffer, script.literal(str(path))]

    async def _create(self, create: Callable[["TmuxServer"], "tmux_cmd"]) -> Pane:
        printed = (await self._call(create)).stdout
        return next(PANE.parse("\n".join(printed) + "\n"))

    async def _batch(self, commands: Sequence[script.Command]) -> list[str]:
        return await self._call(lambda server: server.batch(commands))

    async def _call(self, action: Callable[["TmuxServer"], Result]) -> Result:
        """A cancel waits for the thread, so that a command is never half sent."""
        return await anyio.to_thread.run_sync(lambda: action(self._server()))

    def _server(self) -> "TmuxServer":
        if self._connected is None:
            from tmux_mcp.backends.tmux.server import TmuxServer  # libtmux takes 0.1 s to import

            self._connected = TmuxServer(*self._address, self._environ)
        return self._connected


def _text_option(flag: str, text: str | None) -> list[str]:
    return [flag, script.literal(text)] if text else []


def _folder(directory: str) -> str:
    """Checked here, because tmux would silently start somewhere else."""
    try:
        path = Path(directory).expanduser().absolute()
        if path.is_dir():
            return str(path)
    except (OSError, RuntimeError):
        pass
    raise BadInput(f"start_directory {directory!r} does not exist or is not a folder. Give one that is.")
