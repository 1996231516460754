"""A pane's output, streamed through `pipe-pane` into a private FIFO."""

import asyncio
import os
import shlex
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from tmux_mcp.backends.tmux import script

Batch = Callable[[Sequence[script.Command]], Awaitable[list[str]]]

_UNAVAILABLE = "#{||:#{pane_pipe},#{pane_dead}}"


class PipeTap:
    def __init__(self, batch: Batch, pane_id: str, fifo: Path, receive: Callable[[bytes], None]) -> None:
        self._batch, self._pane_id, self._fifo, self._receive = batch, pane_id, fifo, receive
        self._descriptor: int | None = None
        self._owner = ""

    async def open(self) -> bool:
        """False if the pane is dead or already has a pipe, which is then left alone."""
        os.mkfifo(self._fifo, 0o600)
        self._descriptor = os.open(self._fifo, os.O_RDONLY | os.O_NONBLOCK)
        # tmux passes the command through strftime as well as its formats.
        copy = script.literal(f"PATH=$PATH:/bin:/usr/bin; exec cat >{shlex.quote(str(self._fifo))}")
        pipe = script.line(["pipe-pane", "-t", self._pane_id, copy.replace("%", "%%")])
        try:
            answer, _ = await self._batch(
                [
                    ["display-message", "-p", "-t", self._pane_id, f"{_UNAVAILABLE} #{{pane_id}} #{{pid}}"],
                    ["if-shell", "-F", "-t", self._pane_id, f"#{{==:{_UNAVAILABLE},0}}", pipe],
                ]
            )
        except BaseException:
            self._stop()
            raise
        if not answer.startswith(f"0 {self._pane_id} "):
            self._stop()
            return False
        self._owner = answer.split()[2]
        asyncio.get_running_loop().add_reader(self._descriptor, self._drain)
        return True

    async def close(self) -> None:
        self._drain()  # an end of file waiting here means that the pipe is now someone else's
        if self._descriptor is not None:
            close = script.line(["pipe-pane", "-t", self._pane_id])
            try:
                await self._batch([["if-shell", "-F", f"#{{==:#{{pid}},{self._owner}}}", close]])
            finally:
                self._stop()

    def _drain(self) -> None:
        if self._descriptor is None:
            return
        try:
            data = os.read(self._descriptor, 1 << 18)
        except BlockingIOError:
            return
        if not data:
            self._stop()
        self._receive(data)

    def _stop(self) -> None:
        if self._descriptor is not None:
            asyncio.get_running_loop().remove_reader(self._descriptor)
            self._fifo.unlink(missing_ok=True)
            os.close(self._descriptor)
            self._descriptor = None
