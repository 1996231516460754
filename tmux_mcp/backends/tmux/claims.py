"""Says which own panes have a live client, by locks that the system frees when a server dies."""

import fcntl
import os
import secrets
import threading
from contextlib import suppress
from functools import cache

_SECRET_BYTES = 32


class Claims:
    """One file for all of this user's servers, with a byte to lock for each owner of panes.

    A process has only one, as its locks do not exclude each other, and end when it closes the file anywhere.
    """

    def __init__(self, path: str) -> None:
        self._held: set[int] = set()
        self._lock = threading.Lock()
        self._descriptor: int | None = None
        # Servers with the same realm see each other's locks. Without the file, this one is alone in its realm.
        self.realm = secrets.token_hex(_SECRET_BYTES)
        with suppress(OSError):
            self._descriptor, self.realm = _open(path)

    def new(self) -> int:
        owner = secrets.randbits(60) + 1
        self.take(owner)
        return owner

    def take(self, owner: int) -> bool:
        """False while a live client has it, even a stopped one."""
        with self._lock:
            if owner in self._held:
                return False
            if self._descriptor is not None:
                try:
                    fcntl.lockf(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, owner)
                except OSError:
                    return False
            self._held.add(owner)
            return True

    def release(self, owner: int) -> None:
        with self._lock:
            self._held.discard(owner)
            if self._descriptor is not None:
                with suppress(OSError):
                    fcntl.lockf(self._descriptor, fcntl.LOCK_UN, 1, owner)

    def is_taken(self, owner: int) -> bool:
        if free := self.take(owner):
            self.release(owner)
        return not free


@cache
def claims() -> Claims:
    # Not in TMPDIR, which some clients pass on and some do not.
    return Claims(f"/tmp/.tmux-mcp-{os.getuid()}.panes")


def _open(path: str) -> tuple[int, str]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o600)
    try:
        status = os.fstat(descriptor)
        if status.st_uid != os.getuid():
            raise PermissionError
        if status.st_size < _SECRET_BYTES:  # servers that start together all append, and the first counts
            os.write(descriptor, secrets.token_bytes(_SECRET_BYTES))
        os.utime(descriptor)  # for cleaners of temporary files
        secret = os.pread(descriptor, _SECRET_BYTES, 0)
    except OSError:
        os.close(descriptor)
        raise
    # A copy of the file, as in a container's image, has other locks.
    return descriptor, f"{secret.hex()} {status.st_dev} {status.st_ino}"
