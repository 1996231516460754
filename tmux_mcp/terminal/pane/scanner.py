"""Looks for a pattern in a growing transcript."""

from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal.output.echo import Echo
from tmux_mcp.terminal.output.marks import Mark
from tmux_mcp.terminal.output.transcript import Transcript

_OVERLAP = 8192  # a match may begin this far before new output
_ECHO_SLACK = 65_536


class Scanner:
    """Looks for a pattern in what follows a mark, less the echo, reading each part about once."""

    def __init__(self, pattern: Pattern, echo: Echo | None = None, since: Mark | None = None) -> None:
        self._pattern, self._echo, self._since = pattern, echo or Echo(), since or Mark()
        self._transcript: Transcript | None = None
        self._scanned = 0
        self.line = ""  # of the last match

    def finds(self, transcript: Transcript) -> bool:
        if transcript is not self._transcript:
            self._transcript, self._scanned = transcript, 0
        since, was_replaced = self._since, transcript.has_dropped(self._since)
        offset, carried = max(self._scanned - _OVERLAP, since.offset), ""
        for number, block in enumerate(transcript.blocks(offset)):
            if not number and offset > since.offset and "\n" in block[:_OVERLAP]:
                block = block.partition("\n")[2]  # so that ^ matches only where a line begins
            elif not number and since.text and not was_replaced and self._pattern.found_in(block):
                block = since.less_what_it_held(block, self._pattern)
            if self.finds_in(carried + block, at_start=not (offset or number or since.text)):
                return True
            carried = block[block.find("\n", -_OVERLAP, -1) + 1 :][-_OVERLAP:]
        # Until the echo and the marked text have passed, go over them from their start, to count them off.
        if transcript.settled_size > since.offset + 4 * len(since.text) + 2 * self._echo.size + _ECHO_SLACK:
            self._scanned = transcript.settled_size
        replaced = transcript.replaced_since(since)
        if replaced and since.in_frame:
            replaced = since.less_what_it_held(replaced, self._pattern)
        return bool(replaced) and self.finds_in(replaced, at_start=False)

    def finds_in(self, text: str, *, at_start: bool = True) -> bool:
        if not self._pattern.found_in(text):
            return False
        first = next(self._pattern.lines_in(self._echo.removed_from(text, at_start=at_start)), None)
        self.line = first[1] if first else self.line
        return first is not None
