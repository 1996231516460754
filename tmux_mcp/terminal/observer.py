"""Observes a watched pane as cheaply as possible, and brings its jobs up to date."""

import time
from dataclasses import replace

from tmux_mcp.backends.shortcuts import processor_times
from tmux_mcp.errors import Ability, NotFound, Step
from tmux_mcp.model import Foreground, Screen
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.pane.settling import Look, end_with_closed_pane, update_jobs
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Activity, Observation, State, detect_state
from tmux_mcp.terminal.terminal import Terminal


class Observer:
    """Takes one call's observations of a pane, and reuses the last while nothing can have changed."""

    def __init__(self, term: Terminal, watch: Watch) -> None:
        self._backend, self._watch, self._met_shells = term.backend, watch, term.met_shells
        self._last: Observation | None = None
        self._began_at = self._looked_at = self._changed_at = time.monotonic()
        self._chunks = -1
        self._times: list[int] | None = None  # of the last foreground, just before it was found unchanged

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
        watch, jobs, server = self._watch, list(self._watch.jobs), self._watch.stream.server
        await watch.stream.resume()
        try:
            observation = await self._see(screen)
            if watch.stream.is_open and watch.stream.server == server != observation.screen.pane.server_pid:
                await end_with_closed_pane(watch)  # tmux has restarted, and this is another pane
            changed = self._last is None or self._last.screen != observation.screen
            await update_jobs(self._backend, watch, jobs, Look(observation, self._began_at, changed, self.quiet_for))
        except NotFound:
            await end_with_closed_pane(watch)
            return None
        self._last = observation
        return observation

    async def confirms(self, sight: Observation) -> bool:
        """Whether the pane still matches this observation. Call it before typing: a reused one may be stale."""
        if self._looked_at >= self._began_at:
            return True
        self.distrust_stream()
        if await self.observe() == sight:
            return True
        self.distrust_stream()
        self._changed_at = time.monotonic()
        return False

    def distrust_stream(self) -> None:
        """Makes the next observation a real one, for when the stream may be behind the screen."""
        self._chunks = -1

    async def _see(self, screen: Screen | None) -> Observation:
        last, watch = self._last, self._watch
        # With a silent stream and the same processes, the screen cannot have changed.
        fresh = watch.stream.is_open and self.is_current and time.monotonic() - self._looked_at < timing.SCREEN_LIFETIME
        if fresh and last and last.foreground and await self._still_runs(last.screen, last.foreground):
            return last
        self._times = None
        # Output may have come while the caller took its look, so that one is never reused.
        self._chunks, self._looked_at = -1 if screen else watch.stream.chunks, time.monotonic()
        screen = screen or await self._backend.look(watch.pane_id)
        if last and not watch.stream.is_open and _content(screen) != _content(last.screen):
            self._changed_at = time.monotonic()
        foreground = None if screen.pane.dead else await self._backend.foreground(screen.pane)
        watch.saw(screen)
        return Observation(screen, foreground, self._state_of(screen, foreground))

    async def _still_runs(self, screen: Screen, foreground: Foreground) -> bool:
        """Programs that have not run since they were last found there are not looked at again."""
        before, self._times = self._times, processor_times(self._backend, foreground)
        return bool(before and before == self._times) or await self._backend.foreground(screen.pane) == foreground

    def _state_of(self, screen: Screen, foreground: Foreground | None) -> State:
        """Corrects one look by what came before it."""
        jobs = self._watch.jobs
        if jobs and jobs[-1].before.pane.alternate_screen and foreground and foreground.canonical:
            screen = replace(screen, pane=replace(screen.pane, alternate_screen=False))  # left on by a dead program
        job_shells = [job.shell_pid for job in jobs]
        state = self._met_shells.added_to(detect_state(screen, foreground), screen, foreground, job_shells)
        if state.relayed and state.activity in (Activity.BUSY, Activity.QUESTION, Activity.PROMPT):
            if self._watch.shell.is_editing:
                return replace(state, activity=Activity.PROMPT, confirmed=True)
            if self._watch.paste_mode.on:  # some line editor waits
                if state.activity is Activity.PROMPT or prompts.is_repl_prompt(prompts.before_cursor(screen)):
                    return replace(state, confirmed=True)
                if prompts.may_be_prompt(screen):
                    return replace(state, activity=Activity.QUESTION)
        if not state.relayed and state.activity is Activity.QUESTION and self._watch.paste_mode.on:
            return replace(state, confirmed=True)
        hidden_prompt = state.relayed and state.activity is Activity.BUSY and not prompts.before_cursor(screen)
        if hidden_prompt and self._watch.paste_mode.still_at_that_prompt:  # something in the background printed past it
            return replace(state, activity=Activity.PROMPT, confirmed=True)
        return state


def pane_closed(pane_id: str) -> NotFound:
    return NotFound(f"Pane {pane_id} has closed.", next_steps=[Step("see ", Ability.LIST_PANES, " for another")])


def _content(screen: Screen) -> object:
    return screen.lines, screen.pane.history_size, screen.pane.cursor_x, screen.pane.cursor_y
