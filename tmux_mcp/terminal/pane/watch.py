"""One tap per pane, shared by every job and every wait there."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import anyio

from tmux_mcp.backends.protocol import Backend, Tap
from tmux_mcp.errors import BackendFailure, NotFound, TmuxMcpError
from tmux_mcp.model import Pane, Screen
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.lines.pending import PendingLine
from tmux_mcp.terminal.pane.cached_screen import CachedScreen
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.locks import LockFile, LockKind, PaneLock
from tmux_mcp.terminal.pane.paste_mode import PasteMode
from tmux_mcp.terminal.pane.response import Response


class Watch:
    def __init__(
        self,
        backend: Backend,
        pane_id: str,
        hold: float,
        locks: LockFile | None = None,
        forget: Callable[[], object] = lambda: None,
    ) -> None:
        self.pane_id = pane_id
        locks = locks or LockFile()
        self.input_turn, self.command_turn = PaneLock(LockKind.INPUT, locks), PaneLock(LockKind.COMMAND, locks)
        self.jobs: list[Job] = []  # running, outermost first: `ssh host`, then a command there
        self.recordings: dict[str, Response] = {}  # by client
        self.empty_prompts: dict[str, str] = {}  # what stood left and right of the cursor with nothing typed
        self.probed_prompt: str | None = None  # while a key of ours may stand after it
        self.draft = PendingLine()
        self.last_screen: Screen | None = None
        self.checked_for_typing: Pane | None = None
        self.paste_mode = PasteMode()
        self.failures: list[str] = []  # one for each time that the way to the pane broke
        self.chunks = 0
        self.last_output = self.last_job_end = 0.0
        self._backend, self._hold, self._forget = backend, hold, forget
        self._tap: Tap | None = None
        self._tap_lock = anyio.Lock(fast_acquire=True)
        self._changed = anyio.Event()
        self._users = 0
        self._followed: list[Response] = []
        self._held: list[bytes] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._releasing: asyncio.Task[None] | None = None
        self._looking: asyncio.Task[None] | None = None
        self._ahead: tuple[CachedScreen, int, Tap] | None = None

    @property
    def tapped(self) -> bool:
        return self._tap is not None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            self._release_later()

    @contextmanager
    def holding_output(self) -> Iterator[None]:
        """Output that arrives meanwhile is passed on afterwards, to whoever is recording by then."""
        held: list[bytes] = []
        self._held = held
        try:
            yield
        finally:
            self._held = None
            for data in held:
                self._receive(data)

    async def open_tap(self) -> None:
        """Does nothing if the tap is open or cannot be had."""
        async with self._tap_lock:
            if self._tap is None:
                with anyio.CancelScope(shield=True):
                    self._tap = await self._backend.tap(self.pane_id, self._receive)
                self.last_screen = None

    def saw(self, screen: Screen) -> None:
        """A new process in the pane, after a respawn or a restart of tmux, owes nothing to the old one."""
        for job in self.jobs:
            if job.before.pane.pid != screen.pane.pid:
                job.pane_exited = True
                job.end_unmarked()
        self.forget_ended_jobs()
        self.last_screen = screen

    def look_ahead(self, pane: Pane) -> None:
        """Once the next prompt is drawn, and off the path of the reply."""

        async def look() -> None:
            await asyncio.sleep(timing.NEXT_PROMPT)
            chunks, tap = self.chunks, self._tap
            with suppress(TmuxMcpError):
                if tap and not self._users and (kept := await CachedScreen.of(self._backend, pane)):
                    self._ahead = kept, chunks, tap

        self._ahead = None
        self._looking = asyncio.create_task(look())

    async def unchanged_screen(self) -> Screen | None:
        """The one from `look_ahead`, if nothing was printed or typed since."""
        kept, chunks, tap = self._ahead or (None, 0, None)
        silent = (chunks, tap) == (self.chunks, self._tap)
        return kept.screen if kept and silent and await kept.nothing_typed_since(self._backend) else None

    def failure_check(self) -> Callable[[], None]:
        """The check raises once the way to the pane has broken, counted from now."""
        known = len(self.failures)

        def check() -> None:
            if len(self.failures) > known:
                raise BackendFailure(self.failures[known])

        return check

    def record(self, client: str, recording: Response) -> None:
        previous, self.recordings[client] = self.recordings.get(client), recording
        if previous and previous not in self._followed:
            previous.transcript.discard()

    @contextmanager
    def following(self, recording: Response | None) -> Iterator[None]:
        """Keeps a recording going for a wait, even if its client types again meanwhile."""
        followed = [recording] if recording else []
        self._followed += followed
        try:
            with self.in_use():
                yield
        finally:
            for each in followed:
                self._followed.remove(each)
                if each not in self._live_recordings():
                    each.transcript.discard()

    def end_jobs_with_pane(self, exit_code: int | None) -> None:
        for job in self.jobs:
            if not job.ended:
                job.pane_exited, job.lost = True, job.lost if job.markers.visible else None
                job.end(exit_code)
        self.forget_ended_jobs()

    def forget_ended_jobs(self) -> None:
        """A job that ends takes with it those that ran inside it."""
        ended = next((at for at, job in enumerate(self.jobs) if job.ended), None)
        if ended is not None:
            for job in self.jobs[ended:]:
                job.end_unmarked()
            del self.jobs[ended:]
            self.last_job_end = time.monotonic()
            self.paste_mode.job_ended()
            self._wake()

    async def changed(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            await self._changed.wait()

    async def close(self) -> None:
        async with self._tap_lock:
            if tap := self._tap:
                self._lose_tap()
                with suppress(TmuxMcpError):
                    await tap.close()

    def _live_recordings(self) -> set[Response]:
        return {*self.recordings.values(), *self._followed}

    def _receive(self, data: bytes) -> None:
        if self._held is not None:
            self._held.append(data)
            return
        self.chunks += 1
        self.last_output = time.monotonic()
        after_end = {job: job.feed(data) for job in self.jobs}
        for recording in self._live_recordings():
            if recording.streamed:
                recording.transcript.feed(after_end.get(recording.job, data) if recording.job else data)
        ended = next((job for job in self.jobs if job.ended), None)
        self.forget_ended_jobs()
        self.paste_mode.follow(data, after_end[ended] if ended else None)
        if not data:
            self._lose_tap()
        self._wake()

    def _lose_tap(self) -> None:
        failure = self._tap.failure if self._tap else None
        self.failures += [failure] if failure else []
        self._tap = None
        self.paste_mode.stream_lost()
        for recording in self._live_recordings():
            recording.streamed = False
            recording.transcript.close()
        for job in self.jobs:
            if not job.markers.visible:
                job.lost = "output_while_the_link_was_down" if failure else "output_after_the_pipe_was_taken"

    def _wake(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()

    def _release_later(self, holds: int = 1) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(self._hold * holds, self._release_if_unused)

    def _release_if_unused(self) -> None:
        if self.jobs and self.tapped:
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
                for recording in self.recordings.values():
                    recording.transcript.discard()
                self._forget()
                return
        except TmuxMcpError:
            pass
        self._release_later(timing.CLOSED_PANE_CHECK)
