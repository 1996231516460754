"""A pane's output, streamed through `pipe-pane` into a private FIFO."""

import asyncio
import os
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tmux_mcp.backends.tmux import script
from tmux_mcp.backends.tmux.host import Batch
from tmux_mcp.backends.tmux.janitor import UNDO_SUFFIX

_FILL_SECONDS = 0.001
_FLOOD_PIECE = range(2048, 32_768) if sys.platform == "linux" else ()  # elsewhere a FIFO holds too little


async def start_pipe(
    batch: Batch, pane_id: str, fifo: str, taken: str = "#{pane_pipe}", *with_it: script.Command
) -> str | None:
    """The id of tmux's process. None if the pane is dead or its pipe is `taken`, which is then left alone."""
    # tmux passes the command through strftime as well as its formats.
    copy = script.literal(f"PATH=$PATH:/bin:/usr/bin; exec cat >{shlex.quote(fifo)}")
    pipe = script.in_turn(["pipe-pane", "-t", pane_id, copy.replace("%", "%%")], *with_it)
    unavailable = f"#{{||:{taken},#{{pane_dead}}}}"
    answer, _ = await batch(
        [
            ["display-message", "-p", "-t", pane_id, f"{unavailable} #{{pane_id}} #{{pid}}"],
            ["if-shell", "-F", "-t", pane_id, f"#{{==:{unavailable},0}}", pipe],
        ]
    )
    return answer.split()[2] if answer.startswith(f"0 {pane_id} ") else None


def _stop_pipe(pane_id: str, owner: str) -> list[str]:
    """Only on the same tmux: after a restart, that id is another pane's."""
    return ["if-shell", "-F", f"#{{==:#{{pid}},{owner}}}", script.line(["pipe-pane", "-t", pane_id])]


class PipeTap:
    """A live copy of what a pane on this machine prints."""

    failure = None

    def __init__(self, batch: Batch, pane_id: str, fifo: Path, receive: Callable[[bytes], None]) -> None:
        self._batch, self._pane_id, self._fifo, self._receive = batch, pane_id, fifo, receive
        self._descriptor: int | None = None
        self._undo = fifo.with_suffix(UNDO_SUFFIX)
        self._owner: str | None = None

    async def open(self) -> bool:
        os.mkfifo(self._fifo, 0o600)
        self._descriptor = os.open(self._fifo, os.O_RDONLY | os.O_NONBLOCK)
        try:
            self._owner = await start_pipe(self._batch, self._pane_id, str(self._fifo))
        finally:
            if self._owner is None:
                self._stop()
        if self._descriptor is not None and self._owner:
            with suppress(OSError):
                self._undo.write_text(f"{script.line(_stop_pipe(self._pane_id, self._owner))}\n")
            self._listen()
        return self._owner is not None

    async def close(self) -> None:
        self._drain()  # an end of file waiting here means that the pipe is now someone else's
        if self._descriptor is not None and self._owner:
            try:
                await self._batch([_stop_pipe(self._pane_id, self._owner)])
            finally:
                self._stop()

    def _read(self) -> None:
        """In a flood, lets the FIFO fill a little, as most of the cost is for each piece."""
        if self._drain() in _FLOOD_PIECE and self._descriptor is not None:
            loop = asyncio.get_running_loop()
            loop.remove_reader(self._descriptor)
            loop.call_later(_FILL_SECONDS, self._listen)

    def _listen(self) -> None:
        if self._descriptor is not None:
            asyncio.get_running_loop().add_reader(self._descriptor, self._read)

    def _drain(self) -> int:
        if self._descriptor is None:
            return 0
        try:
            data = os.read(self._descriptor, 1 << 18)
        except BlockingIOError:
            return 0
        if not data:
            self._stop()
        self._receive(data)
        return len(data)

    def _stop(self) -> None:
        if self._descriptor is not None:
            asyncio.get_running_loop().remove_reader(self._descriptor)
            self._undo.unlink(missing_ok=True)
            self._fifo.unlink(missing_ok=True)
            os.close(self._descriptor)
            self._descriptor = None
