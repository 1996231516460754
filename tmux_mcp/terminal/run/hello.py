"""Finds the line that makes a shell behind a relay say hello, and has the policy judge a foreign shell's command."""

from dataclasses import replace
from typing import NamedTuple

from tmux_mcp.errors import Denied, Step
from tmux_mcp.model import Pane, Reading, Submission, cells
from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.run.empty_line import KILL_LINE
from tmux_mcp.terminal.screen.foreign import complaining_in, squeezed
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.shell import delivery
from tmux_mcp.terminal.shell.registry import FOREIGN_SHELLS
from tmux_mcp.terminal.terminal import Terminal

_FOREIGN = {shell.dialect: shell for shell in FOREIGN_SHELLS}


def vet_for(term: Terminal, dialect: Dialect | None, command: str) -> None:
    """Raises if the policy admitted the command as bash, and does not allow it in this foreign shell."""
    if not (term.vet and dialect):
        return
    try:
        term.vet([Submission(command, Reading.PROGRAM, dialect.value)])
    except Denied as denial:
        steps = [Step(f"repeat the call, now that the shell is known to be {dialect}")] if denial.next_steps else []
        raise Denied(denial.cause, of_text=denial.of_text, rule=denial.rule, next_steps=steps) from None


class _Failure(NamedTuple):
    """Where and how to try again after a line that the shell did not take."""

    at: Pane
    dialect: Dialect | None
    first_keys: bytes = b""


class HelloLines:
    """The lines to try at one prompt: that of the shell last met there, the usual one, then that of a complainer.

    Each does nothing in the other shells. Another is typed only at the prompt that follows the last one's failure.
    """

    def __init__(self, term: Terminal, watch: Watch, observation: Observation, job: Job) -> None:
        self._term, self._watch, self._first, self._job = term, watch, observation, job
        self._at = observation.view.pane  # with the cursor where the present line starts
        self._tried = [observation.state.foreign]  # None stands for the usual line

    @property
    def line(self) -> str:
        dialect, markers, pane = self._tried[-1], self._job.markers, self._at
        line = _FOREIGN[dialect].remote_line(markers) if dialect else delivery.remote_line(markers)
        return delivery.padded(line, pane.cursor_x, pane.width)

    @property
    def extra_rows(self) -> int:
        """How much further up the first prompt is than it would be, had the present line been typed there."""
        first, last, length = self._first.view.pane, self._at, cells(self.line)
        between = max(last.history_size + last.cursor_y - first.history_size - first.cursor_y, 0)
        return between + (last.cursor_x + length) // first.width - (first.cursor_x + length) // first.width

    def failed(self) -> bool:
        return self._failure() is not None

    def advance(self) -> bytes | None:
        """Goes on to the next line, and returns the keys to send before it. None if there is to be no other try."""
        if not (failure := self._failure()):
            return None
        self._at, dialect, keys = failure
        if dialect:
            self._term.met_shells.note(self._first, dialect)
        if dialect in self._tried:
            return None
        vet_for(self._term, dialect, self._job.command)
        self._tried.append(dialect)
        return keys

    def _failure(self) -> _Failure | None:
        screen, foreground = self._watch.last_screen, self._first.foreground
        if screen is None or self._job.hello is not None:
            return None
        now = Observation.of(screen, foreground)
        pane, line = now.view.pane, squeezed([self.line])
        start, nonce, end = line.partition(self._job.markers.nonce)
        after_nonce = squeezed(now.view.lines).partition(start + nonce)[2]
        if len(after_nonce) <= len(end):
            return None
        if now.state.activity is Activity.PROMPT:
            dialect = None if self._tried[-1] else complaining_in(after_nonce)
            return _Failure(pane, dialect) if dialect or self._tried[-1] else None
        if self._tried[-1] and "fish:" in after_nonce and after_nonce.endswith(line):  # it offers a bad line again
            column = self._at.cursor_x
            row = pane.cursor_y - (column + cells(self.line)) // pane.width
            return _Failure(replace(pane, cursor_x=column, cursor_y=row), None, KILL_LINE)
        return None
