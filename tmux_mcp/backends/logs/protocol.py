"""What the layers above need from a pane's log. `writer.sh` describes its files."""

import secrets
from collections.abc import Container, Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from tmux_mcp.model import Pane

if TYPE_CHECKING:
    from tmux_mcp.backends.logs.notes import NoteFiles

FOLDER_PREFIX, JOB_PREFIX = "pane-", "job."


class Piece(NamedTuple):
    """Some of a pane's output, and where it lies in all that the log has taken."""

    offset: int
    data: bytes


class LogEnd(StrEnum):
    """Why a log ended. The writer leaves a file of that name, except for the first."""

    LET_GO = "let go"  # its pipe was taken, or nobody wanted it
    BROKEN = "broken"  # it could not be written
    CLOSED = "closed"  # with its pane

    @classmethod
    def among(cls, names: Container[str]) -> "LogEnd":
        return next((each for each in cls if each in names), cls.LET_GO)


class Closing(Exception):
    """A log is ending just now, so its pane's pipe will be free in a moment."""


class LogReader(Protocol):
    """One server's place in a log. While it is open, the log goes on."""

    folder: str
    position: int
    ending: LogEnd  # once it has been read to its end

    @property
    def local_folder(self) -> Path | None:
        """Where a shell on this machine can be handed a file. None for a log on another."""

    def is_written(self) -> bool:
        """False once nothing more will be added."""

    async def read(self) -> Piece | None:
        """Waits for more, and skips what has been dropped. None at the end; BackendFailure if the link broke."""

    def keep_for(self, nonce: str) -> bool:
        """Has the log outlast every server until that job ends. False if there is no room to note that."""

    async def close(self) -> None: ...


class LogFiles(Protocol):
    """The logs on the machine that the panes run on."""

    async def create(self, homes: Iterable[Path], keep: int) -> LogReader | None:
        """A new log with no writer yet, in the first of this machine's folders that takes one."""

    async def begins(self, new: LogReader, seconds: float) -> bool:
        """Whether a writer has taken up a new log."""

    async def discard(self, new: LogReader) -> None: ...

    async def join(self, folder: str) -> LogReader | None:
        """At its present end. None if nothing writes it; may raise Closing."""

    async def reopen(self, folder: str, offset: int, *, follow: bool) -> LogReader | None:
        """None if it is gone. Without `follow`, reading ends with what is there."""

    async def release(self, folder: str, nonce: str) -> None:
        """Undoes `keep_for`, and removes a log that has ended and is kept for nothing else."""

    async def print_in(self, pane: Pane, text: str) -> None:
        """Adds to the pane's output, behind all that its programs have printed."""

    def note_files(self) -> "NoteFiles":
        """Those of the shells with `shell-init` on the same machine."""

    def close(self) -> None: ...


class Attached(NamedTuple):
    """A pane's log, as a server has found or begun it."""

    reader: LogReader
    server: int  # the pid of the pane's terminal
    was_joined: bool


class PaneLogs(Protocol):
    """A terminal that can log its panes, as a back end's `logs`."""

    @property
    def files(self) -> LogFiles | None: ...

    async def attach(self, pane_id: str, homes: Iterable[Path], keep: int) -> Attached | None:
        """Begins the pane's log if need be. None if there can be none."""


def logs_of(backend: object) -> PaneLogs | None:
    return getattr(backend, "logs", None)


def new_folder_name() -> str:
    return FOLDER_PREFIX + secrets.token_hex(4)


def writer_script() -> str:
    return Path(__file__).with_name("writer.sh").read_text(encoding="utf-8")


def offsets_among(names: Iterable[str]) -> list[int]:
    return sorted(int(name) for name in names if name.isascii() and name.isdigit())


def file_at(offsets: Sequence[int], position: int) -> int:
    """The file that holds a position, or else the oldest, as that part has been dropped."""
    return max((each for each in offsets if each <= position), default=offsets[0])
