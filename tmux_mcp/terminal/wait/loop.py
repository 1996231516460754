"""Waits on a pane's output and state, and says why the wait ended."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from tmux_mcp.errors import BackendFailure, NotFound
from tmux_mcp.model import Facts, Report, Status, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.output.clipping import clip
from tmux_mcp.terminal.output.renderer import LineRenderer
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response, Scanner
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen.diff import Changes, changes_between, look_back_to
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.terminal import Terminal

_SOONEST_LOOK, _LATEST_LOOK, _LATEST_POLL = 0.02, 0.25, 0.1
_RAREST_LOOK = 2.0
_QUIET_WHEN_SURE, _QUIET_WHEN_UNSURE = 0.04, 0.4
_FULLSCREEN_SETTLES = 0.5  # top never goes quiet
_REPEATED_BYTES = 2000  # output this short is given whole again, rather than from where the client left off

STATUS_OF = {
    Activity.PROMPT: Status.IDLE,
    Activity.QUESTION: Status.NEEDS_INPUT,
    Activity.SECRET: Status.NEEDS_SECRET,
    Activity.FULLSCREEN: Status.FULLSCREEN,
}


@dataclass(frozen=True)
class Goal:
    until: float
    pattern: Pattern | None = None
    idle: float | None = None  # wait for this much quiet, whatever state the pane was already in
    give_up_when_quiet: float | None = None  # for an answer to input, from a program that shows no prompt


async def wait_on_job(term: Terminal, job: Job, goal: Goal) -> Report:
    watch = term.watch(job.pane_id)
    if watch.failures and not job.ended:
        await watch.open_tap()  # its end marker may be yet to come
    return await Wait(term, watch, goal, job=job, pane_was_in_state=True).run()


async def wait_on_pane(term: Terminal, target: Target, goal: Goal) -> Report:
    pane = await targets.find_pane(term, target)
    watch = term.watch(pane.id)
    with watch.in_use():
        await watch.open_tap()
        recording = watch.recordings.get(term.client)
        if recording is None or recording.before is None or recording.before.pane.pid != pane.pid:
            folder = LineRenderer(width=pane.width, column=pane.cursor_x, keep_fullscreen=True)
            watch.record(term.client, Response(Transcript(term.spool, folder), streamed=watch.tapped))
        return await Wait(term, watch, goal, jobs_in_pane=watch.jobs, pane_was_in_state=True).run()


class Wait:
    """One wait: on a job's own output, or else on what the pane printed since the client typed."""

    def __init__(
        self,
        term: Terminal,
        watch: Watch,
        goal: Goal,
        *,
        job: Job | None = None,
        jobs_in_pane: Sequence[Job] = (),
        pane_was_in_state: bool = False,
    ) -> None:
        self._term, self._watch, self._goal = term, watch, goal
        self._recording = None if job else watch.recordings[term.client]
        self._job = job or self._job_among(jobs_in_pane)
        self._observer = Observer(term, watch)
        self._observation: Observation | None = None
        self._changes = Changes([])
        self._lines_at_look: int | None = None  # of the transcript, if the screen then ended just where it did
        self._pane_gone = self._matched_on_screen = False
        self._looked_at = self._state_since = time.monotonic()
        self._check_link = watch.failure_check()
        self._exempts_first_state = pane_was_in_state
        self._exempt = {self._recording.activity_before} if self._recording else set()
        echo = self._recording.echo if self._recording else None
        self._job_scanner = Scanner(goal.pattern) if goal.pattern else None
        self._pane_scanner = Scanner(goal.pattern, echo) if goal.pattern else None

    async def run(self) -> Report:
        with self._watch.following(self._recording):
            try:
                return self._report(await self._until_over())
            except BackendFailure as failure:
                what = f"job={self._job.id}" if self._job else f"pane_id={self._watch.pane_id}"
                raise BackendFailure(f"{failure} What runs there goes on: call tmux_wait with {what}.") from None

    async def _until_over(self) -> Status:
        if self._exempts_first_state and not (self._job and self._job.ended and not self._recording):
            await self._look()
        while (status := self._status()) is None:
            self._check_link()
            if time.monotonic() >= self._goal.until:
                await self._look()
                return self._status() or Status.RUNNING
            if (pause := self._next_look() - time.monotonic()) > 0:
                await self._watch.changed(min(pause, self._goal.until - time.monotonic()))
            else:
                await self._look()
        if self._recording and self._needs_screen(status) and not self._extend_screen():
            await self._look()
        return status

    def _job_among(self, jobs: Sequence[Job]) -> Job | None:
        assert self._recording
        own = self._recording.job
        # A job that has ended cannot bring the awaited text or quiet, but something it left running may.
        if own and (not own.ended or not (own.end_reported or self._goal.pattern or self._goal.idle)):
            return own
        return next((job for job in reversed(jobs) if job.client == self._term.client), None)

    def _status(self) -> Status | None:
        if self._matched():
            return Status.MATCHED
        if self._job and self._job.status:
            return self._job.status
        if self._pane_gone:
            return Status.PANE_EXITED
        if status := self._settled_state():
            return status
        return Status.IDLE if self._observation and self._has_been_quiet() else None

    def _has_been_quiet(self) -> bool:
        goal, quiet = self._goal, self._observer.quiet_for
        if goal.idle:
            return quiet >= goal.idle and (self._watch.tapped or self._two_looks_agree)
        # On a busy machine the time can be up before the looks that would have given a better answer.
        looked_enough = self._two_looks_agree and self._quiet_at_look >= _QUIET_WHEN_UNSURE
        return bool(goal.give_up_when_quiet and quiet >= goal.give_up_when_quiet and looked_enough)

    @property
    def _two_looks_agree(self) -> bool:
        """On the state. A job that seems over takes one more, to settle how it ended."""
        return self._looked_at > self._state_since and not (self._job and self._job.seemed_over_at)

    @property
    def _quiet_at_look(self) -> float:
        return self._observer.quiet_for - (time.monotonic() - self._looked_at)

    def _matched(self) -> bool:
        if self._job_scanner is None or self._pane_scanner is None:
            return False
        recording = self._recording
        job = recording.job if recording else self._job
        return (
            self._matched_on_screen
            or (job is not None and self._job_scanner.finds(job.output))
            or (recording is not None and self._pane_scanner.finds(recording.transcript))
        )

    def _settled_state(self) -> Status | None:
        """A state counts once two looks agree on it and the output has stopped."""
        if self._observation is None or not self._two_looks_agree:
            return None
        state = self._observation.state
        status = STATUS_OF.get(state.activity)
        if state.activity is Activity.PROMPT and not self._recording:
            status = Status.NEEDS_INPUT  # the job is a shell of its own, such as ssh
        if status is Status.IDLE and (self._goal.pattern or self._goal.idle):
            return None
        if state.activity in self._exempt and (self._goal.pattern or self._goal.idle):
            return None
        if status is Status.FULLSCREEN and self._looked_at - self._state_since >= _FULLSCREEN_SETTLES:
            return status
        # A prompt under a running job needs time to show that no end marker is coming.
        sure = (
            state.sure and any(self._observation.screen.rows) and not (self._job and state.activity is Activity.PROMPT)
        )
        return status if self._quiet_at_look >= (_QUIET_WHEN_SURE if sure else _QUIET_WHEN_UNSURE) else None

    def _next_look(self) -> float:
        """Soon after output stops, then less and less often. Output itself wakes the wait at once."""
        now, quiet = time.monotonic(), self._observer.quiet_for
        polled = not self._watch.tapped or any(job.markers.visible for job in self._watch.jobs)
        latest = self._looked_at + (_LATEST_POLL if polled else min(max(quiet / 3, _LATEST_LOOK), _RAREST_LOOK))
        quiet_since = now - quiet
        due = max(quiet_since, self._looked_at) + max(_SOONEST_LOOK, (self._looked_at - quiet_since) / 2)
        if self._goal.idle is not None and quiet < self._goal.idle:
            due = min(due, quiet_since + self._goal.idle)
        return min(due, latest)

    async def _look(self) -> None:
        began, previous = time.monotonic(), self._observation
        observation = await self._observer.observe()
        self._looked_at = began
        self._pane_gone = observation is None or observation.state.activity is Activity.EXITED
        if observation is None:
            return
        self._observation = observation
        if previous is None or previous.state != observation.state:
            self._state_since = began
        if previous is None and self._exempts_first_state:
            self._exempt.add(observation.state.activity)
        if previous is None or previous.screen != observation.screen:
            await self._read_screen(observation)
        pane = observation.screen.pane
        below_all = not (pane.cursor_x or pane.alternate_screen or any(observation.screen.rows[pane.cursor_y :]))
        in_step = self._recording and self._recording.streamed and self._observer.is_current
        self._lines_at_look = (
            self._recording.transcript.line_count if self._recording and in_step and below_all else None
        )

    def _extend_screen(self) -> bool:
        """Lines printed below a screen that was seen need no second look."""
        assert self._recording
        transcript = self._recording.transcript
        if (
            self._observation is None
            or self._lines_at_look is None
            or transcript.went_fullscreen
            or self._recording.before
        ):
            return False
        printed = transcript.preview(self._lines_at_look + 1)
        if printed.facts or not self._goal.pattern or not self._goal.pattern.found_in(printed.text):
            return False
        self._changes = Changes([*self._observation.screen.lines, printed.text.rstrip()])
        return True

    async def _read_screen(self, observation: Observation) -> None:
        """The stream says little about a full-screen program, and nothing where there is no tap."""
        recording, screen = self._recording, observation.screen
        before = recording.before if recording else self._job.before if self._job else None
        if recording and recording.before is None:
            self._changes = Changes(screen.lines)
        elif before and screen.pane.alternate_screen and not (self._job and self._job.markers.visible):
            self._changes = changes_between(before, screen)
        elif before and recording and not recording.streamed and (not recording.job or recording.job.ended):
            try:
                self._changes = changes_between(before, await look_back_to(self._term.backend, before, screen))
            except NotFound:
                self._pane_gone = True
        else:
            return
        if self._pane_scanner:
            self._matched_on_screen = self._pane_scanner.finds_in("\n".join(self._changes.lines))

    def _needs_screen(self, status: Status) -> bool:
        assert self._recording
        before = self._recording.before
        on_screen = before is None or before.pane.alternate_screen or self._recording.transcript.went_fullscreen
        return status is Status.MATCHED and on_screen and not self._matched_on_screen

    def _report(self, status: Status) -> Report:
        job, observation = self._job, self._observation
        exit_code = job.exit_code if job else observation.screen.pane.exit_code if observation else None
        facts: Facts = {"status": status, "exit_code": exit_code, "pane": self._watch.pane_id}
        if job:
            job.end_reported = job.ended
            facts |= {"job": job.id, **job.caveats}
        body = self._body(status)
        return Report(facts | body.facts, body.text)

    def _body(self, status: Status) -> Report:
        recording, observation = self._recording, self._observation
        job = recording.job if recording else self._job
        over = job is not None and job is self._job and job.ended
        if (
            observation
            and observation.state.activity is Activity.FULLSCREEN
            and status is not Status.FINISHED
            and not over
        ):
            return clip("\n".join(observation.screen.rows).rstrip())
        if job and (job is self._job or (self._job_scanner and self._job_scanner.finds(job.output))):
            return _unseen_output(job)
        assert recording
        if (recording.streamed and recording.before) or (self._pane_gone and recording.transcript.size):
            printed = recording.transcript.preview()
            return Report(printed.facts, printed.text.lstrip(" ").lstrip("\n").rstrip())
        text = "\n".join(self._changes.lines)
        shown = clip(self._job.markers.removed_from(text) if self._job else text)
        lost: Facts = {} if self._changes.complete else {"lost": "start_of_output_left_the_scrollback"}
        return Report(lost | shown.facts, shown.text)


def _unseen_output(job: Job) -> Report:
    output = job.output
    start = job.lines_seen if output.size > _REPEATED_BYTES and not job.markers.visible else 0
    if not job.ended:
        job.lines_seen = output.line_count  # its last line is shown again, as it may yet grow
    printed = output.preview(max(start, 1))
    return Report({"start_line": start if start > 1 else None, **printed.facts}, printed.text)
