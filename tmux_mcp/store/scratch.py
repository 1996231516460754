"""A private temporary folder for sockets, scripts and long output."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tmux_mcp.errors import BackendFailure

_PREFIX = "tmux-mcp-"
_LOCK = "owner.lock"


class Remover:
    """A shell that removes a folder when its input ends, and so when this process does, even by `kill -9`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r order; [ "$order" ] || rm -rf "$1"', "tmux-mcp-remover", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
        )

    def dismiss(self) -> None:
        self._shell.communicate(b"leave\n")


class Scratch:
    """This server's private temporary folder.

    It is made on first use, and removed when the server ends or, if the machine did, by the next server that starts.
    """

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._lock = -1
        self._remover: Remover | None = None

    def path(self, name: str) -> Path:
        # A cleaner of temporary files may take the folder from a long-lived server.
        if self._folder is None or not self._folder.is_dir():
            self.remove()
            try:
                self._folder = self._create()
            except OSError as error:
                raise BackendFailure(
                    f"Cannot create a temporary folder: {error}. Point TMPDIR at a writable one."
                ) from None
        return self._folder / name

    def remove(self) -> None:
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)
            os.close(self._lock)
            self._folder = None
        if self._remover:
            self._remover.dismiss()
            self._remover = None

    def _create(self) -> Path:
        _remove_abandoned()
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        # Locked before it gets its name, so that nobody takes a new folder for an abandoned one.
        self._lock, unnamed = tempfile.mkstemp(dir=folder)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        Path(unnamed).rename(folder / _LOCK)
        self._remover = Remover(folder)
        return folder


def _remove_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid():
                with (folder / _LOCK).open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
