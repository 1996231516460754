"""Opens a window with a grid of panes, and starts a program in each, on any back end."""

import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import anyio

from tmux_mcp.backends.window_manager import Direction
from tmux_mcp.errors import TmuxMcpError
from tmux_mcp.model import Facts, Pane
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.fleet import launching
from tmux_mcp.terminal.fleet.launching import Launch
from tmux_mcp.terminal.terminal import Terminal

Started = list[tuple[Pane, Facts]]


@dataclass(frozen=True)
class Grid:
    """A window to open, with what to start in each of its panes."""

    title: str | None
    launches: Sequence[Launch]  # row by row
    wanted_columns: int | None = None

    @property
    def columns(self) -> int:
        return self.wanted_columns or math.ceil(math.sqrt(len(self.launches)))

    @property
    def rows(self) -> int:
        return math.ceil(len(self.launches) / self.columns)


async def launch_grids(term: Terminal, beside: Pane | None, grids: Sequence[Grid]) -> Started:
    """A new window for each, in the session of `beside` or else a new one. All or none, until the programs start."""
    pairs: list[tuple[Pane, Launch]] = []
    async with _closed_on_failure(term) as made:
        for grid in grids:
            pairs += zip(await _open(term, made, beside or next(iter(made), None), grid), grid.launches, strict=True)
        await launching.check_installed(term, pairs)
    return await _start(term, pairs)


async def launch_split(term: Terminal, beside: Pane, direction: Direction, launch: Launch) -> Started:
    async with _closed_on_failure(term) as made:
        made.append(await term.windows.split(beside, direction, launch.directory))
        await launching.check_installed(term, [(made[0], launch)])
    return await _start(term, [(made[0], launch)])


@asynccontextmanager
async def _closed_on_failure(term: Terminal) -> AsyncIterator[list[Pane]]:
    made: list[Pane] = []
    try:
        yield made
    except BaseException:
        with anyio.CancelScope(shield=True):
            for pane in reversed(made):
                with suppress(TmuxMcpError):
                    await term.backend.kill_pane(pane)
        raise


async def _open(term: Terminal, made: list[Pane], beside: Pane | None, grid: Grid) -> list[Pane]:
    backend, windows = term.backend, term.windows
    checked = {each: await backend.folder(each) for each in {launch.directory for launch in grid.launches}}
    folders = [checked[each.directory] for each in grid.launches]
    rows = [folders[at : at + grid.columns] for at in range(0, len(folders), grid.columns)]

    async def divide(first: Pane, direction: Direction, others: list[str]) -> list[Pane]:
        panes = [first]
        for to_come, folder in zip(range(len(others), 0, -1), others, strict=True):
            panes.append(await windows.split(panes[-1], direction, folder, to_come / (to_come + 1)))
            made.append(panes[-1])
        return panes

    first = await (
        backend.create_window(beside, None, folders[0]) if beside else backend.create_session(None, folders[0])
    )
    made.append(first)
    if grid.title:
        await windows.rename(first, "window", grid.title)
    if folders[1:]:
        await windows.make_room(first, *launching.room_for(grid.columns, grid.rows))
    starts = await divide(first, "down", [row[0] for row in rows[1:]])
    panes = [pane for start, row in zip(starts, rows, strict=True) for pane in await divide(start, "right", row[1:])]
    for pane, each in zip(panes, grid.launches, strict=True):
        if each.title:
            await windows.rename(pane, "pane", each.title)
    return panes


async def _start(term: Terminal, pairs: Sequence[tuple[Pane, Launch]]) -> Started:
    return list(zip((pane for pane, _ in pairs), await launching.start(term, pairs, timing.LAUNCH_READY), strict=True))
