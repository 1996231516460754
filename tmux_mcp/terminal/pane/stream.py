"""Follows one pane's log, and turns it into events."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio

from tmux_mcp.backends.logs.protocol import LogEnd, LogFiles, LogReader, PaneLogs, Piece
from tmux_mcp.errors import BackendFailure, TmuxMcpError
from tmux_mcp.model import Pane
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.pane.events import Event, Gap, Loss, event_of
from tmux_mcp.terminal.pane.wakeup import Wakeup
from tmux_mcp.terminal.shell.markers import Kind, Marker, MarkerReader, sync_mark

logger = logging.getLogger(__name__)


class _Parser:
    """Turns the pieces of a log, from some position on, into events."""

    def __init__(self, position: int) -> None:
        self.position = position
        self._marks = MarkerReader()

    def feed(self, piece: Piece) -> Iterator[Event | Marker]:
        """A sync mark is no event, and is passed on as it is."""
        if piece.offset > self.position:
            self._marks = MarkerReader()
            yield Gap(Loss.OUTRAN_THE_LOG)
        self.position = piece.offset + len(piece.data)
        for part in filter(None, self._marks.feed(piece.data)):
            yield part if isinstance(part, Marker) and part.kind is Kind.SYNC else event_of(part)


class PaneStream:
    """The one reader of a pane's output, and the one parser of its marks."""

    def __init__(self, logs: PaneLogs | None, pane_id: str, emit: Callable[[Event], None]) -> None:
        self.chunks = 0  # grows whenever the screen may have changed
        self.last_output = 0.0
        self.failures: list[str] = []  # one for each time that the way to the pane broke
        self.server = 0  # the pid of the tmux whose pane it follows
        self.was_joined = False  # another server had begun the log, or a shell with `shell-init`
        self._logs, self._pane_id, self._emit = logs, pane_id, emit
        self._reader: LogReader | None = None
        self._dropped: str | None = None  # the log to take up again, once a broken link is back
        self._parser = _Parser(0)
        self._pump: asyncio.Task[None] | None = None
        self._lock = anyio.Lock(fast_acquire=True)
        self._pauses = 0
        self._awaited_syncs: set[str] = set()
        self._moved = Wakeup()

    @property
    def is_open(self) -> bool:
        return self._reader is not None

    @property
    def is_interrupted(self) -> bool:
        return self._dropped is not None

    @property
    def log(self) -> LogReader | None:
        return self._reader

    @property
    def position(self) -> int:
        return self._parser.position

    async def open(self, homes: Iterable[Path], keep: int) -> bool:
        """Returns whether it had to try. It stays closed if the pane's output cannot be had."""
        if self._reader and self._reader.is_written():
            return False
        await self.resume()
        async with self._lock:
            if self._reader and self._reader.is_written():
                return True
            with anyio.CancelScope(shield=True):
                await self.reaches(lambda: False)  # the rest of a log that has ended
                await self._stop(Loss.LAGS)
                if self._logs and (attached := await self._logs.attach(self._pane_id, homes, keep)):
                    reader, self.server, self.was_joined = attached
                    self._parser = _Parser(reader.position)
                    self._start(reader)
        return True

    async def resume(self) -> None:
        """Goes on where a broken link left off."""
        if self._dropped is None:
            return
        async with self._lock:
            if self._dropped and self._files:
                with anyio.CancelScope(shield=True):
                    reader = await self._files.reopen(self._dropped, self.position, follow=True)
                self._dropped = None
                self._start(reader) if reader else self._emit(Gap(Loss.LINK_DOWN))

    async def close(self) -> None:
        async with self._lock:
            with anyio.CancelScope(shield=True):
                await self._stop(Loss.PIPE_TAKEN)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Output that arrives meanwhile is passed on afterwards."""
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            self._moved.send()

    async def catch_up(self, pane: Pane, printing: str = "") -> bool:
        """Returns whether all that the pane has printed so far has been passed on.

        Silence proves nothing, as the log can lag. So this prints a mark of its own there, and awaits that.
        `printing` goes before the mark, once.
        """
        if not (self._reader and self._files):
            return not self.is_interrupted
        nonce = secrets.token_hex(4)
        self._awaited_syncs.add(nonce)
        try:
            with anyio.move_on_after(timing.LOG_PATIENCE):
                while True:  # Ctrl-C makes a terminal drop what it holds
                    await self._files.print_in(pane, printing + sync_mark(nonce))
                    printing = ""
                    if await self.reaches(lambda: nonce not in self._awaited_syncs, timing.SYNC_AGAIN):
                        return not self.is_interrupted
            return False
        finally:
            self._awaited_syncs.discard(nonce)

    async def reaches(self, condition: Callable[[], bool], seconds: float | None = None) -> bool:
        """Returns whether the condition came to hold, or the log ended, in time."""
        with anyio.move_on_after(seconds or timing.LOG_PATIENCE):
            while self._reader and not condition():
                self._reader.is_written()  # wakes the reader if its writer was killed
                await self._moved.wait()
            return True
        return False

    async def replay(self, folder: str, offset: int, apply: Callable[[Event], None], done: Callable[[], bool]) -> None:
        """Passes on what a log took before this stream got there, until `done`. Call it while paused."""
        is_followed = self._reader is not None and self._reader.folder == folder
        if is_followed and offset >= self.position:
            return
        reader = await self._files.reopen(folder, offset, follow=False) if self._files else None
        if reader is None:
            apply(Gap(Loss.NOT_KEPT))
            return
        parser, end = _Parser(offset), self.position if is_followed else 1 << 62
        try:
            while parser.position < end and not done() and (piece := await reader.read()):
                start = min(piece.offset, end)
                for event in parser.feed(Piece(start, piece.data[: end - start])):
                    if not isinstance(event, Marker):
                        apply(event)
                await asyncio.sleep(0)
            if not is_followed:
                apply(Gap(Loss.LAGS) if reader.is_written() else _gap_after(reader))
            elif parser.position == end:
                self._parser = parser  # it may hold the first half of a mark
        finally:
            with anyio.CancelScope(shield=True):
                await reader.close()

    @property
    def _files(self) -> LogFiles | None:
        return self._logs.files if self._logs else None

    def _start(self, reader: LogReader) -> None:
        self._reader, self._pump = reader, asyncio.create_task(self._follow(reader))
        self.chunks += 1

    async def _stop(self, loss: Loss) -> None:
        reader, was_dropped, self._reader, self._dropped = self._reader, self._dropped, None, None
        if self._pump:
            if reader:
                self._pump.cancel()
            await asyncio.wait([self._pump])
            self._pump = None
        if reader or was_dropped:
            self._emit(Gap(loss))
            self._moved.send()
        if reader:
            with suppress(TmuxMcpError):
                await reader.close()

    async def _follow(self, reader: LogReader) -> None:
        failure = None
        try:
            while True:
                piece = await reader.read()
                while self._pauses:
                    await self._moved.wait()
                if piece is None:
                    break
                self._pass_on(piece)
        except BackendFailure as error:
            failure = error.cause
        except Exception:
            logger.exception("The log of pane %s cannot be read", self._pane_id)
            reader.ending = LogEnd.BROKEN
        self._reader = None
        self.chunks += 1
        if failure:
            self._dropped = reader.folder
            self.failures.append(failure)
        self._emit(Gap(Loss.NONE_YET) if failure else _gap_after(reader))
        self._moved.send()
        await reader.close()

    def _pass_on(self, piece: Piece) -> None:
        for event in self._parser.feed(piece):
            if isinstance(event, Marker):
                self._awaited_syncs.discard(event.nonce)
            else:
                self.chunks += 1
                self.last_output = time.monotonic()
                self._emit(event)
        self._moved.send()


def _gap_after(ended: LogReader) -> Gap:
    if ended.ending is LogEnd.BROKEN:
        return Gap(Loss.LOG_BROKE)
    return Gap(Loss.PIPE_TAKEN, unless_pane_exited=ended.ending is LogEnd.CLOSED)
