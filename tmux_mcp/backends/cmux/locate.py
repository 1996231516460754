"""Finds the cmux app's socket and password."""

import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from tmux_mcp.errors import BackendFailure

SHARED_FOLDER = Path("/tmp")
MODE_SETTING = "automation.socketControlMode in ~/.config/cmux/cmux.json (or Settings > Automation)"


class Absent(BackendFailure):
    """No cmux app listens on any socket that was tried."""


class Address:
    """The places where the app's socket and password may be, and the way to connect there."""

    def __init__(self, environ: Mapping[str, str], shared_folder: Path = SHARED_FOLDER) -> None:
        self._environ, self._shared = environ, shared_folder
        self.capability = environ.get("CMUX_SOCKET_CAPABILITY", "").strip()

    def connect(self, seconds: float) -> socket.socket:
        given = self._environ.get("CMUX_SOCKET_PATH") or self._environ.get("CMUX_SOCKET")
        problems = []
        for path in [Path(given)] if given else dict.fromkeys(self._usual_places()):
            try:
                return _connect(path, seconds)
            except OSError as error:
                if given or not isinstance(error, FileNotFoundError):
                    problems.append(f"{path}: {error.strerror or error}")
        raise Absent(
            f"cmux cannot be reached ({'; '.join(problems) or f'no socket in {self._state_folder} or older places'}). "
            f"Start the app, and check that {MODE_SETTING} is not off. "
            "If its socket is elsewhere, set CMUX_SOCKET_PATH; to work in tmux, use --terminal tmux."
        )

    def password(self) -> str:
        return self._environ.get("CMUX_SOCKET_PASSWORD") or _own_text(self._state_folder / "socket-control-password")

    @property
    def _home(self) -> Path:
        return Path(self._environ.get("HOME") or Path.home())

    @property
    def _state_folder(self) -> Path:
        return self._home / ".local/state/cmux"

    def _usual_places(self) -> Iterator[Path]:
        for folder, note in (
            (self._state_folder, self._state_folder / "last-socket-path"),
            (None, self._shared / "cmux-last-socket-path"),
            (older := self._home / "Library/Application Support/cmux", older / "last-socket-path"),
            (self._shared, None),
        ):
            if folder:
                yield from (folder / "cmux.sock", folder / f"cmux-{os.getuid()}.sock")
            if note and (noted := _own_text(note)):
                yield Path(noted)


def _connect(path: Path, seconds: float) -> socket.socket:
    # Anyone can make a socket in /tmp, and would be sent the password and all that is typed.
    if path.stat().st_uid != os.getuid():
        raise OSError("it belongs to another user")
    connected = socket.socket(socket.AF_UNIX)
    try:
        connected.settimeout(seconds)
        connected.connect(str(path))
    except OSError:
        connected.close()
        raise
    return connected


def _own_text(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.stat().st_uid == os.getuid():
            return path.read_text().strip("\r\n")
    return ""
