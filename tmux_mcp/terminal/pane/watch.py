"""All that this server knows of one pane, shared by every call there."""

import asyncio
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import anyio

from tmux_mcp.backends.logs.protocol import LogReader, logs_of
from tmux_mcp.backends.protocol import Backend
from tmux_mcp.errors import BackendFailure, NotFound, TmuxMcpError
from tmux_mcp.model import Pane, Screen
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.lines.pending import PendingLine
from tmux_mcp.terminal.pane.events import Event, Gap, NoMarkComing, Output, PaneExited, SeenIn
from tmux_mcp.terminal.pane.history import History
from tmux_mcp.terminal.pane.hooked_shell import HookedShell
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.locks import LockFile, LockKind, PaneLock
from tmux_mcp.terminal.pane.paste_mode import PasteMode
from tmux_mcp.terminal.pane.replay import is_in, replayed
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.pane.sent_line import SentLine
from tmux_mcp.terminal.pane.stream import PaneStream
from tmux_mcp.terminal.pane.told import Marks, Told
from tmux_mcp.terminal.pane.wakeup import Wakeup

_PROMPTS_KEPT = 200


class Watch:
    """Holds a pane's stream, its running jobs, each client's response and its locks. Others only call it."""

    def __init__(
        self,
        backend: Backend,
        pane_id: str,
        hold: float,
        locks: LockFile | None = None,
        forget: Callable[[], object] = lambda: None,
        history: History | None = None,
    ) -> None:
        """Without a history, its jobs are not stored, and its log ends with this process."""
        self.pane_id = pane_id
        locks = locks or LockFile()
        self.input_lock, self.command_lock = PaneLock(LockKind.INPUT, locks), PaneLock(LockKind.COMMAND, locks)
        self.stream = PaneStream(logs_of(backend), pane_id, self._dispatch)
        self.jobs: list[Job] = []  # running, outermost first: `ssh host`, then a command there
        self.responses: dict[str, Response] = {}  # by client
        self.empty_prompts: dict[str, str] = {}  # what stood left and right of the cursor with nothing typed
        self.probed_prompt: str | None = None  # while a key of ours may stand after it
        self.pending_line = PendingLine()
        self.last_screen: Screen | None = None
        self.checked_for_typing: Pane | None = None
        self.paste_mode = PasteMode()
        self.shell = HookedShell(self.paste_mode)
        self.last_job_end = 0.0
        self._backend, self._hold, self._forget = backend, hold, forget
        self._history, self._taking_up = history, anyio.Lock(fast_acquire=True)
        self._told: defaultdict[str, Told] = defaultdict(Told)  # by client
        self._changed = Wakeup()
        self._sent_line: SentLine | None = None
        self._users = 0
        self._followed: list[Response] = []
        self._timer: asyncio.TimerHandle | None = None
        self._releasing: asyncio.Task[None] | None = None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            self._release_later()

    async def follow(self) -> None:
        """Opens the stream if the pane's output can be had, and takes up what other servers left running."""
        if await self._open_stream():
            await self.take_up_jobs()

    async def take_up_jobs(self) -> None:
        """Replays the jobs that other servers began here, and follows those that still run."""
        if self._history is None:
            return
        with self.in_use():
            async with self._taking_up:
                if not (records := await self._history.unknown_unfinished(self.pane_id)):
                    return
                try:
                    pane = (await self._backend.look(self.pane_id)).pane
                except NotFound:
                    pane = None
                if any(is_in(record, pane) and record.beginning.log for record in records):
                    await self._open_stream()
                with self.stream.paused():
                    for record in records:
                        if job := await replayed(self._history, self.stream, record, pane):
                            self.jobs = sorted([*self.jobs, job], key=lambda each: each.began_at)

    async def _open_stream(self) -> bool:
        history = self._history
        homes = history.log_homes() if history else [Path(tempfile.gettempdir())]
        if had_to := await self.stream.open(homes, history.keep if history else 0):
            self.last_screen = None
        return had_to

    async def changed(self, seconds: float) -> None:
        """Returns at the pane's next event, or after this long."""
        await self._changed.wait(seconds)

    async def close(self) -> None:
        await self.stream.close()

    def failure_check(self) -> Callable[[], None]:
        """The check raises once the way to the pane has broken, counted from now."""
        failures = self.stream.failures
        known = len(failures)

        def check() -> None:
            if len(failures) > known:
                raise BackendFailure(failures[known])

        return check

    # The screen and the line being edited

    def saw(self, screen: Screen) -> None:
        self.last_screen = screen
        for job in self.jobs:
            job.apply(SeenIn(screen.pane.session))

    def told(self, client: str) -> Told:
        return self._told[client]

    def marks_now(self, client: str) -> Marks:
        """Where the output stands that a reply about the whole pane covers."""
        marks: Marks = {job: job.output.mark() for job in self.jobs if job.belongs_to(client)}
        if response := self.responses.get(client):
            marks[response] = response.transcript.mark()
        return marks

    def may_type_in(self, pane: Pane) -> None:
        """Notes that this pane does not host the agent itself."""
        self.checked_for_typing = pane

    def typed(self, line: PendingLine) -> None:
        self.pending_line = line

    def probing(self, prompt: str | None) -> None:
        """Notes the prompt after which a key of ours is about to stand, or None once it is gone."""
        self.probed_prompt = prompt

    def found_empty(self, left: str, right: str) -> None:
        if len(self.empty_prompts) >= _PROMPTS_KEPT:
            self.empty_prompts.clear()
        self.empty_prompts[left] = right

    # Jobs and responses

    def begin(self, job: Job, response: Response) -> None:
        """Call before a command is typed."""
        self.jobs.append(job)
        self.pending_line = PendingLine()
        self.record(job.client, response)

    async def abandon(self, job: Job, log: LogReader | None) -> None:
        """For a command that never reached the shell."""
        if self._history:
            await self._history.abandon(job, log)
        self.tell(job, NoMarkComing())
        del self.responses[job.client]

    def tell(self, job: Job, *events: Event) -> None:
        """Applies what was learnt of one job other than from the stream."""
        for event in events:
            job.apply(event)
        self.forget_ended_jobs()

    def end_jobs_with_pane(self, exit_code: int | None) -> None:
        for job in self.jobs:
            job.apply(PaneExited(exit_code))
        self.forget_ended_jobs()

    def forget_ended_jobs(self) -> None:
        """A job that ends takes with it those that ran inside it."""
        outer = None
        for job in self.jobs:
            if outer and job.started and job.before.pane.pid == outer.before.pane.pid:
                job.apply(PaneExited() if outer.pane_exited else NoMarkComing(at_its_end=True))
            elif job.ended and job.started:
                outer = job
        if ended := [job for job in self.jobs if job.ended]:
            self.jobs = [job for job in self.jobs if not job.ended]
            if self._history:
                for job in ended:
                    self._history.ended(job)
            self.last_job_end = time.monotonic()
            self.paste_mode.job_ended()
            self._changed.send()

    def record(self, client: str, recording: Response, line: SentLine | None = None) -> None:
        """`line` is what the input entered at a shell's prompt, if it was that."""
        self._sent_line = line
        if recording.before:
            self._told[client].typed(recording)
        previous, self.responses[client] = self.responses.get(client), recording
        if previous and previous not in self._followed:
            previous.transcript.discard()

    @contextmanager
    def following(self, recording: Response | None) -> Iterator[None]:
        """Keeps a response going for a wait, even if its client types again meanwhile."""
        followed = [recording] if recording else []
        self._followed += followed
        try:
            with self.in_use():
                yield
        finally:
            for each in followed:
                self._followed.remove(each)
                if each not in self._live_responses():
                    each.transcript.discard()

    def _live_responses(self) -> set[Response]:
        return {*self.responses.values(), *self._followed}

    def _dispatch(self, event: Event) -> None:
        line = self._sent_line
        if line and self._history and not line.is_settled and (begun := line.job_at(event, self.shell, self._history)):
            self.jobs.append(begun)
            self._told[begun.client].marks[begun] = begun.output.mark()
        for job in self.jobs:
            job.apply(event)
        for response in self._live_responses():
            response.apply(event)
        self.forget_ended_jobs()
        if isinstance(event, Output):
            self.paste_mode.follow(event.data, None)
        else:
            self.shell.apply(event)
        if isinstance(event, Gap):
            self.paste_mode.stream_lost()
        self._changed.send()

    # Letting go of a pane that nobody uses

    def _release_later(self, holds: int = 1) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(self._hold * holds, self._release_if_unused)

    def _release_if_unused(self) -> None:
        if self.jobs and (self.stream.is_open or self.stream.is_interrupted):
            self._release_later()
        elif not self._users:
            self._releasing = asyncio.create_task(self._release())

    async def _release(self) -> None:
        """What is known of a pane is kept while the pane lives."""
        await self.close()
        try:
            await self._backend.look(self.pane_id)
        except NotFound:
            if not self._users:
                self.end_jobs_with_pane(None)
                for response in self.responses.values():
                    response.transcript.discard()
                self._forget()
                return
        except TmuxMcpError:
            pass
        self._release_later(timing.CLOSED_PANE_CHECK)

    # Released names

    tapped = property(lambda self: self.stream.is_open)
    chunks = property(lambda self: self.stream.chunks)
    failures = property(lambda self: self.stream.failures)
    last_output = property(lambda self: self.stream.last_output)
    input_turn = property(lambda self: self.input_lock)
    command_turn = property(lambda self: self.command_lock)
    recordings = property(lambda self: self.responses)
    draft = property(lambda self: self.pending_line, typed)
    open_tap = follow

    def holding_output(self) -> AbstractContextManager[None]:
        return self.stream.paused()

    def look_ahead(self, pane: Pane) -> None:
        """Keeps no screen: each command takes its own look."""

    async def unchanged_screen(self) -> Screen | None:
        return None
