"""Keeps the audit line of each running call on disk, so that it reaches the log however this process ends."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

_LOCK, _SUFFIX = "owner.lock", ".v1"
# Its input ends when this process does, even by `kill -9`. It shares the lock, so nobody else adds the same lines.
_HEIR = f"""read -r order; [ "$order" ] && exit; umask 077
for line in "$1"/*{_SUFFIX}; do [ ! -f "$line" ] || {{ cat "$line" >>"$2" && rm "$line"; }} || exit; done; rm -r "$1"
"""


class Journal:
    """A folder of this process, with a file for each line that the log does not have yet."""

    def __init__(self, log: Path, homes: Sequence[Path]) -> None:
        """The folder goes in the first of the `homes` that can take it."""
        self.lines: dict[int, bytes] = {}
        self._log, self._homes = log, homes
        self._folder: Path | None = None
        self._lock = -1
        self._heir: subprocess.Popen[bytes] | None = None

    def hold(self, number: int, line: bytes) -> None:
        """Replaces an earlier line of that number. Raises OSError."""
        if self._folder is None or not self._folder.is_dir():
            self.close()
            self._folder = self._create()
        unnamed = self._folder / "new"
        with open(unnamed, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(line)
        unnamed.replace(self._folder / f"{number:012}{_SUFFIX}")
        self.lines[number] = line

    def release(self, number: int) -> None:
        if self.lines.pop(number, None) and self._folder:
            with suppress(OSError):
                (self._folder / f"{number:012}{_SUFFIX}").unlink()

    def recover(self, write: Callable[[bytes], None]) -> None:
        """Passes on the lines that are left where a process ended together with its heir."""
        for lock in (lock for home in self._homes for lock in home.glob(f"*/{_LOCK}")):
            with suppress(OSError), lock.open("r+") as held:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for line in sorted(lock.parent.glob(f"*{_SUFFIX}")):
                    write(line.read_bytes())
                    line.unlink()
                shutil.rmtree(lock.parent)

    def close(self) -> None:
        """Lines that are still held stay on disk, for `recover`."""
        if self._heir:
            self._heir.communicate(b"leave\n")
        if self._folder:
            if not self.lines:
                shutil.rmtree(self._folder, ignore_errors=True)
            os.close(self._lock)
        self._folder = self._heir = None

    def _create(self) -> Path:
        for home in self._homes[:-1]:
            with suppress(OSError):
                return self._create_in(home)
        return self._create_in(self._homes[-1])

    def _create_in(self, home: Path) -> Path:
        home.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        home.mkdir(exist_ok=True, mode=0o700)
        folder = Path(tempfile.mkdtemp(dir=home))
        # Locked before it gets its name, so that nobody takes a new folder for an abandoned one.
        self._lock, unnamed = tempfile.mkstemp(dir=folder)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        Path(unnamed).rename(folder / _LOCK)
        if self._log.is_file() and not self._log.is_relative_to("/dev"):  # /dev/stderr would be the heir's own
            self._heir = subprocess.Popen(
                ["/bin/sh", "-c", _HEIR, "tmux-mcp-audit", folder, self._log],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={"PATH": os.defpath},
                pass_fds=[self._lock],
                start_new_session=True,
            )
        return folder
