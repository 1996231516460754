"""A pane's response to a client's input."""

import asyncio
from dataclasses import dataclass, field

from tmux_mcp.model import Screen
from tmux_mcp.terminal.output.echo import Echo
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane.dialogue import Dialogue
from tmux_mcp.terminal.pane.events import Event, Gap, Output
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.screen.state import Activity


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
    dialogue: Dialogue | None = None  # if the input went to a REPL's prompt
    line_job: Job | None = None  # the command that a hooked shell made of the input; the transcript has it all
    numbering: asyncio.Task[None] | None = None  # gives that job its id

    def began(self, job: Job, numbering: asyncio.Task[None]) -> None:
        self.line_job, self.numbering = job, numbering

    def apply(self, event: Event) -> None:
        if isinstance(event, Gap) and event.what:
            self.streamed = False
            self.transcript.close()
            self.dialogue = None
        elif isinstance(event, Output) and self.streamed and (self.job is None or self.job.ended):
            self.transcript.feed(event.data)
