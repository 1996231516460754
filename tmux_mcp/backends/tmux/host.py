"""The machine that tmux runs on: this one, or another over ssh."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from tmux_mcp.backends.protocol import Tap
from tmux_mcp.backends.tmux.script import Command
from tmux_mcp.model import Foreground, Pane

READ_SCRIPT = ("source-file", "-")

Batch = Callable[[Sequence[Command]], Awaitable[list[str]]]


@dataclass(frozen=True)
class Address:
    """Which tmux server to reach, and with which binary."""

    socket_path: str | None = None
    socket_name: str | None = None
    binary: str | None = None

    @property
    def options(self) -> list[str]:
        socket = ["-S", self.socket_path] if self.socket_path else ["-L", self.socket_name] if self.socket_name else []
        return ["-u", *socket]


class Transport(Protocol):
    """A way to tmux that needs neither a process nor a thread. A host that has one offers it as `transport`."""

    async def run_async(self, script: bytes, seconds: float) -> tuple[str, str] | None:
        """The script's stdout and stderr, or TimeoutError. None if it was not sent, and `Host.run` must do that."""


class Host(Protocol):
    """The machine that tmux runs on. Its methods that are not async block, so call them in a worker thread."""

    is_local: bool

    @property
    def binary(self) -> str: ...

    def run(self, arguments: Sequence[str], data: bytes, seconds: float, last_words: bytes | None) -> tuple[str, str]:
        """One tmux client's stdout and stderr, or TimeoutError. It may return once stdout ends with `last_words`."""

    def folder(self, directory: str | None) -> str: ...

    def saw(self, pane: Pane) -> None:
        """Released, and no longer called."""

    def close(self) -> None: ...

    async def foreground(self, pane: Pane, *, quick: bool) -> Foreground | None: ...

    async def runs_us(self, pane: Pane, batch: Batch) -> bool: ...

    async def tap(self, batch: Batch, pane_id: str, receive: Callable[[bytes], None]) -> Tap | None: ...
