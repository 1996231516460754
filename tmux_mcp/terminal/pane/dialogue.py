"""Tells a REPL's answers from the echo of what was entered, and sees its next prompt come.

It reads the rendered text, as line editors differ in how they redraw and agree on what they leave on the screen.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tmux_mcp.programs import lookup
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.screen.repls import Repl

_LINES_BEFORE_ECHO = 50  # of an earlier line's output, or of something in the background


@dataclass(frozen=True)
class _Entry:
    """Text that was entered with the cursor on this line of the transcript."""

    line: int
    text: str


class Dialogue:
    """One call's entries in a REPL, within the transcript of its response."""

    def __init__(self, repl: Repl, transcript: Transcript) -> None:
        self.repl, self._transcript = repl, transcript
        self._entries: list[_Entry] = []
        self._doubted_size = -1
        self.is_confirmed = False  # the terminal's modes say that the program is reading
        self.unsent_lines = 0  # held back, as something else would have read them

    def entering(self, text: str) -> None:
        self._entries.append(_Entry(self._transcript.cursor_line[0], text))

    def doubt_prompt(self) -> None:
        """The program is not reading, so its output only looks like one."""
        self._doubted_size = self._transcript.size

    @property
    def prompt(self) -> str | None:
        """The one at the cursor, if it came after the last entry."""
        (number, line), entry = self._transcript.cursor_line, self._entries[-1]
        prompt = self.repl.prompt_in(line) if number > entry.line else None
        if prompt is None or self._doubted_size == self._transcript.size:
            return None
        if "\n" in entry.text and lookup.asks_for_more(prompt):
            return None  # an editor shows that on each row of a block, before it has seen Enter
        echo, is_whole = self._echo_of(entry, before=number)
        return prompt if is_whole and echo.stop <= number else None

    @property
    def is_at_bare_prompt(self) -> bool:
        """With nothing before it on its row: `~> ` only ends like node's."""
        return self.prompt == self._transcript.cursor_line[1]

    @property
    def is_echoing(self) -> bool:
        """Whether the cursor is still within the last entry."""
        number, entry = self._transcript.cursor_line[0], self._entries[-1]
        echo, is_whole = self._echo_of(entry, before=number)
        return not is_whole and echo.stop >= number

    @property
    def may_be_asking(self) -> bool:
        """Whether the cursor stands after some text of the program's, as at a prompt that it has not shown before."""
        number, line = self._transcript.cursor_line
        return number > self._entries[-1].line and bool(line.strip())

    def answers(self, start_line: int = 1) -> Iterator[str]:
        """The transcript's text, less the echoes."""
        ends = [*(entry.line for entry in self._entries[1:]), self._transcript.cursor_line[0]]
        echoes = [self._echo_of(entry, before=end)[0] for entry, end in zip(self._entries, ends, strict=True)]
        prompted = {entry.line for entry in self._entries[1:]}
        for first, block in self._transcript.numbered_blocks(start_line):
            if first >= max(echo.stop for echo in echoes):
                yield block
                continue
            dropped = {number for echo in echoes for number in echo}
            lines = block.split("\n")
            for number, line in enumerate(lines, start=first):
                ending = "\n" * (number < first + len(lines) - 1)
                if number not in dropped:
                    yield line + ending
                elif number in prompted and (printed := self.repl.split(line)[0]):
                    yield printed + ending  # an answer that did not end its line

    def _echo_of(self, entry: _Entry, *, before: int) -> tuple[range, bool]:
        """The lines that show an entry, and whether its end is among them. Spaces are left out, as editors pad."""
        typed = [_squeezed(line) for line in entry.text.split("\n")]
        rest, rows_left, start, stop = "".join(typed), len(typed), None, entry.line
        for number, line in self._lines(entry.line, before):
            is_typed = bool(line.strip()) and rest.startswith(_squeezed(line))  # even if it looks like a prompt
            _, prompt, shown = ("", "", line) if is_typed else self.repl.split(line)
            shown = _squeezed(shown if prompt else line)
            piece = shown if rest.startswith(shown) else shown.removesuffix("\\").removeprefix("⋮")  # marks of wrapping
            if rest.startswith(piece) and (piece or not line.strip()) and (rest or start is None):
                rest = rest[len(piece) :]
                rows_left = max(rows_left, 2) if piece and not (rest or typed[-1]) else rows_left  # the blank is due
            elif prompt and rest:  # a block that is taller than the screen is shown in part
                rest = rest.partition(piece)[2] if piece and piece in rest else rest
            elif prompt and shown in typed and (shown or start is None or rows_left > 0):
                pass
            elif start is None and number < entry.line + _LINES_BEFORE_ECHO:
                continue
            elif not self.repl.is_notice(line):
                break
            start, stop, rows_left = start or number, number + 1, rows_left - bool(prompt or start is None)
        return range(start or stop, stop), start is not None and not rest

    def _lines(self, start: int, stop: int) -> Iterator[tuple[int, str]]:
        for first, block in self._transcript.numbered_blocks(start):
            for number, line in enumerate(block.removesuffix("\n").split("\n"), start=first):
                if number >= stop:
                    return
                yield number, line


def _squeezed(text: str) -> str:
    return "".join(text.replace("^I", "").split())
