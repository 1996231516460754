"""Sends requests to the cmux app in turn, within its rate limit, and repeats none that might have had an effect."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import anyio
import anyio.to_thread

from tmux_mcp.backends.cmux.locate import Address
from tmux_mcp.backends.cmux.wire import Dropped, Json, Rejected, Wire
from tmux_mcp.errors import BackendFailure
from tmux_mcp.model import without_none

Result = TypeVar("Result")

REPLY_SECONDS = 10.0


class Connection:
    """The async way to the cmux app, which connects when a request needs it."""

    def __init__(self, address: Address, seconds: float = REPLY_SECONDS) -> None:
        self._address, self._seconds = address, seconds
        self._wire: Wire | None = None
        self._wire_lock = threading.Lock()
        self._readers = anyio.Lock()

    async def read(self, method: str, **params: Any) -> Json:
        """For requests that change nothing. They share a budget, so they queue here, and input passes them."""
        async with self._readers:
            try:
                return await self.call(method, **params)
            except Dropped:
                return await self.call(method, **params)

    async def call(self, method: str, **params: Any) -> Json:
        """A param that is None is left out. A cancel waits for the thread, so that a request is never half sent."""
        give_up = time.monotonic() + self._seconds
        while True:
            try:
                return await anyio.to_thread.run_sync(self._request, method, without_none(params))
            except Rejected as error:
                if error.code != "rate_limited":
                    raise
                pause = max(error.data.get("retry_after_ms") or 100, 5) / 1000
            if time.monotonic() + pause > give_up:
                raise BackendFailure(f"cmux keeps putting off {method} (rate_limited). Wait a little, and try again.")
            await anyio.sleep(pause)

    async def call_aside(self, method: str, params: Mapping[str, Any], extra_seconds: float) -> Json:
        """For a slow request, which would hold up all others."""
        return await self._aside(lambda wire: wire.request(method, params, self._seconds + extra_seconds))

    async def command(self, line: str) -> str:
        return await self._aside(lambda wire: wire.command(line, self._seconds))

    def close(self) -> None:
        """Blocks until a request that is under way has ended."""
        with self._wire_lock:
            if self._wire:
                self._wire.close()
            self._wire = None

    def _request(self, method: str, params: Json) -> Json:
        with self._wire_lock:
            if self._wire is None or not self._wire.is_usable():
                self._wire = None
                self._wire = Wire(self._address, self._seconds)
            return self._wire.request(method, params, self._seconds)

    async def _aside(self, use: Callable[[Wire], Result]) -> Result:
        """On a connection of its own. After a cancel the thread finishes by itself."""

        def run() -> Result:
            wire = Wire(self._address, self._seconds)
            try:
                return use(wire)
            finally:
                wire.close()

        return await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
