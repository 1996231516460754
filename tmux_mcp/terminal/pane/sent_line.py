"""Makes a job of a line that a client typed at a prompt, once that shell's hooks say that it has begun."""

import asyncio

from tmux_mcp.backends.logs.protocol import LogReader
from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal.pane.events import CommandStart, Event, Gap, Paused, Prompt, ScriptSent
from tmux_mcp.terminal.pane.history import History
from tmux_mcp.terminal.pane.hooked_shell import HookedShell
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.screen.state import State
from tmux_mcp.terminal.shell.endings import Ending, ending_of
from tmux_mcp.terminal.shell.markers import Markers

_COMPARED_CHARS = 12
_LONGEST_ECHO = 20_000


class SentLine:
    """One entered line. Its job takes the token of its prompt, which only the start mark tells."""

    def __init__(self, client: str, line: str, state: State, response: Response, log: LogReader, offset: int) -> None:
        self.is_settled = False
        self._client, self._line, self._state, self._response = client, line, state, response
        self._log, self._offset = log, offset

    def job_at(self, event: Event, shell: HookedShell, history: History) -> Job | None:
        """The job that this event begins. Marks that come before the line's echo are an earlier line's."""
        if isinstance(event, Gap) or (isinstance(event, Prompt) and self._is_echoed()):
            self.is_settled = True
        if not (isinstance(event, CommandStart | Paused) and self._is_echoed()):
            return None
        self.is_settled, response, state = True, self._response, self._state
        if not (response.before and shell.has_made(event.nonce, state) and self._log.keep_for(event.nonce)):
            return None
        markers, pid = Markers(visible=False, nonce=event.nonce), state.shell.pid if state.shell else None
        job = Job(self._client, response.before, markers, response.transcript.spool, pid, self._line)
        ending = ending_of(self._line, fish=state.dialect is Dialect.FISH)
        job.apply(ScriptSent(Ending.REPLACES if ending is Ending.BY_ACCIDENT else ending))  # it has no subshell
        response.began(job, asyncio.create_task(self._store(job, history)))
        return job

    async def _store(self, job: Job, history: History) -> None:
        await history.begin(job, self._log, self._offset)
        if job.ended:
            history.ended(job)

    def _is_echoed(self) -> bool:
        """Spaces are left out, as each editor wraps in its own way."""
        typed = "".join(self._response.echo.typed.split())
        shown = "".join(self._response.transcript.last_text(_LONGEST_ECHO).split())
        return typed[:_COMPARED_CHARS] in shown or typed[-_COMPARED_CHARS:] in shown
