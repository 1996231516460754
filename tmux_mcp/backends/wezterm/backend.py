"""The back-end protocol, on WezTerm. Its windows are our sessions, and its tabs our windows."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import anyio

from tmux_mcp.backends.folders import start_folder
from tmux_mcp.backends.lookups import dead_pane
from tmux_mcp.backends.polled import PolledBackend, screen_of
from tmux_mcp.backends.wezterm.cli import Cli
from tmux_mcp.backends.wezterm.focus import Focus
from tmux_mcp.backends.wezterm.listing import read_listing
from tmux_mcp.backends.wezterm.owners import Owners
from tmux_mcp.backends.wezterm.window_manager import WeztermWindowManager
from tmux_mcp.errors import BadInput, NotFound
from tmux_mcp.model import ANCHOR_ROWS, Pane, Screen, Session

_ALL_SCROLLBACK = 1_000_000_000  # WezTerm stops at the oldest row
_READS_PER_LOOK = 2


class WeztermBackend(PolledBackend):
    """Reads, types into and creates WezTerm's panes."""

    def __init__(self, environ: Mapping[str, str], binary: str | None = None) -> None:
        super().__init__()
        self._host_pane = environ.get("WEZTERM_PANE")
        self._cli = Cli(environ, binary)
        self._focus, self._owners = Focus(self._cli), Owners()
        self.desk = WeztermWindowManager(self, self._cli, self._focus)

    async def sessions(self) -> list[Session]:
        last_panes = {pane.session_id: pane for pane in (await self._focus.survey()).panes}
        return [
            Session(window, pane.session, pane.window + 1, created=0, attached=pane.session == self._focus.workspace)
            for window, pane in last_panes.items()
        ]

    async def panes(self) -> list[Pane]:
        return await self._owners.fill_in(self._focus.marked(await self._focus.survey()))

    async def pane(self, pane_id: str) -> Pane:
        return (await self._owners.fill_in([await self._listed(pane_id)]))[0]

    async def look(self, pane_id: str, history: int = 0, ansi: bool = False) -> Screen:
        # The cursor and the text come from different calls, and belong together if the cursor stood still.
        pane = await self._listed(pane_id)
        for _ in range(_READS_PER_LOOK):
            # All of it, as nothing else tells how much scrollback there is.
            rows = (await self._text(pane, _ALL_SCROLLBACK)).split("\n")[:-1]
            before, pane = pane, await self._listed(pane_id)
            if _geometry(pane) == _geometry(before):
                break
        (pane,) = await self._owners.fill_in([pane])
        screen = screen_of(pane, rows + [""] * (pane.height - len(rows)), history)
        if not ansi:
            return screen
        styled = (await self._text(pane, screen.history, "--escapes")).split("\r\n")
        return replace(screen, lines=[row.rstrip(" ") for row in styled[: len(screen.lines)]])

    async def hosts_us(self, pane: Pane) -> bool:
        return self.machine.runs_us(pane) or pane.id == f"%{self._host_pane}"

    async def paste(self, pane_id: str, data: bytes) -> Screen:
        try:
            data.decode()
        except UnicodeDecodeError:
            raise BadInput("WezTerm takes only UTF-8 input. Nothing was typed. Leave out the other bytes.") from None
        before = await self.look(pane_id, ANCHOR_ROWS)
        if before.pane.dead:
            raise dead_pane(pane_id)
        await self._cli.on_pane("send-text", pane_id, "--no-paste", stdin=data)
        return before

    async def create_session(self, name: str | None, directory: str | None) -> Pane:
        """A new window, in the workspace of that name, or else in the one that the person sees."""
        folder = start_folder(directory)
        async with self._focus.kept():
            workspace = name or self._focus.workspace
            flags = [f"--workspace={workspace}"] if workspace else []
            number = await self._cli.run("spawn", "--new-window", "--cwd", folder, *flags)
        return await self.pane(f"%{number.strip()}")

    async def create_window(self, beside: Pane, name: str | None, directory: str | None) -> Pane:
        folder = start_folder(directory) if directory else beside.cwd
        flags = ["--cwd", folder] if folder and Path(folder).is_dir() else []
        async with self._focus.kept(beside) as listing:
            # Given only a pane that has just closed, WezTerm would open a new window.
            window = listing.pane(beside.id).session_id[1:]
            number = await self._cli.on_pane("spawn", beside.id, "--window-id", window, *flags)
            pane_id = f"%{number.strip()}"
            if name:
                await self._cli.on_pane("set-tab-title", pane_id, "--", name)
        return await self.pane(pane_id)

    async def select(self, pane: Pane) -> None:
        await self._focus.choose(pane)

    async def kill_pane(self, pane: Pane) -> None:
        await self._cli.on_pane("kill-pane", pane.id)

    async def kill_window(self, pane: Pane) -> None:
        await self._kill(f"Tab {pane.window_id}", lambda each: each.window_id == pane.window_id)

    async def kill_session(self, session_id: str) -> None:
        await self._kill(f"Window {session_id}", lambda each: each.session_id == session_id)

    async def _kill(self, what: str, is_in_it: Callable[[Pane], bool]) -> None:
        doomed = list(filter(is_in_it, (await read_listing(self._cli)).panes))
        if not doomed:
            raise NotFound(f"{what} not found.")
        with anyio.CancelScope(shield=True):
            for pane in doomed:
                with suppress(NotFound):
                    await self.kill_pane(pane)

    async def _listed(self, pane_id: str) -> Pane:
        listing = await read_listing(self._cli)
        return replace(listing, panes=self._focus.marked(listing)).pane(pane_id)

    async def _text(self, pane: Pane, scrollback: int, *flags: str) -> str:
        # The default end is past the screen, which makes WezTerm slide the whole range up.
        rows = f"--start-line={-scrollback}", f"--end-line={pane.height - 1}"
        return await self._cli.on_pane("get-text", pane.id, *rows, *flags)


def _geometry(pane: Pane) -> tuple[int, ...]:
    return pane.width, pane.height, pane.cursor_x, pane.cursor_y
