"""Observes a watched pane as cheaply as possible, and brings its jobs up to date."""

import time
from dataclasses import replace

from tmux_mcp.errors import Ability, NotFound, Step
from tmux_mcp.model import Foreground, Screen
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.pane.events import BusyAgain, CommandStart, Event, NoMarkComing, SeemsOver, events_on_screen
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.diff import look_back_to
from tmux_mcp.terminal.screen.state import Activity, Observation, State, detect_state
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.terminal import Terminal


class Observer:
    """Takes one call's observations of a pane, and reuses the last while nothing can have changed."""

    def __init__(self, term: Terminal, watch: Watch) -> None:
        self._backend, self._watch = term.backend, watch
        self._last: Observation | None = None
        self._began_at = self._looked_at = self._changed_at = time.monotonic()
        self._chunks = -1

    @property
    def quiet_for(self) -> float:
        """Seconds without output, counted from when this observer began."""
        return time.monotonic() - max(self._changed_at, self._watch.stream.last_output)

    @property
    def is_current(self) -> bool:
        """Whether the stream has brought nothing since the last look."""
        return self._watch.stream.chunks == self._chunks

    async def observe(self, screen: Screen | None = None) -> Observation | None:
        """None once the pane is gone. `screen` is a look that the caller has just taken."""
        self._began_at = time.monotonic()
        try:
            observation = await self._see(screen)
            await self._update_jobs(observation)
        except NotFound:
            self._watch.end_jobs_with_pane(None)
            return None
        self._last = observation
        return observation

    async def confirms(self, sight: Observation) -> bool:
        """Whether the pane still matches this observation. Call it before typing: a reused one may be stale."""
        if self._looked_at >= self._began_at:
            return True
        self._chunks = -1
        if await self.observe() == sight:
            return True
        self._chunks, self._changed_at = (
            -1,
            time.monotonic(),
        )  # the stream is behind, so the next look is a real one too
        return False

    async def _see(self, screen: Screen | None) -> Observation:
        last, watch = self._last, self._watch
        # With a silent stream and the same processes, the screen cannot have changed.
        fresh = watch.stream.is_open and self.is_current and time.monotonic() - self._looked_at < timing.SCREEN_LIFETIME
        if fresh and last and last.foreground and await self._backend.foreground(last.screen.pane) == last.foreground:
            return last
        # Output may have come while the caller took its look, so that one is never reused.
        self._chunks, self._looked_at = -1 if screen else watch.stream.chunks, time.monotonic()
        screen = screen or await self._backend.look(watch.pane_id)
        if last and not watch.stream.is_open and _content(screen) != _content(last.screen):
            self._changed_at = time.monotonic()
        foreground = None if screen.pane.dead else await self._backend.foreground(screen.pane)
        watch.saw(screen)
        return Observation(screen, foreground, self._state_of(screen, foreground))

    def _state_of(self, screen: Screen, foreground: Foreground | None) -> State:
        """Corrects one look by what came before it."""
        jobs = self._watch.jobs
        if jobs and jobs[-1].before.pane.alternate_screen and foreground and foreground.canonical:
            screen = replace(screen, pane=replace(screen.pane, alternate_screen=False))  # left on by a dead program
        state = detect_state(screen, foreground)
        hidden_prompt = state.relayed and state.activity is Activity.BUSY and not prompts.before_cursor(screen)
        if hidden_prompt and self._watch.paste_mode.still_at_that_prompt:  # something in the background printed past it
            return replace(state, activity=Activity.PROMPT)
        return state

    async def _update_jobs(self, observation: Observation) -> None:
        changed = self._last is None or self._last.screen != observation.screen
        for job in list(self._watch.jobs):
            if job.markers.visible:
                self._watch.tell(job, *await self._events_on_screen(job, observation, changed))
            if self.quiet_for >= timing.END_MARK_GRACE and _is_over(job, observation):
                self._settle(job)
            else:
                self._watch.tell(job, BusyAgain())
        if observation.state.activity is Activity.EXITED:
            self._watch.end_jobs_with_pane(observation.screen.pane.exit_code)

    async def _events_on_screen(self, job: Job, observation: Observation, changed: bool) -> list[Event]:
        state = observation.state
        # A full-screen program can cover the start mark before it is seen.
        covered = not job.started and _left_its_shell(job, observation)
        events: list[Event] = [CommandStart(job.markers.nonce)] if covered else []
        if not changed or state.activity is Activity.FULLSCREEN or (state.redrawn and job.shell_pid):
            return events
        view = observation.view if state.redrawn else await look_back_to(self._backend, job.before, observation.screen)
        return events + events_on_screen(job.markers, view.lines, started=job.started or covered)

    def _settle(self, job: Job) -> None:
        """It may have ended just now, with its last output still in the stream or newer than the screen."""
        self._watch.tell(job, SeemsOver(time.monotonic()))
        none_due = job.ending in (Ending.LEAVES, Ending.REPLACES) or (job.lost and not job.markers.visible)
        if job.seemed_over_at and (none_due or self._began_at - job.seemed_over_at >= timing.END_MARK_GRACE):
            self._watch.tell(job, NoMarkComing())


def pane_closed(pane_id: str) -> NotFound:
    return NotFound(f"Pane {pane_id} has closed.", next_steps=[Step("see ", Ability.LIST_PANES, " for another")])


def _content(screen: Screen) -> object:
    return screen.lines, screen.pane.history_size, screen.pane.cursor_x, screen.pane.cursor_y


def _left_its_shell(job: Job, observation: Observation) -> bool:
    foreground = observation.foreground
    return bool(
        job.shell_pid and foreground and foreground.processes[0].pid != job.shell_pid and not foreground.canonical
    )


def _is_over(job: Job, observation: Observation) -> bool:
    """Whether a job ended although no end marker came: `exit`, `exec`, a dropped link, a stolen pipe."""
    state = observation.state
    if job.read_receipt() is not None:
        return True
    if state.activity is not Activity.PROMPT:
        return False
    if job.ending in (Ending.LEAVES, Ending.REPLACES):
        return True
    if job.shell_pid is None:
        return state.shell is not None or job.lost is not None
    back_in_its_shell = state.shell is not None and state.shell.pid == job.shell_pid
    left = prompts.before_cursor(observation.screen)
    return back_in_its_shell and (left == prompts.before_cursor(job.before) or left.endswith(("$ ", "# ", "% ")))
