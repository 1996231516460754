"""Reads standard input and writes standard output without threads. The SDK's streams take three thread hops a call."""

import os
import stat
from collections.abc import AsyncIterator

import anyio


def are_pipes() -> bool:
    modes = [os.fstat(descriptor).st_mode for descriptor in (0, 1)]
    return all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes)


async def input_lines() -> AsyncIterator[str]:
    pending = bytearray()
    while True:
        await anyio.wait_readable(0)
        data = os.read(0, 1 << 16)
        pending += data
        if b"\n" in data or not data:
            *lines, pending = pending.split(b"\n") if data else [pending, bytearray()]
            for line in filter(bytearray.strip, lines):
                yield line.decode(errors="replace")
        if not data:
            return


class Output:
    """Writes to the client on standard output without blocking. Whatever else is printed goes to standard error."""

    def __init__(self) -> None:
        self._descriptor = os.dup(1)
        os.dup2(2, 1)  # a stray print must not reach the client
        os.set_blocking(self._descriptor, False)

    async def write(self, text: str) -> None:
        unsent = memoryview(text.encode())
        while unsent:
            try:
                unsent = unsent[os.write(self._descriptor, unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._descriptor)
            except (BrokenPipeError, ConnectionResetError):
                return  # the client is gone, and the end of its input will stop us

    async def flush(self) -> None:
        """Nothing is buffered."""
