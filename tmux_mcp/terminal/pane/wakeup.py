"""Wakes those who wait for something to happen in a pane."""

import asyncio


class Wakeup:
    """A wake-up for all who wait just now. Bare futures, as it lies between a pane's output and the reply."""

    def __init__(self) -> None:
        self._waiters: list[asyncio.Future[None]] = []

    def send(self) -> None:
        for waiter in self._waiters:
            _release(waiter)

    async def wait(self, seconds: float | None = None) -> None:
        """Returns at the next `send`, or after this long."""
        loop = asyncio.get_running_loop()
        waiter = loop.create_future()
        timer = None if seconds is None else loop.call_later(seconds, _release, waiter)
        self._waiters.append(waiter)
        try:
            await waiter
        finally:
            self._waiters.remove(waiter)
            if timer:
                timer.cancel()


def _release(waiter: asyncio.Future[None]) -> None:
    if not waiter.done():
        waiter.set_result(None)
