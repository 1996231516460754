"""The shared part of the back ends whose terminal offers no stream of a pane's output, and no batches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from tmux_mcp.backends.folders import start_folder
from tmux_mcp.backends.layout import Layout
from tmux_mcp.backends.lookups import active_pane
from tmux_mcp.backends.protocol import ALL_HISTORY, Tap
from tmux_mcp.backends.tty import Machine, last_used
from tmux_mcp.errors import BackendFailure, NotFound, TmuxMcpError
from tmux_mcp.model import ANCHOR_ROWS, Answer, Foreground, Pane, Screen

_ONLY_TMUX = "Only tmux has layouts, options and buffers. Use a tmux pane for that."


class PolledBackend(ABC):
    """A base for back ends that can see a pane only by reading its screen again and again.

    Ids are tmux's: a pane is %N, a window @N and a session $N.
    """

    def __init__(self) -> None:
        self.machine = Machine()

    @abstractmethod
    async def panes(self) -> list[Pane]: ...

    @abstractmethod
    async def look(self, pane_id: str, history: int = 0, ansi: bool = False) -> Screen: ...

    @abstractmethod
    async def paste(self, pane_id: str, data: bytes) -> Screen: ...

    @property
    def layout(self) -> Layout:
        raise BackendFailure(_ONLY_TMUX)

    async def close(self) -> None:  # noqa: B027 (only some keep anything open)
        pass

    async def split(self, pane: Pane, side_by_side: bool, directory: str | None) -> Pane:
        raise BackendFailure(_ONLY_TMUX)

    async def pane_sizes(self) -> Sequence[Pane]:
        return await self.panes()

    async def look_at_session(self, name: str, history: int = 0, ansi: bool = False) -> Screen:
        return await self.look(active_pane(await self.panes(), name).id, history, ansi)

    async def look_at_many(self, pane_ids: Sequence[str], history: int = 0) -> list[Screen]:
        screens = []
        for pane_id in pane_ids:
            with suppress(NotFound):
                screens.append(await self._look_among_many(pane_id, history))
        return screens

    async def _look_among_many(self, pane_id: str, history: int) -> Screen:
        return await self.look(pane_id, history)

    async def whole_texts(self, pane_ids: Sequence[str]) -> dict[str, str]:
        return {each.pane.id: "\n".join(each.lines) for each in await self.look_at_many(pane_ids, ALL_HISTORY)}

    async def paste_many(self, inputs: Mapping[str, bytes]) -> dict[str, Screen | TmuxMcpError]:
        results: dict[str, Screen | TmuxMcpError] = {}
        for pane_id, data in inputs.items():
            try:
                results[pane_id] = await self.paste(pane_id, data)
            except TmuxMcpError as error:
                results[pane_id] = error
        return results

    async def foreground(self, pane: Pane, *, quick: bool = False) -> Foreground | None:
        return await self.machine.foreground(pane, quick=quick) if pane.pid else None

    def last_activity(self, pane: Pane) -> int | None:
        return last_used(pane)

    async def folder(self, directory: str | None) -> str:
        return start_folder(directory)

    async def tap(self, pane_id: str, receive: Callable[[bytes], None]) -> Tap | None:
        return None

    async def ask_person(self, text: str, seconds: float) -> Answer | None:
        return None


def screen_of(pane: Pane, all_rows: Sequence[str], history: int) -> Screen:
    """From the scrollback and then exactly `pane.height` visible rows, with wrapped rows not joined."""
    rows = [row.rstrip(" ") for row in all_rows]
    kept = len(rows) - pane.height
    included = kept if history == ALL_HISTORY else min(history, kept)

    def lines(scrollback: int) -> list[str]:
        text = "\n".join(rows[kept - scrollback :]).rstrip("\n")
        return text.split("\n") if text else []

    return Screen(
        replace(pane, history_size=kept), rows[kept:], lines(included), included, lines(min(ANCHOR_ROWS, kept))
    )
