"""The protocol for what only a multiplexer has: layouts, settings, buffers and a status display."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from tmux_mcp.model import Pane

Setting = Literal["options", "environment", "hooks"]
Scope = Literal["server", "global", "session", "window", "pane"]


@dataclass(frozen=True)
class Place:
    """Where a pane lies in its window, and what it was launched as."""

    pane_id: str
    window_id: str
    left: int
    top: int
    window_width: int
    window_height: int
    window_layout: str
    zoomed: bool
    launch_command: str
    start_command: str  # as tmux quotes it
    start_directory: str  # empty before tmux 3.3
    title_is_ours: bool
    named_by_program: bool


@dataclass(frozen=True)
class Buffer:
    """The name and size of a paste buffer."""

    name: str
    size: int


@dataclass(frozen=True)
class PanePlan:
    """A pane to create when a session is built."""

    directory: str | None = None
    title: str | None = None
    launch_command: str | None = None
    active: bool = False
    title_is_ours: bool = True  # otherwise a program may replace it


@dataclass(frozen=True)
class WindowPlan:
    """A window to create when a session is built, with its panes."""

    panes: Sequence[PanePlan]
    width: int
    height: int
    layout: str = "tiled"
    name: str | None = None
    index: int | None = None
    active: bool = False
    zoomed: bool = False


class Layout(Protocol):
    """Arranges a multiplexer's windows, and reaches its options, buffers and status display."""

    async def places(self, session_id: str) -> list[Place]: ...

    async def build_session(self, name: str, windows: Sequence[WindowPlan]) -> list[list[Pane]]:
        """All of it or nothing. Returns the panes of each window, in order."""

    async def pictures(self, pane_ids: Sequence[str]) -> list[str]:
        """Each pane's rows, with colours and trailing spaces."""

    async def kill_window(self, pane: Pane) -> None: ...

    async def rename(self, pane: Pane, what: Literal["session", "window", "pane"], name: str) -> None: ...

    async def resize(self, pane: Pane, width: int | None, height: int | None, *, whole_window: bool) -> None: ...

    async def zoom(self, pane: Pane, zoomed: bool) -> None: ...

    async def apply_layout(self, pane: Pane, layout: str) -> None: ...

    async def swap(self, pane: Pane, other: Pane) -> None: ...

    async def join(self, pane: Pane, beside: Pane, side_by_side: bool) -> None: ...

    async def break_out(self, pane: Pane) -> None: ...

    async def move_window(self, pane: Pane, session_id: str, index: int | None) -> None: ...

    async def respawn(self, pane: Pane, directory: str | None) -> None: ...

    async def clear_history(self, pane: Pane) -> None: ...

    async def show(self, kind: Setting, scope: Scope, pane: Pane | None, name: str | None) -> str: ...

    async def set_option(self, scope: Scope, pane: Pane | None, name: str, value: str | None) -> None: ...

    async def set_environment(self, pane: Pane | None, name: str, value: str | None) -> None: ...

    async def buffers(self) -> list[Buffer]: ...

    async def read_buffer(self, name: str) -> str: ...

    async def write_buffer(self, name: str, text: str | None) -> None: ...

    async def notify(self, message: str, seconds: float) -> int:
        """Returns the number of attached clients that were shown it."""

    async def set_status(self, pane: Pane, text: str | None) -> None: ...
