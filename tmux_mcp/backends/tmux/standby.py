"""tmux clients that are started ahead of need. Starting and ending one is most of the cost of a batch."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tmux_mcp.backends.child import Child, reap

_CLIENTS = 2  # a command takes one batch to look and one to type
_MOST_SPENT = 4  # each still holds two descriptors
_HOLD_SECONDS = 30.0
_CHECK_SECONDS = 0.1
_REPLY_SECONDS = 0.004


class Standby:
    """A pool of tmux clients that were started ahead of need.

    Each client waits, unattached and unseen, to read one script.

    tmux does not exit while a client is connected. So they stay only while a pane's terminal exists, which shows that
    the server has a reason of its own to be there.
    """

    def __init__(self, start_client: Callable[[], Child]) -> None:
        self.terminal: str | None = None  # of any pane that was seen lately
        self._start_client = start_client
        self._ready: deque[Child] = deque()
        self._spent: deque[Child] = deque()
        self._lock = threading.Lock()
        self._used = threading.Event()
        self._tending = False

    def take(self) -> Child:
        while client := self._pop(self._ready):
            if client.poll() is None:
                return client
            reap(client)
        return self._start_client()

    def give_back(self, client: Child) -> None:
        with self._lock:
            self._spent.append(client)
            self._used.set()
            if not self._tending:
                self._tending = True
                threading.Thread(target=self._tend, name="tmux-standby", daemon=True).start()
        if len(self._spent) > _MOST_SPENT and (oldest := self._pop(self._spent)):
            reap(oldest)

    def _tend(self) -> None:
        expiry = 0.0
        while True:
            if self._used.wait(_CHECK_SECONDS):
                time.sleep(_REPLY_SECONDS)  # let the reply go out first
                self._used.clear()
                expiry = time.monotonic() + _HOLD_SECONDS
                with suppress(OSError):
                    for _ in range(_CLIENTS - len(self._ready) if self._server_stays() else 0):
                        self._ready.append(self._start_client())
                while client := self._pop(self._spent):
                    reap(client)
            elif time.monotonic() > expiry or not self._server_stays():
                while client := self._pop(self._ready):
                    reap(client)
                with self._lock:
                    if not self._used.is_set():
                        self._tending = False
                        return

    def _server_stays(self) -> bool:
        return bool(self.terminal and Path(self.terminal).exists())

    def _pop(self, clients: deque[Child]) -> Child | None:
        with self._lock:
            return clients.popleft() if clients else None
