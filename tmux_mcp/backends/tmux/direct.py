"""Sends scripts straight to the socket of a tmux server that is known to speak `wire`."""

import os
import re
import secrets
import socket
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from tmux_mcp.backends.tmux import wire

# tmux changes its messages without changing their version, so only releases that were tried are spoken to.
_TRIED_RELEASES = re.compile(r"3\.[2-7][a-z]?")
_CHECK_SECONDS, _CHECK_AGAIN = 1.0, 60.0

_END = f"<{secrets.token_hex(4)}>\n"
QUESTION = f"display-message -p '#{{version}} #{{pid}}-#{{start_time}} #{{socket_path}}{_END[:-1]}'\n".encode()


class _Place(NamedTuple):
    """One socket file. A server that takes over the path makes another."""

    path: str
    device: int
    inode: int
    made: int

    @classmethod
    def at(cls, path: str) -> "_Place":
        found = os.stat(path)  # noqa: PTH116 (once for each batch, and Path would double its cost)
        return cls(path, found.st_dev, found.st_ino, found.st_mtime_ns)


class DirectSocket:
    """The way to one tmux server without a client process, once such a process has introduced it.

    A script that is answered with None has not reached tmux, and so can be given to a client process.
    """

    def __init__(self, given_path: str | None, environ: Mapping[str, str]) -> None:
        self._given_path, self._identity = given_path, wire.identity(environ)
        self._known: _Place | None = None
        self._turned_down = "", 0.0  # an introduction, and until when

    def run(self, script: bytes, seconds: float) -> tuple[str, str] | None:
        """Its stdout and stderr, or TimeoutError."""
        if link := self._connect(self._known):
            with link:
                return wire.Exchange(link, self._identity, script).run(seconds)
        return None

    async def run_async(self, script: bytes, seconds: float) -> tuple[str, str] | None:
        if link := self._connect(self._known):
            with link:
                return await wire.Exchange(link, self._identity, script).run_async(seconds)
        return None

    def learn_from(self, printed: str) -> str:
        """Takes the answer to `QUESTION` out of what a client process printed. May block."""
        before, answered, rest = printed.partition(_END)
        if not answered:
            return printed
        earlier, newline, introduction = before.rpartition("\n")
        refused, until = self._turned_down
        if introduction != refused or time.monotonic() > until:
            self._known = self._checked(introduction)
            self._turned_down = "" if self._known else introduction, time.monotonic() + _CHECK_AGAIN
        return earlier + newline + rest

    def _checked(self, introduction: str) -> _Place | None:
        """The same server must answer at the socket: --tmux may be a script that enters a container."""
        release, _, rest = introduction.partition(" ")
        if _TRIED_RELEASES.fullmatch(release) and sys.byteorder == "little":
            with suppress(OSError):
                place = _Place.at(self._given_path or rest.partition(" ")[2])
                if link := self._connect(place):
                    with link:
                        answer = wire.Exchange(link, self._identity, QUESTION).run(_CHECK_SECONDS)
                    return place if answer and introduction + _END in answer[0] else None
        return None

    def _connect(self, place: _Place | None) -> socket.socket | None:
        if place is None:
            return None
        link = socket.socket(socket.AF_UNIX)
        with suppress(OSError):
            link.setblocking(False)
            link.connect(place.path)
            if _Place.at(place.path) == place:  # afterwards, so that no restart can come in between
                return link
        link.close()
        return None
