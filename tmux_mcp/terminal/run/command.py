"""Runs a command in a pane's live shell."""

import time
from collections.abc import Callable
from pathlib import Path

import anyio

from tmux_mcp.errors import Ability, BackendFailure, Refused, Step
from tmux_mcp.model import Report, Screen, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import targets, timing
from tmux_mcp.terminal.keys import ENTER
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.output.renderer import LineRenderer
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane.cached_screen import can_keep_screen
from tmux_mcp.terminal.pane.events import CommandStart, ScriptSent
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.run.readiness import Readiness
from tmux_mcp.terminal.screen.state import Observation
from tmux_mcp.terminal.shell import delivery
from tmux_mcp.terminal.shell.base import Plan, Shell
from tmux_mcp.terminal.shell.markers import Markers
from tmux_mcp.terminal.shell.registry import SHELLS, identify
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.loop import Wait
from tmux_mcp.terminal.wait.rules import Goal


async def run_command(
    term: Terminal, target: Target, command: str, timeout: float, pattern: Pattern | None, *, shown: bool = True
) -> Report:
    """A command that is not `shown` leaves nothing on the screen, if it prints nothing."""
    goal = Goal(term.until(timeout), pattern)
    prompt_by = term.until(max(timeout, timing.SHORTEST_WAIT_FOR_PROMPT))
    known = term.known_watch(target)
    screen = (known and await known.unchanged_screen()) or await targets.look(term, target)
    await targets.refuse_own_pane(term, screen.pane)
    watch = term.watch(screen.pane.id)
    with watch.in_use():
        async with watch.command_lock.taken(screen.pane, prompt_by) as queued:
            async with watch.input_lock.taken(screen.pane, term.deadline) as waited:
                job, observation = await _start(
                    term, watch, command, shown, None if queued or waited else screen, prompt_by
                )
            report = await Wait(term, watch, goal, job=job).run()
    if job.ended and target.pane_id and can_keep_screen(observation.foreground):
        watch.look_ahead(observation.screen.pane)
    return report


async def _start(
    term: Terminal, watch: Watch, command: str, shown: bool, screen: Screen | None, prompt_by: float
) -> tuple[Job, Observation]:
    if not watch.stream.is_open:
        await watch.follow()
        screen = None
    readiness = Readiness(term, watch, prompt_by)
    observation = await readiness.wait_for_prompt(screen)
    # From the first key on, a cancel would leave the line half typed.
    with anyio.CancelScope(shield=True):
        launch = _Launch(
            term, watch, observation, command, shown, first_keys=await readiness.clear_to_type(observation)
        )
        await launch.run()
    return launch.job, observation


class _Launch:
    """Gets one script into the shell, and sees it start."""

    def __init__(
        self, term: Terminal, watch: Watch, observation: Observation, command: str, shown: bool, first_keys: bytes
    ) -> None:
        self._term, self._watch, self._observation = term, watch, observation
        self._command, self._shown, self._first_keys = command, shown, first_keys
        self._pane = observation.view.pane
        self._check_link = watch.failure_check()
        self._sent = False  # all that the shell needs, whether or not it arrived
        self._markers = Markers(visible=not watch.stream.is_open or observation.state.redrawn)
        shell = observation.state.shell
        self.job = Job(term.client, observation.screen, self._markers, term.spool, shell.pid if shell else None)

    async def run(self) -> None:
        term, watch, state, foreground = self._term, self._watch, self._observation.state, self._observation.foreground
        after_job = Transcript(term.spool, LineRenderer(width=self._pane.width, keep_fullscreen=True))
        streamed = not self._markers.visible
        watch.begin(self.job, Response(after_job, self._observation.screen, job=self.job, streamed=streamed))
        try:
            if state.dialect and foreground and foreground.shares_files:
                await self._through_file(SHELLS[state.dialect])
            else:
                await self._through_terminal()
        except BaseException as error:
            if self._sent and isinstance(error, BackendFailure):
                watch.tell(self.job, CommandStart(self._markers.nonce))
                term.jobs.add(self.job)
                raise BackendFailure(
                    f"{error.cause} The command may have started.",
                    next_steps=[Step("call ", Ability.WAIT, f" with job={self.job.id}")],
                ) from None
            watch.abandon(self.job)
            raise
        term.jobs.add(self.job)

    async def _through_file(self, shell: Shell) -> None:
        path = self._term.scratch.path(self._markers.nonce)
        line = self._padded(shell.local_line(path))
        try:
            path.write_bytes(self._script(shell, line, path.with_suffix(".status")).encode())
            self._sent = True
            await self._submit(line)
            await self._expect(lambda: self.job.started, timing.COMMAND_START)
        except OSError as error:
            raise BackendFailure(f"Cannot write {path}: {error.strerror}. Free space there, or set TMPDIR.") from None
        finally:
            path.unlink(missing_ok=True)  # also keeps a shell that wakes up late from running it

    async def _through_terminal(self) -> None:
        line = self._padded(delivery.remote_line(self._markers))
        await self._submit(line)
        await self._expect(lambda: self.job.hello is not None, 2 * timing.COMMAND_START)
        shell, preamble = identify(self.job.hello or "")
        payload = delivery.remote_payload(preamble + self._script(shell, line, None, int(self._markers.visible)))
        self._sent = True
        await self._term.backend.paste(self._pane.id, payload)
        await self._expect(
            lambda: self.job.started, timing.COMMAND_START + len(payload) / timing.RELAY_BYTES_PER_SECOND
        )

    def _script(self, shell: Shell, line: str, receipt: Path | None, rows_below_line: int = 0) -> str:
        self._watch.tell(self.job, ScriptSent(shell.ending_of(self._command), receipt))
        shown = delivery.display(
            self._command if self._shown else None, line, self._pane.cursor_x, self._pane.width, rows_below_line
        )
        return shell.script(Plan(self._command, self.job.ending, self._markers, shown, str(receipt or "/dev/null")))

    def _padded(self, line: str) -> str:
        return delivery.padded(line, self._pane.cursor_x, self._pane.width)

    async def _submit(self, line: str) -> None:
        await self._term.backend.paste(self._pane.id, self._first_keys + line.encode() + ENTER)
        self._watch.probing(None)

    async def _expect(self, happened: Callable[[], bool], seconds: float) -> None:
        observer = Observer(self._term, self._watch)
        give_up = min(time.monotonic() + seconds, self._term.deadline + timing.COMMAND_START)
        while True:
            self._check_link()
            if happened():
                return
            if self.job.ended or time.monotonic() >= give_up:
                raise Refused(
                    f"Pane {self._pane.id} looked like a shell prompt, but no shell started the command. "
                    "Commands run in bash, zsh, fish and POSIX sh.",
                    next_steps=[
                        Step("see what is there with ", Ability.CAPTURE, ", and type to it with ", Ability.SEND_TEXT)
                    ],
                )
            await self._watch.changed(timing.START_POLL if self._markers.visible else timing.START_RECHECK)
            if not happened() and (self._markers.visible or observer.quiet_for >= timing.START_RECHECK):
                await observer.observe()
