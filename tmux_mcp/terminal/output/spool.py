"""Text kept in private files, within a budget. The oldest goes first."""

import codecs
import itertools
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path

from tmux_mcp.errors import Ability, BackendFailure, Step
from tmux_mcp.store.scratch import Scratch

MEGABYTE = 1 << 20

_IN_MEMORY = 16_384  # most output is shorter, and never needs a temporary file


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

    @classmethod
    def of(cls, data: bytes) -> "Extent":
        return cls(len(data), len(data.decode(errors="ignore")), data.count(b"\n"))


@dataclass
class _Segment:
    """A part of a log: a temporary file of its own, or a range of a stored one."""

    path: Path
    extent: Extent
    stored_at: int | None = None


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
        self._tail, self._tail_extent = b"", Extent()  # follows the segments

    def append(self, text: str) -> None:
        data = text.encode()
        extent = Extent(len(data), len(text), text.count("\n"))
        self.written.add(extent)
        self._tail += data
        self._tail_extent.add(extent)
        if len(self._tail) > min(_IN_MEMORY, self._spool.each // 64):
            self._write_tail()

    def read(self, offset: int, size: int) -> bytes:
        """From `offset`, which must not be in the lost part."""
        data = b""
        position = offset - self.lost.size
        for segment in self._segments:
            if position < segment.extent.size and len(data) < size:
                data += _read(segment, max(position, 0), size - len(data))
            position -= segment.extent.size
        return data + self._tail[max(position, 0) :][: size - len(data)]

    def moved_to(self, path: Path) -> None:
        """Reads from a file that holds all that is not lost, and gives up its own."""
        extents = [*(segment.extent for segment in self._segments), self._tail_extent]
        lost = replace(self.lost)
        self.discard()
        self.lost = lost
        self._stored_in(path, extents)

    def load(self, path: Path | None, lost: Extent) -> None:
        """Makes an empty log stand for such a file."""
        extents = []
        if path:
            with path.open("rb") as file:
                decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
                while data := file.read(MEGABYTE):
                    extents.append(Extent.of(decoder.decode(data).encode(errors="surrogateescape")))
            self._stored_in(path, extents)
        self.lost = lost
        for extent in (lost, *extents):
            self.written.add(extent)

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
        if segment.stored_at is None:
            self._spool.release(segment.path, segment.extent.size)

    def discard(self) -> None:
        while self._segments:
            self.drop_oldest()
        self.lost.add(self._tail_extent)
        self._tail, self._tail_extent = b"", Extent()

    def _stored_in(self, path: Path, extents: list[Extent]) -> None:
        starts = itertools.accumulate((extent.size for extent in extents), initial=0)
        self._segments = deque(map(_Segment, itertools.repeat(path), extents, starts))

    def _write_tail(self) -> None:
        try:
            if not self._segments or self._segments[-1].extent.size >= self._spool.each // 64:
                self._segments.append(_Segment(self._spool.allocate(self), Extent()))
            with self._segments[-1].path.open("ab") as file:
                file.write(self._tail)
        except (OSError, BackendFailure):
            self._keep_last_lines()
            return
        extent, self._tail, self._tail_extent = self._tail_extent, b"", Extent()
        self._segments[-1].extent.add(extent)
        self._spool.charge(extent.size)
        while self.written.size - self.lost.size > self._spool.each:
            self.drop_oldest()

    def _keep_last_lines(self) -> None:
        """A full disk loses the start of the output, and not the end, which says why."""
        while self._segments:
            self.drop_oldest()
        if len(self._tail) > _IN_MEMORY:
            last = self._tail[-_IN_MEMORY:].decode(errors="ignore").encode()
            last = last.partition(b"\n")[2] or last
            self.lost.add(Extent.of(self._tail[: -len(last)]))
            self._tail, self._tail_extent = last, Extent.of(last)


def _read(segment: _Segment, offset: int, size: int) -> bytes:
    try:
        with segment.path.open("rb") as file:
            file.seek((segment.stored_at or 0) + offset)
            return file.read(min(size, segment.extent.size - offset))
    except OSError as error:
        raise BackendFailure(
            f"The stored output cannot be read: {error.strerror}.", next_steps=[Step("try ", Ability.CAPTURE)]
        ) from None
