"""Tells a reader when the files of a folder have changed."""

import asyncio
import ctypes
import os
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

_MODIFY, _CLOSE_WRITE, _MOVED_FROM, _CREATE, _DELETE = 0x2, 0x8, 0x40, 0x100, 0x200
_EVENT = struct.Struct("iIII")  # the watch, what happened, a cookie, and the length of the name that follows
_OVERFLOW = -1

Listener = Callable[[bytes | None, bool], None]  # takes the file's name if known, and whether it has only grown


class FolderChanges:
    """Linux's inotify, on one descriptor for any number of folders."""

    def __init__(self) -> None:
        self._descriptor = -1
        self._listeners: dict[int, list[Listener]] = {}

    def listen(self, folder: str, changed: Listener) -> int | None:
        """A handle for `stop`. None where the system cannot tell, and the reader must poll."""
        if self._descriptor < 0 and sys.platform == "linux":
            self._descriptor = _libc().inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            return None
        wanted = _MODIFY | _CLOSE_WRITE | _MOVED_FROM | _CREATE | _DELETE
        handle: int = _libc().inotify_add_watch(self._descriptor, os.fsencode(folder), wanted)
        if handle < 0:
            return None
        if not self._listeners:
            asyncio.get_running_loop().add_reader(self._descriptor, self._notify)
        self._listeners.setdefault(handle, []).append(changed)
        return handle

    def stop(self, handle: int, changed: Listener) -> None:
        self._listeners[handle].remove(changed)
        if not self._listeners[handle]:
            del self._listeners[handle]
            _libc().inotify_rm_watch(self._descriptor, handle)
        if not self._listeners:
            asyncio.get_running_loop().remove_reader(self._descriptor)

    def close(self) -> None:
        if self._descriptor >= 0 and not self._listeners:
            os.close(self._descriptor)
            self._descriptor = -1

    def _notify(self) -> None:
        with suppress(BlockingIOError):
            events, at = os.read(self._descriptor, 1 << 14), 0
            while at < len(events):
                handle, what, _, name_length = _EVENT.unpack_from(events, at)
                at += _EVENT.size + name_length
                name = events[at - name_length : at].rstrip(b"\0") or None
                for each in self._listeners if handle == _OVERFLOW else [handle]:
                    for changed in self._listeners.get(each, ()):
                        changed(name, what == _MODIFY)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
