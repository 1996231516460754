"""Reads standard input and writes standard output without threads. The SDK's streams take three thread hops a call."""

import asyncio
import os
import stat
from collections.abc import AsyncIterator


def are_pipes() -> bool:
    modes = [os.fstat(descriptor).st_mode for descriptor in (0, 1)]
    return all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes)


async def input_lines() -> AsyncIterator[str]:
    loop, pending = asyncio.get_running_loop(), bytearray()
    lines: asyncio.Queue[bytearray | None] = asyncio.Queue()

    def read() -> None:
        nonlocal pending
        try:
            data = os.read(0, 1 << 16)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        pending += data or b"\n"
        if b"\n" in data or not data:
            *whole, pending = pending.split(b"\n")
            for line in filter(bytearray.strip, whole):
                lines.put_nowait(line)
        if not data:
            loop.remove_reader(0)
            lines.put_nowait(None)

    loop.add_reader(0, read)
    try:
        while (line := await lines.get()) is not None:
            yield line.decode(errors="replace")
    finally:
        loop.remove_reader(0)


class Output:
    """Writes to the client on standard output without blocking. Whatever else is printed goes to standard error."""

    def __init__(self) -> None:
        self._descriptor = os.dup(1)
        os.dup2(2, 1)  # a stray print must not reach the client
        os.set_blocking(self._descriptor, False)
        self._unsent = bytearray()
        self._drained: asyncio.Event | None = None  # while the pipe is full

    async def write(self, text: str) -> None:
        """Texts go out whole and in order, also if their writer is cancelled."""
        self._unsent += text.encode()
        if self._drained is None:
            self._send()
            if not self._unsent:
                return
            self._drained = asyncio.Event()
            asyncio.get_running_loop().add_writer(self._descriptor, self._send)
        await self.flush()

    async def flush(self) -> None:
        if self._drained:
            await self._drained.wait()

    def _send(self) -> None:
        try:
            del self._unsent[: os.write(self._descriptor, self._unsent)]
        except BlockingIOError:
            return
        except (BrokenPipeError, ConnectionResetError):
            self._unsent.clear()  # the client is gone, and the end of its input will stop us
        if self._drained and not self._unsent:
            asyncio.get_running_loop().remove_writer(self._descriptor)
            self._drained.set()
            self._drained = None
