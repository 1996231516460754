"""Locks on a pane, which hold among this server's calls and among all of this user's servers."""

import errno
import fcntl
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from enum import IntEnum

import anyio

from tmux_mcp.errors import Ability, Refused, Step
from tmux_mcp.model import Pane
from tmux_mcp.terminal import timing


class LockKind(IntEnum):
    """What a lock keeps others from doing."""

    INPUT = 0  # held while typing
    COMMAND = 1  # held while a command is awaited


_REFUSALS = {
    LockKind.INPUT: ("is being typed into by another call", [Step("try again")]),
    LockKind.COMMAND: (
        "is busy with the command of another call",
        [Step("wait for it with ", Ability.WAIT), Step("run this one in a new pane from ", Ability.CREATE_WINDOW)],
    ),
}


class LockFile:
    """One empty file, with a byte to lock for each pane. The system frees them when a server dies."""

    def __init__(self) -> None:
        self._descriptor: int | None = None

    def try_lock(self, byte: int) -> bool:
        """True also where there can be no such file: that must not stop a lone server."""
        try:
            fcntl.lockf(self._open(), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
        except OSError as error:
            return self._descriptor is None or error.errno not in (errno.EAGAIN, errno.EACCES)
        return True

    def unlock(self, byte: int) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                fcntl.lockf(self._descriptor, fcntl.LOCK_UN, 1, byte)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _open(self) -> int:
        if self._descriptor is not None and not os.fstat(self._descriptor).st_nlink:  # a cleaner took it
            self.close()
        if self._descriptor is None:
            # Not in TMPDIR, which some clients pass on and some do not.
            descriptor = os.open(f"/tmp/.tmux-mcp-{os.getuid()}.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            if os.fstat(descriptor).st_uid != os.getuid():
                os.close(descriptor)
                raise PermissionError
            self._descriptor = descriptor
        return self._descriptor


class PaneLock:
    """Lets one call at a time type in a pane, or run a command there."""

    def __init__(self, purpose: LockKind, shared: LockFile) -> None:
        self._kind, self._shared = purpose, shared
        self._lock = anyio.Lock(fast_acquire=True)

    @property
    def is_taken(self) -> bool:
        return self._lock.locked()

    @asynccontextmanager
    async def taken(self, pane: Pane, until: float) -> AsyncIterator[bool]:
        """Yields whether it had to wait."""
        owner = pane.server_pid or pane.pid  # every tmux has a %0, and a respawn changes the pane's own process
        byte, waited = (owner << 32 | int(pane.id[1:])) * len(LockKind) + self._kind, self.is_taken
        if waited:
            with anyio.move_on_after(until - time.monotonic()) as queued:
                await self._lock.acquire()
            if queued.cancelled_caught:
                raise self._refusal(pane)
        else:
            self._lock.acquire_nowait()
        try:
            pause, longest = timing.LOCK_RETRY_SOONEST, timing.LOCK_RETRY_LATEST
            while owner and not self._shared.try_lock(byte):
                if time.monotonic() >= until:
                    raise self._refusal(pane)
                await anyio.sleep(pause)
                pause, waited = min(pause * 1.1, longest), True
            yield waited
        finally:
            self._shared.unlock(byte)
            self._lock.release()

    def _refusal(self, pane: Pane) -> Refused:
        cause, steps = _REFUSALS[self._kind]
        return Refused(f"Pane {pane.id} {cause}. Nothing was typed.", next_steps=steps)
