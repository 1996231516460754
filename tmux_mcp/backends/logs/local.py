"""Pane logs on this machine."""

# ruff: noqa: PTH110, PTH112, PTH202, PTH208 (each piece of output comes through here, and Path would double its cost)
import asyncio
import os
import resource
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tmux_mcp.backends.logs.changes import FolderChanges
from tmux_mcp.backends.logs.protocol import (
    FOLDER_PREFIX,
    JOB_PREFIX,
    Closing,
    LogEnd,
    LogReader,
    Piece,
    file_at,
    new_folder_name,
    offsets_among,
    writer_script,
)
from tmux_mcp.model import Pane

if TYPE_CHECKING:
    from tmux_mcp.backends.logs.notes import NoteFiles

_PIECE_BYTES = 1 << 19
_SPARE_BYTES = 1 << 18  # with less room, a log would break in the next command; the screen serves better
_SPARE_DESCRIPTORS = 100  # for tmux clients and all else; a pane without a log is polled
_FLOOD_BYTES, _FLOOD_SECONDS = 65_536, 0.05
_FLOOD_PAUSE = 0.008  # most of a flood's cost is for each piece, so let them grow
_SOONEST_POLL, _LATEST_POLL = 0.0005, 0.05


class LocalLogFiles:
    """Makes, opens and removes the logs in this machine's folders."""

    def __init__(self) -> None:
        self._changes = FolderChanges()

    async def create(self, homes: Iterable[Path], keep: int) -> LogReader | None:
        for home in homes:
            folder = home / new_folder_name()
            try:
                _check_room(home)
                folder.mkdir(0o700)
                for name, text in {"writer.sh": writer_script(), "index": "0\n", "keep": str(keep)}.items():
                    _write_private(folder / name, text)
                for name in ("readers", "alive"):
                    os.mkfifo(folder / name, 0o600)
                return LocalLogReader(str(folder), 0, self._changes, _hold(folder, os.O_RDWR))
            except OSError:
                shutil.rmtree(folder, ignore_errors=True)
        return None

    async def begins(self, new: LogReader, seconds: float) -> bool:
        began = time.monotonic()
        while not _has_begun(new.folder):
            if (waited := time.monotonic() - began) > seconds:
                return False
            await asyncio.sleep(max(waited / 2, _SOONEST_POLL))
        return True

    async def discard(self, new: LogReader) -> None:
        await new.close()
        shutil.rmtree(new.folder, ignore_errors=True)

    async def join(self, folder: str) -> LogReader | None:
        try:
            if _is_written(folder) and (offsets := offsets_among(os.listdir(folder))):
                end = offsets[-1] + os.path.getsize(f"{folder}/{offsets[-1]}")
                return LocalLogReader(folder, end, self._changes, _hold(Path(folder), os.O_WRONLY))
        except FileNotFoundError:
            raise Closing from None
        except OSError:
            return None
        if os.path.exists(f"{folder}/closing") or (os.path.isdir(folder) and not _has_begun(folder)):
            raise Closing  # or another server has only just begun it
        return None

    async def reopen(self, folder: str, offset: int, *, follow: bool) -> LogReader | None:
        """Only a link can break, so a log here is never taken up again to be followed."""
        return LocalLogReader(folder, offset, None, None) if os.path.exists(folder) else None

    async def release(self, folder: str, nonce: str) -> None:
        with suppress(OSError):
            Path(folder, JOB_PREFIX + nonce).unlink()
            if not os.path.exists(f"{folder}/pid") and not any(Path(folder).glob(f"{JOB_PREFIX}*")):
                shutil.rmtree(folder)

    async def print_in(self, pane: Pane, text: str) -> None:
        with suppress(OSError):
            descriptor = os.open(pane.tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
            try:
                os.write(descriptor, text.encode())
            finally:
                os.close(descriptor)

    def note_files(self) -> "NoteFiles":
        from tmux_mcp.backends.logs.note_files import LocalNoteFiles

        return LocalNoteFiles()

    def close(self) -> None:
        self._changes.close()


class LocalLogReader:
    """Reads a log's files as they grow. Without `changes`, it reads only what is there."""

    def __init__(self, folder: str, position: int, changes: FolderChanges | None, held: int | None) -> None:
        self.folder, self.position, self.ending = folder, position, LogEnd.LET_GO
        self._path, self._changes, self._held = Path(folder), changes, held
        self._file: int | None = None
        self._handle: int | None = None
        self._changed = asyncio.Event()
        self._only_grew = False  # since all else about the files was last checked
        self._active_at = self._counted_since = time.monotonic()
        self._counted = 0

    @property
    def local_folder(self) -> Path:
        return self._path

    def is_written(self) -> bool:
        written = _is_written(self.folder)
        if not written:
            self._note_change(None, False)
        return written

    async def read(self) -> Piece | None:
        if self._counted >= _FLOOD_BYTES:
            self._stop_listening()
            await asyncio.sleep(0 if self._counted >= _PIECE_BYTES else _FLOOD_PAUSE)
            self._counted = 0
        while True:
            if self._only_grew:  # so no system call stands between a piece and those who wait for it
                await self._changed.wait()
            self._changed.clear()
            if piece := self._next():
                self._only_grew &= len(piece.data) < _PIECE_BYTES
                return piece
            if self._changes is None or not _is_written(self.folder):
                self.ending = LogEnd.among([each for each in LogEnd if os.path.exists(f"{self.folder}/{each}")])
                self._only_grew = False
                return self._next()
            self._only_grew = self._handle is not None
            if self._handle is None:
                self._handle = self._changes.listen(self.folder, self._note_change)
            if self._handle is None:
                await self._poll()

    def keep_for(self, nonce: str) -> bool:
        self._active_at = time.monotonic()
        if self._handle is None:
            self._changed.set()  # poll often again
        try:
            _check_room(self.folder)
            _write_private(f"{self.folder}/{JOB_PREFIX}{nonce}", " ")  # takes the room that an exit code will need
        except OSError:
            return False
        return True

    async def close(self) -> None:
        self._stop_listening()
        if self._held is not None:
            os.close(self._held)
            self._held = None

    def _note_change(self, name: bytes | None, grew: bool) -> None:
        if name is None or name == b"alive" or name.isdigit():
            self._only_grew &= grew
            self._changed.set()

    async def _poll(self) -> None:
        pause = min(max((time.monotonic() - self._active_at) / 10, _SOONEST_POLL), _LATEST_POLL)
        timer = asyncio.get_running_loop().call_later(pause, self._changed.set)
        try:
            await self._changed.wait()
        finally:
            timer.cancel()

    def _stop_listening(self) -> None:
        if self._changes and self._handle is not None:
            self._changes.stop(self._handle, self._note_change)
            self._handle, self._only_grew = None, False

    def _next(self) -> Piece | None:
        while True:
            if self._file is None and not self._find_file():
                return None
            try:
                data = self._read_file()
            except FileNotFoundError:
                self._file = None
                continue
            if data:
                self._count(len(data))
                self.position += len(data)
                return Piece(self.position - len(data), data)
            if self._file == self.position or not os.path.exists(f"{self.folder}/{self.position}"):
                return None
            self._file = self.position

    def _find_file(self) -> bool:
        with suppress(FileNotFoundError):
            if offsets := offsets_among(os.listdir(self.folder)):
                self._file = file_at(offsets, self.position)
                self.position = max(self.position, self._file)
        return self._file is not None

    def _read_file(self) -> bytes:
        descriptor = os.open(f"{self.folder}/{self._file}", os.O_RDONLY)
        try:
            return os.pread(descriptor, _PIECE_BYTES, self.position - (self._file or 0))
        finally:
            os.close(descriptor)

    def _count(self, size: int) -> None:
        self._active_at = time.monotonic()
        if self._active_at - self._counted_since > _FLOOD_SECONDS:
            self._counted_since, self._counted = self._active_at, 0
        self._counted += size


def sweep(home: Path, *, everything: bool = False) -> tuple[list[str], int]:
    """Removes the logs that have ended and are past their time. Returns those, and the size of the others.

    With `everything`, none is kept for a job any longer, so each ends with its last reader.
    """
    removed, size = [], 0
    for folder in home.glob(f"{FOLDER_PREFIX}*"):
        with suppress(OSError, ValueError):
            files = {path: path.stat() for path in folder.iterdir()}
            age = time.time() - max(each.st_mtime for each in (folder.stat(), *files.values()))
            is_new = age < 60 and not _has_begun(str(folder))
            if not (is_new or _is_written(str(folder))) and (everything or age > int((folder / "keep").read_text())):
                shutil.rmtree(folder)
                removed.append(str(folder))
                continue
            size += sum(each.st_size for each in files.values())
            for path in folder.glob(f"{JOB_PREFIX}*") if everything else ():
                path.unlink()
    return removed, size


def _hold(folder: Path, mode: int) -> int:
    """The writer goes on while this is open. It renames the FIFO before it ends, so look again afterwards."""
    descriptor = os.open(folder / "readers", mode | os.O_NONBLOCK)
    try:
        (folder / "readers").stat()
        if 0 <= resource.getrlimit(resource.RLIMIT_NOFILE)[0] < descriptor + _SPARE_DESCRIPTORS:
            raise OSError("few descriptors are left")
        os.write(descriptor, b"0\n")
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _check_room(folder: Path | str) -> None:
    if shutil.disk_usage(folder).free < _SPARE_BYTES:
        raise OSError("the disk is full")


def _has_begun(folder: str) -> bool:
    with suppress(OSError):
        return bool(offsets_among(os.listdir(folder)))
    return False


def _is_written(folder: str) -> bool:
    try:
        descriptor = os.open(f"{folder}/alive", os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, PermissionError):
        return False
    try:
        return bool(os.read(descriptor, 1))
    except BlockingIOError:  # rather than the end of the file, so it has a writer
        return True
    finally:
        os.close(descriptor)


def _write_private(path: Path | str, text: str) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        os.write(descriptor, text.encode())
    except OSError:
        Path(path).unlink()
        raise
    finally:
        os.close(descriptor)
