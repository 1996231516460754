"""Follows what one pane prints, and turns it into events."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import anyio

from tmux_mcp.backends.protocol import Backend, Tap
from tmux_mcp.errors import TmuxMcpError
from tmux_mcp.terminal.pane.events import Event, Gap, event_of
from tmux_mcp.terminal.shell.markers import MarkerReader


class PaneStream:
    """The one reader of a pane's output, and the one parser of its marks."""

    def __init__(self, backend: Backend, pane_id: str, emit: Callable[[Event], None]) -> None:
        self.chunks = 0  # grows whenever the screen may have changed
        self.last_output = 0.0
        self.failures: list[str] = []  # one for each time that the way to the pane broke
        self._backend, self._pane_id, self._emit = backend, pane_id, emit
        self._tap: Tap | None = None
        self._lock = anyio.Lock(fast_acquire=True)
        self._marks = MarkerReader()
        self._held: list[bytes] | None = None

    @property
    def is_open(self) -> bool:
        return self._tap is not None

    async def open(self) -> None:
        """Does nothing if it is open, or if the pane's output cannot be had."""
        async with self._lock:
            if self._tap is None:
                with anyio.CancelScope(shield=True):
                    self._tap = await self._backend.tap(self._pane_id, self._receive)
                self.chunks += 1

    async def close(self) -> None:
        async with self._lock:
            if tap := self._tap:
                self._lose_tap()
                with suppress(TmuxMcpError):
                    await tap.close()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Output that arrives meanwhile is passed on afterwards."""
        held: list[bytes] = []
        self._held = held
        try:
            yield
        finally:
            self._held = None
            for data in held:
                self._receive(data)

    def _receive(self, data: bytes) -> None:
        if self._held is not None:
            self._held.append(data)
            return
        self.chunks += 1
        self.last_output = time.monotonic()
        for piece in filter(None, self._marks.feed(data)):
            self._emit(event_of(piece))
        if not data:
            self._lose_tap()

    def _lose_tap(self) -> None:
        failure = self._tap.failure if self._tap else None
        self.failures += [failure] if failure else []
        self._tap = None
        self._emit(Gap("output_while_the_link_was_down" if failure else "output_after_the_pipe_was_taken"))
