"""Defines the window manager: what WezTerm's and cmux's tools need from a terminal, beyond the back-end protocol."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

from tmux_mcp.errors import BadInput
from tmux_mcp.model import Pane

Direction = Literal["left", "right", "up", "down"]
Level = Literal["info", "progress", "success", "warning", "error"]
Operation = Callable[..., Any]  # a method of WindowManager


@dataclass(frozen=True)
class Surface:
    """A pane, as cmux sees one: a tab in a split. Elsewhere each split has one tab, of the same number."""

    pane: Pane
    split: int
    shown: bool = True  # the selected tab of its split
    kind: str = "terminal"
    url: str | None = None
    uuids: Mapping[str, str] = field(default_factory=dict)  # by surface, pane, workspace and window


@dataclass(frozen=True)
class Notification:
    """A message for the person, with the pane and window that it is about."""

    title: str
    subtitle: str
    body: str
    pane_id: str | None = None
    window_id: str | None = None
    created_at: str | None = None
    session: str | None = None  # for the policy, once its pane has gone


class Sidebar(Protocol):
    """One window's status, progress and log. What it reads is text, in the form that cmux gives."""

    async def set_status(self, key: str, value: str, icon: str | None, color: str | None) -> None: ...

    async def clear_status(self, key: str) -> None: ...

    async def set_progress(self, progress: float, label: str | None) -> None: ...

    async def clear_progress(self) -> None: ...

    async def log(self, message: str, level: Level, source: str | None) -> None: ...

    async def statuses(self) -> str: ...

    async def state(self) -> str: ...


class WindowManager(ABC):
    """Arranges a terminal's panes, windows and sessions.

    Pass any pane to name its window or session. Methods leave the focus alone unless they say otherwise.
    """

    name: ClassVar[str]
    has_tabs: ClassVar[bool] = False

    @classmethod
    def can(cls, operation: Operation) -> bool:
        return getattr(cls, operation.__name__) is not operation

    @abstractmethod
    async def surfaces(self) -> list[Surface]:
        """In the order in which the person sees sessions, windows and panes."""

    @abstractmethod
    async def recent_sessions(self) -> list[str]:
        """Their ids, the most recently used first."""

    @abstractmethod
    async def show_session(self, pane: Pane) -> None:
        """Brings the pane's session before the person."""

    @abstractmethod
    async def rename(self, pane: Pane, what: Literal["session", "window", "pane"], name: str) -> None: ...

    @abstractmethod
    async def split(self, pane: Pane, direction: Direction, directory: str | None, share: float = 0.5) -> Pane:
        """The new pane takes that share of the old one's room."""

    @abstractmethod
    async def nudge(self, pane: Pane, direction: Direction, amount: int) -> None:
        """Moves the pane's border."""

    @abstractmethod
    async def join(self, pane: Pane, beside: Pane) -> None:
        """As a tab of the other's split, where there are tabs."""

    @abstractmethod
    async def break_out(self, pane: Pane) -> None: ...

    async def add_tab(self, beside: Pane) -> Pane:
        return await self.split(beside, "right", None)

    async def make_room(self, pane: Pane, width: int, height: int) -> None:  # noqa: B027 (most cannot, and need not)
        """Grows a window that nobody is looking at to this many cells."""

    async def start(self, directory: str | None) -> bool:
        """False if the terminal was already running."""
        raise self._cannot("be started from here")

    async def swap(self, pane: Pane, other: Pane) -> None:
        raise self._cannot("swap panes")

    async def move_window(self, pane: Pane, into: Pane) -> None:
        raise self._cannot("move a workspace to another window")

    async def order_window(self, pane: Pane, position: int) -> None:
        """So that it ends up at this position, from 0, among the windows of its session."""
        raise self._cannot("reorder workspaces")

    async def order_pane(self, pane: Pane, position: int) -> None:
        """Likewise, among the tabs of its split, or else the panes of its window."""
        raise self._cannot("reorder surfaces")

    async def move_to_edge(self, pane: Pane, direction: Direction) -> None:
        """Into a split of its own, on that side."""
        raise self._cannot("move a surface into a split of its own")

    async def respawn(self, pane: Pane) -> None:
        """Ends the pane's programs, and starts a shell."""
        raise self._cannot("restart a pane")

    def sidebar(self, pane: Pane) -> Sidebar:
        raise self._cannot("show a status")

    async def notify(self, notification: Notification) -> None:
        raise self._cannot("show notifications")

    async def notifications(self) -> list[Notification]:
        raise self._cannot("keep notifications")

    async def clear_notifications(self) -> None:
        raise self._cannot("keep notifications")

    async def open_browser(self, beside: Pane, url: str | None, direction: Direction | None) -> Pane:
        """With no direction, as a tab."""
        raise self._cannot("show a browser")

    async def browse(self, pane: Pane, method: str, params: Mapping[str, Any]) -> dict[str, Any]:
        """One of cmux's `browser.*` methods, without that prefix."""
        raise self._cannot("show a browser")

    async def photograph(self, path: Path) -> None:
        """Writes a PNG of the screen."""
        raise self._cannot("take a picture of the screen")

    def _cannot(self, action: str) -> BadInput:
        return BadInput(f"{self.name} cannot {action}, so nothing was done. That needs --terminal cmux.")
