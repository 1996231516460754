"""The protocols that say what the layers above need from a terminal program."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, Self

from tmux_mcp.backends.layout import Layout
from tmux_mcp.errors import TmuxMcpError
from tmux_mcp.model import Answer, Foreground, Pane, PaneSize, Screen, Session

if TYPE_CHECKING:
    from tmux_mcp.backends.window_manager import WindowManager

ALL_HISTORY = -1


class KeysAndText(bytes):
    """Input whose parts are keys and text in turn. A back end that can pastes the text as a terminal would."""

    parts: tuple[bytes, ...]

    def __new__(cls, *parts: bytes) -> Self:
        whole = super().__new__(cls, b"".join(parts))
        whole.parts = parts
        return whole

    @classmethod
    def of(cls, strokes: Sequence[bytes]) -> bytes:
        """Joins strokes, of which some may be of this class."""
        if not any(isinstance(stroke, cls) for stroke in strokes):
            return b"".join(strokes)
        each = (stroke.parts if isinstance(stroke, cls) else (stroke,) for stroke in strokes)
        return cls(*(part for parts in each for part in (*parts, *[b""] * (len(parts) % 2))))


class Tap(Protocol):
    """A live copy of everything that a pane prints."""

    @property
    def failure(self) -> str | None:
        """Why it ended, if the way to the terminal broke."""

    async def close(self) -> None: ...


class Backend(Protocol):
    """A terminal program whose panes can be listed, read, typed into, created and closed.

    Methods raise NotFound for a pane that is gone, and BackendFailure for anything else.
    """

    @property
    def layout(self) -> Layout: ...

    @property
    def desk(self) -> "WindowManager": ...

    async def close(self) -> None:
        """Ends whatever we keep open. The terminal goes on."""

    async def sessions(self) -> list[Session]: ...

    async def panes(self) -> list[Pane]: ...

    async def pane_sizes(self) -> Sequence[Pane | PaneSize]:
        """As `panes`, but cheaper where it can be."""

    async def look(self, pane_id: str, history: int = 0, ansi: bool = False) -> Screen: ...

    async def look_at_session(self, name: str, history: int = 0, ansi: bool = False) -> Screen:
        """The active pane of the session with exactly this name."""

    async def look_at_many(self, pane_ids: Sequence[str], history: int = 0) -> list[Screen]:
        """Panes that are gone are left out, and an anchor may be just the lines."""

    async def whole_texts(self, pane_ids: Sequence[str]) -> dict[str, str]:
        """Scrollback and screen. A pane that is gone is empty, or left out."""

    async def foreground(self, pane: Pane, *, quick: bool = False) -> Foreground | None:
        """None where the pane's processes cannot be seen. A quick look has only the terminal's modes."""

    async def hosts_us(self, pane: Pane) -> bool:
        """By ancestry, in case a client stripped our environment; and by that, in case it detached us."""

    def last_activity(self, pane: Pane) -> int | None:
        """When the pane last printed or read a key, in seconds since the epoch. None if that is not known."""

    async def paste(self, pane_id: str, data: bytes) -> Screen:
        """Deliver exact bytes, or raise Refused. Returns the screen as it was just before."""

    async def paste_many(self, inputs: Mapping[str, bytes]) -> dict[str, Screen | TmuxMcpError]:
        """As `paste`, in one step, with a result or a failure for each pane."""

    async def tap(self, pane_id: str, receive: Callable[[bytes], None]) -> Tap | None:
        """Stream the pane's output to `receive`, ending with b"". None if it cannot be had."""

    async def ask_person(self, text: str, seconds: float) -> Answer | None:
        """Where the agent cannot answer for them. None if nobody is there to ask."""

    async def folder(self, directory: str | None) -> str:
        """Its full path on the terminal's machine, or BadInput. None means where a new session would start."""

    async def create_session(self, name: str | None, directory: str | None) -> Pane: ...

    async def create_window(self, beside: Pane, name: str | None, directory: str | None) -> Pane: ...

    async def split(self, pane: Pane, side_by_side: bool, directory: str | None) -> Pane:
        """The new pane becomes active."""

    async def select(self, pane: Pane) -> None: ...

    async def kill_pane(self, pane: Pane) -> None:
        """The last pane takes its window with it."""

    async def kill_window(self, pane: Pane) -> None: ...

    async def kill_session(self, session_id: str) -> None: ...
