"""A pane's response to a client's input, and the search for a pattern in it."""

import asyncio
from dataclasses import dataclass, field

from tmux_mcp.model import Screen
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal.output.echo import Echo
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane.dialogue import Dialogue
from tmux_mcp.terminal.pane.events import Event, Gap, Output
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.screen.state import Activity

_OVERLAP = 8192  # a match may begin this far before new output
_ECHO_SLACK = 65_536


@dataclass(eq=False)
class Response:
    """What a pane has printed since one client last typed there, and what that client typed."""

    transcript: Transcript
    before: Screen | None = None  # None if the client has not typed, and so the whole screen counts
    activity_before: Activity | None = None
    echo: Echo = field(default_factory=Echo)
    unsent_line: str = ""  # typed and not yet submitted
    job: Job | None = None  # its output comes first; the transcript has what followed it
    streamed: bool = True  # False if the stream has gaps, so that the scrollback must serve
    dialogue: Dialogue | None = None  # the same without echoes, if the input went to a REPL's prompt
    line_job: Job | None = None  # the command that a hooked shell made of the input; the transcript has it all
    numbering: asyncio.Task[None] | None = None  # gives that job its id

    def began(self, job: Job, numbering: asyncio.Task[None]) -> None:
        self.line_job, self.numbering = job, numbering

    def apply(self, event: Event) -> None:
        if isinstance(event, Gap) and event.what:
            self.streamed = False
            self.transcript.close()
            if self.dialogue:
                self.dialogue.lose_track()
        elif isinstance(event, Output) and self.streamed and (self.job is None or self.job.ended):
            self.transcript.feed(event.data)
            if self.dialogue:
                self.dialogue.feed(event.data)

    def discard(self) -> None:
        self.transcript.discard()
        if self.dialogue:
            self.dialogue.answer.discard()


class Scanner:
    """Looks for a pattern in a growing transcript, reading each part about once."""

    def __init__(self, pattern: Pattern, echo: Echo | None = None) -> None:
        self._pattern, self._echo = pattern, echo or Echo()
        self._transcript: Transcript | None = None
        self._scanned = 0

    def finds(self, transcript: Transcript) -> bool:
        if transcript is not self._transcript:
            self._transcript, self._scanned = transcript, 0
        offset = max(self._scanned - _OVERLAP, 0)
        carried = ""
        for number, block in enumerate(transcript.blocks(offset)):
            if offset and not number and "\n" in block[:_OVERLAP]:
                block = block.partition("\n")[2]  # so that ^ matches only where a line begins
            if self.finds_in(carried + block, at_start=not offset and not number):
                return True
            carried = block[block.find("\n", -_OVERLAP, -1) + 1 :][-_OVERLAP:]
        # Until the echo has passed, go over it from its start, where it can be counted off.
        if transcript.settled_size > 2 * self._echo.size + _ECHO_SLACK:
            self._scanned = transcript.settled_size
        return bool(transcript.replaced) and self.finds_in(transcript.replaced, at_start=False)

    def finds_in(self, text: str, *, at_start: bool = True) -> bool:
        found_in = self._pattern.found_in
        return found_in(text) and found_in(self._echo.removed_from(text, at_start=at_start))
