"""tmux clients that are started ahead of need. Starting one is two thirds of the cost of a batch."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tmux_mcp.backends.tmux.process import Child, exchange

_CLIENTS = 2  # a command takes one batch to look and one to type
_HOLD_SECONDS = 30.0
_CHECK_SECONDS = 0.1
_REPLY_SECONDS = 0.002


class Standby:
    """Each client waits, unattached and unseen, to read one script.

    tmux does not exit while a client is connected. So they stay only while a pane's terminal exists, which
    shows that the server has a reason of its own to be there.
    """

    def __init__(self, start_client: Callable[[], Child]) -> None:
        self._start_client = start_client
        self._ready: deque[Child] = deque()
        self._lock = threading.Lock()
        self._wanted = threading.Event()
        self._tending = False
        self._terminal = ""
        self._used_at = 0.0

    def take(self) -> Child:
        while client := self._pop():
            if client.poll() is None:
                return client
            _dismiss(client)
        return self._start_client()

    def replenish(self, terminal: str | None = None) -> None:
        with self._lock:
            self._terminal, self._used_at = terminal or self._terminal, time.monotonic()
            self._wanted.set()
            if self._terminal and not self._tending:
                self._tending = True
                threading.Thread(target=self._tend, name="tmux-standby", daemon=True).start()

    def _tend(self) -> None:
        while self._is_needed():
            if self._wanted.wait(_CHECK_SECONDS):
                time.sleep(_REPLY_SECONDS)  # let the reply go out first
                self._wanted.clear()
                with suppress(OSError):
                    for _ in range(_CLIENTS - len(self._ready)):
                        self._ready.append(self._start_client())
        while client := self._pop():
            _dismiss(client)

    def _is_needed(self) -> bool:
        with self._lock:
            self._tending = time.monotonic() - self._used_at < _HOLD_SECONDS and Path(self._terminal).exists()
            return self._tending

    def _pop(self) -> Child | None:
        with self._lock:
            return self._ready.popleft() if self._ready else None


def _dismiss(client: Child) -> None:
    with suppress(TimeoutError):
        exchange(client, b"", 1)
