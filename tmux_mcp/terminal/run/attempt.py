"""Holds what the ways of getting a command into a shell share: its job, and the watch for its start."""

import time
from collections.abc import Callable
from pathlib import Path

from tmux_mcp.backends.shortcuts import paste_unseen
from tmux_mcp.errors import Ability, Refused, Step
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.pane.events import ScriptSent
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen.state import Observation
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import Markers
from tmux_mcp.terminal.terminal import Terminal


class PromptChanged(Refused):
    """The shell declined a request, as its line was no longer as we had seen it."""


class Attempt:
    """One command on its way to a shell that is at an empty prompt."""

    def __init__(self, term: Terminal, watch: Watch, observation: Observation, command: str, shown: bool) -> None:
        self.term, self.watch, self.observation, self.shown = term, watch, observation, shown
        self.dialect = observation.state.dialect  # behind a relay, known once the shell has spoken
        self.is_sent = False  # all that the shell needs, whether or not it arrived
        nonce, log, shell = Markers(visible=False).nonce, watch.stream.log, observation.state.shell
        self.log = log if log and not observation.state.redrawn and log.keep_for(nonce) else None
        markers = Markers(visible=self.log is None, nonce=nonce)
        self.job = Job(term.client, observation.screen, markers, term.spool, shell.pid if shell else None, command)
        self._check_link = watch.failure_check()
        self._offset = watch.stream.position

    async def send(self, ending: Ending, receipt: Path | None, last_input: bytes) -> None:
        self.watch.tell(self.job, ScriptSent(ending, receipt))
        if not self.job.id:
            await self.term.history.begin(self.job, self.log, self._offset)
        self.is_sent = True
        await self.paste(last_input)

    async def paste(self, data: bytes) -> None:
        await paste_unseen(self.term.backend, self.job.pane_id, data)
        self.watch.probing(None)

    async def expect(self, happened: Callable[[], bool], seconds: float) -> bool:
        observer, on_screen = Observer(self.term, self.watch), self.job.markers.visible
        give_up = min(time.monotonic() + seconds, self.term.deadline + timing.COMMAND_START)
        while True:
            self._check_link()
            if happened() or self.job.ended or time.monotonic() >= give_up:
                return happened()
            await self.watch.changed(timing.START_POLL if on_screen else timing.START_RECHECK)
            if not happened() and (on_screen or observer.quiet_for >= timing.START_RECHECK):
                await observer.observe()

    async def confirm_start(self, happened: Callable[[], bool]) -> None:
        """Raises if nothing ran. A missing start mark shows that only if the log is up to date."""
        job = self.job
        if not (happened() or job.ended or job.markers.visible or await self._log_is_current()):
            self.leave_in_doubt()
        elif not happened() and not (job.ended and job.lost):
            raise self._not_started()

    def leave_in_doubt(self) -> None:
        self.watch.tell(self.job, ScriptSent(self.job.ending, self.job.receipt, in_doubt_since=time.time()))

    async def no_answer(self) -> Refused:
        """For a line that cannot have run the command yet."""
        if self.job.markers.visible or await self._log_is_current():
            return self._not_started()
        return log_lags(self.job.pane_id)

    async def _log_is_current(self) -> bool:
        return await self.watch.stream.catch_up(self.observation.screen.pane)

    def _not_started(self) -> Refused:
        return Refused(
            f"Pane {self.job.pane_id} looked like a shell prompt, but no shell started the command. "
            "Commands run in bash, zsh, fish, POSIX sh, tcsh, nushell and xonsh.",
            next_steps=[Step("see what is there with ", Ability.CAPTURE, ", and type to it with ", Ability.SEND_TEXT)],
        )


def log_lags(pane_id: str) -> Refused:
    cause = f"The output of pane {pane_id} is not reaching its log, as on an overloaded machine. Nothing ran."
    return Refused(cause, next_steps=[Step("try again"), Step("use a new pane from ", Ability.CREATE_WINDOW)])
