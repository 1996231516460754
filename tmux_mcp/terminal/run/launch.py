"""Gets one command into a shell that is at an empty prompt, and sees it start."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tmux_mcp.backends.logs.protocol import JOB_PREFIX
from tmux_mcp.errors import Ability, BackendFailure, Refused, Step
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.keys import ENTER
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.output.renderer import LineRenderer
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane.events import ScriptSent
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.run.hello import HelloLines
from tmux_mcp.terminal.screen.state import Observation
from tmux_mcp.terminal.shell import delivery
from tmux_mcp.terminal.shell.base import Plan, Shell
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import Markers
from tmux_mcp.terminal.shell.registry import SHELLS, identify
from tmux_mcp.terminal.terminal import Terminal


class Launch:
    """One command on its way to a shell: through a private file if they share one, or else through the terminal."""

    def __init__(
        self, term: Terminal, watch: Watch, observation: Observation, command: str, shown: bool, first_keys: bytes
    ) -> None:
        self._term, self._watch, self._observation = term, watch, observation
        self._shown, self._first_keys = shown, first_keys
        self._pane = observation.view.pane
        self._check_link = watch.failure_check()
        self._sent = False  # all that the shell needs, whether or not it arrived
        nonce, log, shell = Markers(visible=False).nonce, watch.stream.log, observation.state.shell
        self._log = log if log and not observation.state.redrawn and log.keep_for(nonce) else None
        self._ending = Ending.NONE
        self.dialect = observation.state.dialect  # behind a relay, known once it has run
        self._offset = watch.stream.position
        markers = Markers(visible=self._log is None, nonce=nonce)
        self.job = Job(term.client, observation.screen, markers, term.spool, shell.pid if shell else None, command)

    async def run(self) -> None:
        job, watch = self.job, self._watch
        after_job = Transcript(self._term.spool, LineRenderer(width=self._pane.width, keep_fullscreen=True))
        watch.begin(job, Response(after_job, self._observation.screen, job=job, streamed=self._log is not None))
        try:
            if not await self._through_file():
                await self._through_terminal()
        except BaseException as error:
            if self._sent and isinstance(error, BackendFailure):
                watch.tell(job, ScriptSent(job.ending, job.receipt, in_doubt_since=time.time()))
                step = Step("call ", Ability.WAIT, f" with job={job.id}")
                raise BackendFailure(f"{error.cause} The command may have started.", next_steps=[step]) from None
            await watch.abandon(job, self._log)
            raise

    async def _through_file(self) -> bool:
        """False, with nothing typed, if the shell cannot be handed a file."""
        dialect, foreground = self._observation.state.dialect, self._observation.foreground
        if not (dialect and foreground and foreground.shares_files):
            return False
        shell, nonce = SHELLS[dialect], self.job.markers.nonce
        try:
            folder = (self._log and self._log.local_folder) or self._term.scratch.path("")
        except BackendFailure:
            return False
        path, receipt = folder / nonce, folder / f"{JOB_PREFIX}{nonce}"
        line = self._padded(shell.local_line(path))
        try:
            try:
                if self._log is None:
                    receipt.write_text(" ")
                path.write_bytes(self._script(shell, line, receipt).encode())
            except OSError:
                return False
            await self._send(receipt, self._first_keys + line.encode() + ENTER)
            started = await self._expect(lambda: self.job.started, timing.COMMAND_START)
        finally:
            with suppress(OSError):
                path.unlink()  # also keeps a shell that wakes up late from running it
        await self._confirm_start(started)
        return True

    async def _through_terminal(self) -> None:
        job = self.job
        lines, keys = HelloLines(self._term, self._watch, self._observation, job), self._first_keys
        while job.hello is None:
            await self._paste(keys + lines.line.encode() + ENTER)
            await self._expect(lambda: job.hello is not None or lines.failed(), 2 * timing.COMMAND_START)
            if job.hello is None and not lines.advance():
                raise self._not_started() if job.markers.visible or await self._log_is_current() else self._log_lags()
            keys = b""
        shell, preamble = identify(job.hello)
        rows = int(job.markers.visible) + lines.extra_rows
        payload = delivery.remote_payload(preamble + self._script(shell, lines.line, None, rows))
        await self._send(None, payload)
        seconds = timing.COMMAND_START + len(payload) / timing.RELAY_BYTES_PER_SECOND
        await self._confirm_start(await self._expect(lambda: job.started, seconds))

    def _script(self, shell: Shell, line: str, receipt: Path | None, rows_below_line: int = 0) -> str:
        job, pane = self.job, self._pane
        shown = delivery.display(job.command if self._shown else None, line, pane.cursor_x, pane.width, rows_below_line)
        self._ending, self.dialect = shell.ending_of(job.command), shell.dialect
        self._term.met_shells.note(self._observation, shell.dialect)
        return shell.script(Plan(job.command, self._ending, job.markers, shown, str(receipt or "/dev/null")))

    def _padded(self, line: str) -> str:
        return delivery.padded(line, self._pane.cursor_x, self._pane.width)

    async def _send(self, receipt: Path | None, last_input: bytes) -> None:
        self._watch.tell(self.job, ScriptSent(self._ending, receipt))
        await self._term.history.begin(self.job, self._log, self._offset)
        self._sent = True
        await self._paste(last_input)

    async def _paste(self, data: bytes) -> None:
        await self._term.backend.paste(self._pane.id, data)
        self._watch.probing(None)

    async def _expect(self, happened: Callable[[], bool], seconds: float) -> bool:
        observer, on_screen = Observer(self._term, self._watch), self.job.markers.visible
        give_up = min(time.monotonic() + seconds, self._term.deadline + timing.COMMAND_START)
        while True:
            self._check_link()
            if happened() or self.job.ended or time.monotonic() >= give_up:
                return happened()
            await self._watch.changed(timing.START_POLL if on_screen else timing.START_RECHECK)
            if not happened() and (on_screen or observer.quiet_for >= timing.START_RECHECK):
                await observer.observe()

    async def _confirm_start(self, started: bool) -> None:
        """Raises if nothing ran. A missing start mark shows that only if the log is up to date."""
        job = self.job
        if not (started or job.ended or job.markers.visible or await self._log_is_current()):
            self._watch.tell(job, ScriptSent(job.ending, job.receipt, in_doubt_since=time.time()))
        elif not job.started and not (job.ended and job.lost):
            raise self._not_started()

    async def _log_is_current(self) -> bool:
        return await self._watch.stream.catch_up(self._observation.screen.pane)

    def _log_lags(self) -> Refused:
        cause = f"The output of pane {self._pane.id} is not reaching its log, as on an overloaded machine. Nothing ran."
        return Refused(cause, next_steps=[Step("try again"), Step("use a new pane from ", Ability.CREATE_WINDOW)])

    def _not_started(self) -> Refused:
        return Refused(
            f"Pane {self._pane.id} looked like a shell prompt, but no shell started the command. "
            "Commands run in bash, zsh, fish, POSIX sh, tcsh, nushell and xonsh.",
            next_steps=[Step("see what is there with ", Ability.CAPTURE, ", and type to it with ", Ability.SEND_TEXT)],
        )
