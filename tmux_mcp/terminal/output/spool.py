"""Text kept in private files, within a budget. The oldest goes first."""

import itertools
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from tmux_mcp.errors import Ability, BackendFailure, Step
from tmux_mcp.store.scratch import Scratch

MEGABYTE = 1 << 20


@dataclass
class Extent:
    """An amount of text, measured three ways."""

    size: int = 0
    chars: int = 0
    newlines: int = 0

    def add(self, other: "Extent") -> None:
        self.size += other.size
        self.chars += other.chars
        self.newlines += other.newlines


@dataclass
class _Segment:
    """One file of a log."""

    path: Path
    extent: Extent


class Spool:
    """The budget that all logs share."""

    def __init__(self, scratch: Scratch, each: int = 64 * MEGABYTE, total: int = 256 * MEGABYTE) -> None:
        self.each, self._total = each, total
        self._scratch = scratch
        self._numbers = itertools.count()
        self._owners: dict[Path, Log] = {}  # oldest first
        self._used = 0

    def allocate(self, owner: "Log") -> Path:
        path = self._scratch.path(f"output-{next(self._numbers)}")
        self._owners[path] = owner
        return path

    def charge(self, size: int) -> None:
        self._used += size
        while self._used > self._total:
            next(iter(self._owners.values())).drop_oldest()

    def release(self, path: Path, size: int) -> None:
        del self._owners[path]
        self._used -= size
        path.unlink(missing_ok=True)


class Log:
    """Append-only UTF-8 text, addressed by byte offset. Offsets stay valid when its start is dropped."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._segments: deque[_Segment] = deque()
        self.written = Extent()
        self.lost = Extent()

    def append(self, text: str) -> None:
        if not text:
            return
        data = text.encode()
        extent = Extent(len(data), len(text), text.count("\n"))
        self.written.add(extent)
        try:
            if not self._segments or self._segments[-1].extent.size >= self._spool.each // 64:
                self._segments.append(_Segment(self._spool.allocate(self), Extent()))
            with self._segments[-1].path.open("ab") as file:
                file.write(data)
        except (OSError, BackendFailure):  # a full disk loses output, not the job
            self.discard()
            self.lost.add(extent)
            return
        self._segments[-1].extent.add(extent)
        self._spool.charge(extent.size)
        while self.written.size - self.lost.size > self._spool.each:
            self.drop_oldest()

    def read(self, offset: int, size: int) -> bytes:
        """From `offset`, which must not be in the lost part."""
        data = b""
        position = offset - self.lost.size
        for segment in self._segments:
            if position < segment.extent.size and len(data) < size:
                try:
                    with segment.path.open("rb") as file:
                        file.seek(max(position, 0))
                        data += file.read(size - len(data))
                except OSError as error:
                    raise BackendFailure(
                        f"The stored output cannot be read: {error.strerror}.",
                        next_steps=[Step("try ", Ability.CAPTURE)],
                    ) from None
            position -= segment.extent.size
        return data

    def before_line(self, number: int) -> Extent:
        """The text up to some point shortly before this line, so that a search for it can start there."""
        passed = Extent()
        passed.add(self.lost)
        for segment in self._segments:
            if passed.newlines + segment.extent.newlines >= number - 1:
                break
            passed.add(segment.extent)
        return passed

    def drop_oldest(self) -> None:
        segment = self._segments.popleft()
        self.lost.add(segment.extent)
        self._spool.release(segment.path, segment.extent.size)

    def discard(self) -> None:
        while self._segments:
            self.drop_oldest()
