"""The window manager, on WezTerm."""

from typing import Literal, Protocol

from tmux_mcp.backends.folders import start_folder
from tmux_mcp.backends.wezterm.cli import Cli, no_room, number_of
from tmux_mcp.backends.wezterm.focus import Focus
from tmux_mcp.backends.wezterm.listing import read_listing
from tmux_mcp.backends.window_manager import Direction, Surface, WindowManager
from tmux_mcp.errors import BadInput, Refused
from tmux_mcp.model import Pane

_SIDES = {"left": "--left", "right": "--right", "up": "--top", "down": "--bottom"}
_NARROWEST_TO_SPLIT = 4


class _Panes(Protocol):
    """The back end's way to list and find panes."""

    async def panes(self) -> list[Pane]: ...

    async def pane(self, pane_id: str) -> Pane: ...


class WeztermWindowManager(WindowManager):
    """Arranges WezTerm's panes, tabs and windows."""

    name = "WezTerm"

    def __init__(self, backend: _Panes, cli: Cli, focus: Focus) -> None:
        self._backend, self._cli, self._focus = backend, cli, focus

    async def surfaces(self) -> list[Surface]:
        return [Surface(pane, split=int(pane.id[1:])) for pane in await self._backend.panes()]

    async def recent_sessions(self) -> list[str]:
        return [pane.session_id for pane in self._focus.recent(await self._focus.survey())]

    async def show_session(self, pane: Pane) -> None:
        """Makes it the most recent. Whether a window is on top is up to the desktop."""
        listing = await self._focus.survey()
        pane = listing.pane(pane.id)
        if self._focus.workspace not in (None, pane.session):
            raise Refused(
                f"Pane {pane.id} is in the WezTerm workspace {pane.session!r}, and WezTerm's command line cannot "
                "switch workspaces. Ask the person to switch to it. It can be read and typed to as it is."
            )
        await self._focus.choose(next(p for p in self._focus.recent(listing) if p.session_id == pane.session_id))

    async def rename(self, pane: Pane, what: Literal["session", "window", "pane"], name: str) -> None:
        if what == "pane":
            raise BadInput("WezTerm cannot rename a pane: only the program in it sets its title. Rename its tab.")
        if what == "window":
            await self._cli.on_pane("set-tab-title", pane.id, "--", name)
            return
        listing = await read_listing(self._cli)
        if name != listing.pane(pane.id).session and any(each.session == name for each in listing.panes):
            raise BadInput(f"WezTerm has a workspace {name!r} already, and would merge the two. Give another name.")
        await self._cli.on_pane("rename-workspace", pane.id, "--", name)

    async def split(self, pane: Pane, direction: Direction, directory: str | None, share: float = 0.5) -> Pane:
        flags = [_SIDES[direction], "--percent", str(min(max(round(share * 100), 1), 99))]
        flags += ["--cwd", start_folder(directory)] if directory else []
        async with self._focus.kept(pane):
            number = await self._cli.on_pane("split-pane", pane.id, *flags)
        return await self._backend.pane(f"%{number.strip()}")

    async def nudge(self, pane: Pane, direction: Direction, amount: int) -> None:
        if amount < 0:
            raise BadInput("The amount cannot be negative. Give the opposite direction.")
        async with self._focus.kept(pane) as listing:
            if listing.pane(pane.id).window_id in listing.zoomed_tabs:
                raise Refused(
                    f"The tab of pane {pane.id} is zoomed, so it has no borders. Ask the person to unzoom it."
                )
            await self._cli.on_pane("activate-pane", pane.id)  # WezTerm resizes the tab's active pane
            await self._cli.on_pane("adjust-pane-size", pane.id, "--amount", str(amount), direction.title())

    async def join(self, pane: Pane, beside: Pane) -> None:
        # WezTerm takes the pane out of its tab first, and loses it if the split then fails.
        if pane.id == beside.id:
            raise BadInput(f"Pane {pane.id} cannot be joined to itself. Name another pane.")
        async with self._focus.kept(beside) as listing:
            if listing.pane(beside.id).width < _NARROWEST_TO_SPLIT:
                raise no_room()
            await self._cli.on_pane("split-pane", beside.id, "--right", "--move-pane-id", number_of(pane.id))

    async def break_out(self, pane: Pane) -> None:
        async with self._focus.kept(pane) as listing:
            pane = listing.pane(pane.id)
            if len(listing.tab(pane.window_id)) > 1:  # otherwise its tab would only lose its id and title
                await self._cli.on_pane("move-pane-to-new-tab", pane.id, "--window-id", pane.session_id[1:])
