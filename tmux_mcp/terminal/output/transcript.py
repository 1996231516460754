"""Keeps a stream of output as plain text, of any length, in constant memory."""

from collections.abc import Iterator
from pathlib import Path

from tmux_mcp.model import Facts, Mask, Report
from tmux_mcp.terminal.output.clipping import USUAL_ROOM, Room, clip
from tmux_mcp.terminal.output.marks import Mark
from tmux_mcp.terminal.output.renderer import LineRenderer
from tmux_mcp.terminal.output.spool import Extent, Log, Spool
from tmux_mcp.terminal.output.suggestions import Suggestions

_BLOCK = 1 << 19
_WIDEST_CHAR = 4


class Transcript:
    """The plain text of one stream of output, stored as it arrives and readable by line or offset."""

    def __init__(self, spool: Spool, folder: LineRenderer | None = None) -> None:
        self._renderer: LineRenderer | None = folder or LineRenderer()
        self.suggestions = Suggestions(self._renderer)
        self.spool, self._log = spool, Log(spool)
        self._ends_with_newline = self.was_fed = False
        self._dropped_frames, self._replaced, self._replaced_chars = 0, "", 0  # once the renderer has gone

    @classmethod
    def of(cls, spool: Spool, text: str) -> "Transcript":
        transcript = cls(spool)
        transcript.feed(text.encode())
        transcript.close()
        return transcript

    @classmethod
    def stored(cls, spool: Spool, path: Path | None, lost: Extent, dropped_frames: int) -> "Transcript":
        """Of a file that holds another's blocks, or of nothing if it is gone. `lost` came before it."""
        transcript = cls(spool)
        transcript.close()
        transcript._log.load(path, lost)
        transcript._ends_with_newline = transcript.last_text(1)[-1:] in ("", "\n")
        transcript._dropped_frames = dropped_frames
        return transcript

    def moved_to(self, path: Path) -> None:
        self._log.moved_to(path)

    def feed(self, data: bytes) -> None:
        if self._renderer and data:
            self.was_fed = True
            self.suggestions.saw(data)
            self._store(self._renderer.feed(data))

    def close(self) -> None:
        if self._renderer:
            self._store(self._renderer.feed(b"") + self._renderer.editable)
            self._replaced_chars = self._renderer.replaced_chars
            self._dropped_frames, self._replaced, self._renderer = self.dropped_frames, self.replaced, None

    def discard(self) -> None:
        self._renderer = None
        self._log.discard()

    @property
    def went_fullscreen(self) -> bool:
        return self._renderer is not None and self._renderer.went_fullscreen

    @property
    def settled_size(self) -> int:
        """The bytes before this offset will not be redrawn."""
        return self._log.written.size

    @property
    def size(self) -> int:
        return self.settled_size + len(self._editable.encode())

    @property
    def line_count(self) -> int:
        editable = self._editable
        unfinished = not editable.endswith("\n") if editable else self.size and not self._ends_with_newline
        return self._log.written.newlines + editable.count("\n") + bool(unfinished)

    @property
    def cursor_line(self) -> tuple[int, str]:
        """Its number and its text."""
        above, text = self._renderer.cursor_line if self._renderer else (0, "")
        return self._log.written.newlines + above + 1, text

    @property
    def dropped_frames(self) -> int:
        return self._renderer.dropped_frames if self._renderer else self._dropped_frames

    @property
    def replaced(self) -> str:
        """The latest of the frames that were dropped, in which a wait may still find its text."""
        return self._renderer.replaced if self._renderer else self._replaced

    def replaced_since(self, mark: Mark) -> str:
        count = (self._renderer.replaced_chars if self._renderer else self._replaced_chars) - mark.replaced_chars
        return self.replaced[-count:] if count > 0 else ""

    def mark(self) -> Mark:
        renderer, place = self._renderer, (self.settled_size, self._log.written.newlines + 1)
        if renderer is None:
            return Mark(*place, "", self._dropped_frames, self._replaced_chars)
        return Mark(*place, self._editable, renderer.dropped_frames, renderer.replaced_chars, renderer.in_frame)

    def first_line_after(self, mark: Mark) -> int:
        return mark.line if self.has_dropped(mark) else mark.next_line

    def has_dropped(self, mark: Mark) -> bool:
        """Whether the frame that the mark holds has gone."""
        return mark.in_frame and (self.dropped_frames > mark.dropped_frames or bool(self.replaced_since(mark)))

    @property
    def lost(self) -> Extent:
        return self._log.lost

    @property
    def loss(self) -> Facts:
        lost = self._log.lost
        facts: Facts = {"lost_lines": lost.newlines, "lost_bytes": lost.size} if lost.size else {}
        return facts | {"dropped_frames": frames} if (frames := self.dropped_frames) else facts

    def last_text(self, size: int) -> str:
        return self._read(max(self.size - size, self._log.lost.size), size).decode(errors="ignore")

    def blocks(self, offset: int = 0) -> Iterator[str]:
        """The text from a byte offset on, cut between lines wherever a line fits in a block."""
        while data := self._read(offset := max(offset, self._log.lost.size), _BLOCK):
            if len(data) == _BLOCK:
                data = data[: data.rfind(b"\n") + 1] or data.decode(errors="ignore").encode()
            offset += len(data)
            yield data.decode(errors="ignore")

    def numbered_blocks(self, start_line: int, mask: Mask = str) -> Iterator[tuple[int, str]]:
        """Blocks from the start of a line on, each with the number of its first line."""
        passed = self._log.before_line(start_line)
        number = passed.newlines + 1
        for block in self.blocks(passed.size):
            following = number + block.count("\n")
            if number >= start_line:
                yield number, mask(block)
            elif following >= start_line:
                yield start_line, mask(block).split("\n", start_line - number)[-1]
            number = following

    def preview(self, start_line: int = 1, room: Room = USUAL_ROOM) -> Report:
        """The text from a line on, fitted into a reply."""
        skipped = self._before(start_line)
        editable = self._editable
        chars = self._log.written.chars + len(editable) - skipped.chars
        start = self._read(skipped.size, (room.chars + 1) * _WIDEST_CHAR).decode(errors="ignore")
        if chars <= room.chars + 1:
            fitted = clip(start.removesuffix("\n"), room)
        else:
            span = (room.tail + 3) * _WIDEST_CHAR
            end = self._read(max(self.size - span, skipped.size), span).decode(errors="ignore")
            lines = self.line_count - skipped.newlines
            fitted = room.cut(start, end.removesuffix("\n"), chars - end.endswith("\n"), lines)
        return Report(self.loss | fitted.facts, fitted.text)

    @property
    def _editable(self) -> str:
        return self.suggestions.removed_from(self._renderer) if self._renderer else ""

    def _store(self, text: str) -> None:
        if text:
            self._log.append(text)
            self._ends_with_newline = text.endswith("\n")

    def _read(self, offset: int, size: int) -> bytes:
        data = self._log.read(offset, size)
        if len(data) < size:
            start = max(offset - self.settled_size, 0)
            data += self._editable.encode()[start : start + size - len(data)]
        return data

    def _before(self, line: int) -> Extent:
        passed = self._log.before_line(line)
        blocks = self.blocks(passed.size)
        while passed.newlines < line - 1 and (block := next(blocks, "")):
            wanted = line - 1 - passed.newlines
            if block.count("\n") >= wanted:
                block = block[: len(block) - len(block.split("\n", wanted)[-1])]
            passed.add(Extent(len(block.encode()), len(block), block.count("\n")))
        return passed
