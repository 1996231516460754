"""Runs a wait: observes and sleeps as the rules say, until they say that it is over."""

import asyncio
import logging
import time
from collections.abc import Hashable, Sequence
from dataclasses import replace

from tmux_mcp.errors import Ability, BackendFailure, NotFound, Step
from tmux_mcp.model import Facts, Report, Status, Target
from tmux_mcp.programs.face import AgentState
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.colours import highlight_lines
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.output.renderer import LineRenderer
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane import remote_shell
from tmux_mcp.terminal.pane.events import Loss
from tmux_mcp.terminal.pane.job import Job, Phase
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Activity, Observation, detect_state
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.timing import WaitTiming
from tmux_mcp.terminal.wait.agent import AwaitedAgent
from tmux_mcp.terminal.wait.guesses import guess_at, names_a_state
from tmux_mcp.terminal.wait.redraw import first_redraw, is_half_drawn
from tmux_mcp.terminal.wait.reply import reply, shows_screen
from tmux_mcp.terminal.wait.rules import Done, Goal, Progress, Sleep, next_step
from tmux_mcp.terminal.wait.text import AwaitedText

logger = logging.getLogger(__name__)

_TIMING = WaitTiming()
_TAKES_LINES = (Activity.PROMPT, Activity.QUESTION, Activity.SECRET)


async def wait_on_job(term: Terminal, job: Job, goal: Goal) -> Report:
    watch = term.watch(job.pane_id)
    if not job.ended:
        await watch.stream.resume()
    return await Wait(term, watch, goal, job=job, pane_was_in_state=True).run()


async def wait_on_pane(term: Terminal, target: Target, goal: Goal) -> Report:
    pane = await targets.find_pane(term, target)
    watch = term.watch(pane.id)
    with watch.in_use():
        await watch.follow()
        response = watch.responses.get(term.client)
        if not (response and (response.before.pane.pid == pane.pid if response.before else response.streamed)):
            renderer = LineRenderer(width=pane.width, column=pane.cursor_x, keep_fullscreen=True)
            watch.record(term.client, Response(Transcript(term.spool, renderer), streamed=watch.stream.is_open))
            told = watch.told(term.client)
            told.screen = told.screen or term.last_reads.get((term.client, pane.id))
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
        """With `pane_was_in_state`, the state at the first observation ends no wait for a pattern or for quiet."""
        self._term, self._watch, self._goal = term, watch, goal
        self._response = response = None if job else watch.responses[term.client]
        self._job = _job_behind(response, jobs_in_pane, term.client, goal) if response else job
        self._told = watch.told(term.client)
        self._text = AwaitedText(goal.pattern, self._job, response, self._told, only_new=goal.only_new)
        self._agent = AwaitedAgent(term, watch, goal)
        self._observer = Observer(term, watch)
        self._observation: Observation | None = None
        self._pane_gone = self._lags = False
        self._began = self._looked_at = self._state_since = time.monotonic()
        self._check_link = watch.failure_check()
        self._pane_was_in_state = pane_was_in_state
        self._states_before = frozenset([response.activity_before] if response else [])

    async def run(self) -> Report:
        pane_id = self._watch.pane_id
        with self._watch.following(self._response):
            try:
                done = await self._until_done()
                if done.status is Status.MATCHED and not self._text.holds_its_match():
                    await self._observe()
                facts = await self._news_of_shell(done)
                if report := await self._agents_reply(done):
                    return report
            except BackendFailure as failure:
                job = self._job
                step = Step("call ", Ability.WAIT, f" with job={job.id}" if job else f" with pane_id={pane_id}")
                raise BackendFailure(f"{failure.cause} What runs there goes on.", next_steps=[step]) from None
            seconds = time.monotonic() - self._began
            logger.debug("The wait on %s ended %s after %.3f s: %s", pane_id, done.status, seconds, done.why)
            if self._response and self._response.numbering:
                await asyncio.wait([self._response.numbering])
            last = None if done.rests_on_prompt else self._observation
            marked: list[str] = []
            if last and shows_screen(done.status, self._job, self._text, last):
                marked = await highlight_lines(self._term, last.screen.pane)
                if self._job and self._job.status and done.status is not Status.MATCHED:
                    done = Done(self._job.status, "the job ended meanwhile")
            report = reply(
                self._term, done.status, pane_id, self._job, self._text, last, pane_gone=self._pane_gone, marked=marked
            )
            facts |= last.agent.facts if last and last.agent and not self._is_over else {}
            facts |= {"lost": Loss.LAGS} if self._lags else {}
            if names_a_state(done.status, self._goal, self._job):
                self._told.guess = guess_at(self._watch, self._response, self._observation)
                facts["guess"] = "yes" if self._told.guess else None
            else:
                self._told.guess = self._same_guess()
            self._cover()
            return replace(report, facts=report.facts | facts)

    @property
    def _is_over(self) -> bool:
        return self._pane_gone or (self._job is not None and self._job.ended)

    async def _agents_reply(self, done: Done) -> Report | None:
        """None where the usual reply serves, as it does for a dialog on the alternate screen, with its highlights."""
        last, is_match = self._observation, done.status is Status.MATCHED
        if self._is_over or not (last and last.agent) or (is_match and not self._agent.has_prompt):
            return None
        if last.state.activity is Activity.FULLSCREEN and last.agent.state is AgentState.ASKING and not is_match:
            return None
        job_id = self._job.id if self._job else None
        facts: Facts = {"status": done.status, "exit_code": None, "pane": self._watch.pane_id, "job": job_id}
        if report := await self._agent.reply(done.status, facts):
            self._told.guess = None
            self._cover()
        return report

    async def _news_of_shell(self, done: Done) -> Facts:
        job = self._job
        if done.rests_on_prompt or (job and job.status is Status.FINISHED and job.shell_pid is None):
            return {}  # the program that was typed to has answered itself
        if self._told.remote and not self._pane_gone and (done.status is Status.MATCHED or (job and job.ended)):
            await self._observe()
        last = self._observation
        if last is None or (job and job.ended and self._told.remote is None):
            return {}
        return remote_shell.news(self._term.client, self._watch, last)

    def _cover(self) -> None:
        """A job's own reply says nothing of what the pane printed after its end."""
        shown, told = self._text.job, self._told
        if shown:
            told.marks[shown] = shown.output.mark()
        if not (shown and shown is self._job and shown.ended):
            told.marks.update(self._watch.marks_now(self._term.client))
            told.screen = self._observation.screen if self._observation else None

    def _same_guess(self) -> Hashable | None:
        before = self._told.guess
        return before if before and before == guess_at(self._watch, self._response, self._observation) else None

    async def _until_done(self) -> Done:
        looks_first = self._pane_was_in_state or self._agent.has_prompt
        if looks_first and not (self._job and self._job.ended and not self._response):
            await self._observe()
        elif self._response:
            await first_redraw(self._watch, self._response, self._goal.until)
        while True:
            await self._text.let_suggestion_arrive()
            now = time.monotonic()
            if self._response and (begun := self._response.line_job) and _ends_wait(begun, self._goal):
                self._job = begun
            step = next_step(self._goal, self._progress(now), now, _TIMING)
            if isinstance(step, Done) and await self._holds(step):
                return step
            self._check_link()
            await (self._watch.changed(step.until - now) if isinstance(step, Sleep) else self._observe())

    async def _holds(self, done: Done) -> bool:
        if done.rests_on_prompt:
            return await self._is_reading()
        return not done.rests_on_silence or await self._is_really_silent()

    async def _is_reading(self) -> bool:
        """As far as the terminal tells. If not, the program has only printed something like its prompt."""
        response = self._response
        assert response and response.dialogue and response.before
        chunks, now = self._watch.stream.chunks, await self._term.backend.foreground(response.before.pane, quick=True)
        if now and (now.unread or (now.canonical and now.reading is False)):
            if chunks == self._watch.stream.chunks:
                response.dialogue.doubt_prompt()
            return False
        is_relayed = detect_state(response.before, now).relayed
        response.dialogue.is_confirmed = now is not None and not is_relayed and (bool(now.reading) or not now.canonical)
        return response.dialogue.prompt is not None

    async def _is_really_silent(self) -> bool:
        """False if the log was behind, and has brought more. One that is stuck ends the wait, which then says so."""
        stream, chunks = self._watch.stream, self._watch.stream.chunks
        assert self._observation
        caught_up = await stream.catch_up(self._observation.screen.pane)
        self._lags = not caught_up and stream.chunks == chunks
        return stream.chunks == chunks

    def _progress(self, now: float) -> Progress:
        job, last, streamed = self._job, self._observation, self._watch.stream.is_open
        return Progress(
            quiet_since=now - self._observer.quiet_for,
            looked_at=self._looked_at,
            state_since=self._state_since,
            state=last.state if last else None,
            half_drawn=last is not None and is_half_drawn(last),
            states_before=self._states_before,
            matched=self._agent.matched_line is not None if self._agent.has_prompt else self._text.matched,
            pane_gone=self._pane_gone,
            on_job_alone=self._response is None,
            has_job=job is not None,
            awaits_prompt=self._awaits_prompt(),
            prompt_is_back=bool(self._response and self._response.dialogue and self._response.dialogue.prompt),
            same_guess=self._same_guess() is not None,
            job_settling=job is not None and job.phase in (Phase.STARTING, Phase.SETTLING),
            job_status=job.status if job else None,
            streamed=streamed,
            polled=not streamed or any(each.markers.visible for each in self._watch.jobs),
            agent=self._agent.progress,
        )

    def _awaits_prompt(self) -> bool:
        response, last = self._response, self._observation
        if not (response and last and last.state.activity is Activity.BUSY):
            return False
        entered = response.activity_before in _TAKES_LINES and response.echo.typed.endswith(("\r", "\n"))
        may_be_prompt = last.state.relayed and bool(prompts.before_cursor(last.view).strip())  # of unknown looks
        return bool(response.line_job or response.dialogue) or (entered and not may_be_prompt)

    async def _observe(self) -> None:
        began, previous = time.monotonic(), self._observation
        observation = await self._observer.observe()
        self._looked_at = began
        self._pane_gone = observation is None or observation.state.activity is Activity.EXITED
        if observation is None:
            return
        self._observation = observation
        self._agent.saw(observation, began)
        if previous is None or previous.state != observation.state:
            self._state_since = began
        if previous is None and self._pane_was_in_state:
            self._states_before |= {observation.state.activity}
        if previous is None or previous.screen != observation.screen:
            try:
                await self._text.read_screen(self._term.backend, observation.screen)
            except NotFound:
                self._pane_gone = True
        self._text.note_screen(observation.screen, is_current=self._observer.is_current)


def _job_behind(response: Response, running: Sequence[Job], client: str, goal: Goal) -> Job | None:
    """The job whose end also ends a wait on its pane."""
    if response.job and _ends_wait(response.job, goal):
        return response.job
    return next((job for job in reversed(running) if job.started and job.belongs_to(client)), None)


def _ends_wait(job: Job, goal: Goal) -> bool:
    """A job that has ended cannot bring the awaited text or quiet, but something it left running may."""
    return not job.ended or not (job.end_reported or goal.pattern or goal.idle)
