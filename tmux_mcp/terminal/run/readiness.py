"""Looks before typing a command: is a shell at its prompt, with nothing on the line?"""

import time

from tmux_mcp.errors import Ability, Refused, Step
from tmux_mcp.model import Screen
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.observer import Observer, pane_closed
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.run.empty_line import VOUCH, Clearance, EmptyLine, half_typed, left_behind
from tmux_mcp.terminal.screen import answers, prompts
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.shell.dialects import interactive_dialect
from tmux_mcp.terminal.terminal import Terminal

_UNSETTLED = (Activity.BUSY, Activity.QUESTION)
_TYPE_TO_IT = Step("type to it with ", Ability.SEND_TEXT)
_ADVICE = {
    Activity.BUSY: (
        "is busy running {program}",
        [Step("wait for it with ", Ability.WAIT), _TYPE_TO_IT, Step("stop it with ", Ability.PRESS_KEYS, " C-c")],
    ),
    Activity.QUESTION: (
        "is not at a shell prompt: {program} is waiting for input",
        [_TYPE_TO_IT, Step("leave it with ", Ability.PRESS_KEYS, " C-c or C-d")],
    ),
    Activity.SECRET: (
        "is at a password prompt",
        [Step("ask the person to type the secret there"), Step("answer with ", Ability.SEND_TEXT)],
    ),
    Activity.FULLSCREEN: (
        "is showing a full-screen program ({program})",
        [Step("drive or quit it with ", Ability.PRESS_KEYS, " and ", Ability.SEND_TEXT)],
    ),
    Activity.EXITED: ("is dead: its process exited", [Step("remove it with ", Ability.KILL_PANE)]),
}


class Readiness:
    """Decides whether one command may be typed in a pane. Use it while holding the pane's input lock."""

    def __init__(self, term: Terminal, watch: Watch, until: float, *, vouched: bool = False) -> None:
        """`vouched` is the agent's word that what the pane shows is a shell's prompt."""
        self.term, self.watch, self._until, self._vouched = term, watch, until, vouched
        self._observer = Observer(term, watch)
        self._began = time.monotonic()

    async def wait_for_prompt(self, screen: Screen | None) -> Observation:
        """Waits for a shell that is starting or about to prompt, and refuses anything else."""
        observation, erased = await self._observe(screen), None
        if self.watch.shell.prompt is None and (keys := left_behind(self.watch, observation.view)):
            observation = await self._after(keys)
        while True:
            if keys := answers.eraser(observation.view, self.watch.empty_prompts):
                if self._observer.quiet_for >= timing.PROMPT_DRAWN and observation.view != erased:
                    erased = observation.view
                    await self._after(keys)
            elif self._is_ready(observation):
                if await self._observer.confirms(observation):
                    return observation
            elif not self._may_become_ready(observation):
                raise self._refusal(observation)
            if time.monotonic() >= self._until:
                raise self._refusal(observation, "has shown no shell prompt yet, and is running {program}")
            await self.watch.changed(timing.RECHECK)
            observation = await self._observe()

    async def clear_to_type(self, sight: Observation) -> bytes:
        return (await self.clearance(sight)).first_keys

    async def clearance(self, observation: Observation) -> Clearance:
        return await EmptyLine(self.term, self.watch, observation, self._observe_soon).clearance(vouched=self._vouched)

    async def _after(self, keys: bytes) -> Observation:
        await self.term.backend.paste(self.watch.pane_id, keys)
        await self.watch.changed(timing.PROMPT_GRACE)
        return await self._observe()

    async def _observe_soon(self) -> Observation:
        if self._observer.is_current:
            await self.watch.changed(timing.RECHECK)
        self._observer.distrust_stream()
        return await self._observe()

    async def _observe(self, screen: Screen | None = None) -> Observation:
        observation = await self._observer.observe(screen)
        if observation is None:
            raise pane_closed(self.watch.pane_id)
        return observation

    def _is_ready(self, observation: Observation) -> bool:
        state, foreground = observation.state, observation.foreground
        if self._may_be_themed_prompt(observation):
            return self._observer.quiet_for >= timing.RELAYED_JOB_QUIET or self._waited > timing.PROMPT_NEVER_QUIET
        if state.activity is not Activity.PROMPT or self._runs_job_here(observation):
            return False
        if state.shell and foreground and (foreground.unread or state.shell.runnable):
            return self._waited > timing.PROMPT_GRACE and not foreground.unread
        # The shell sets its modes first and draws its prompt after, unless it has none.
        left = prompts.before_cursor(observation.view)
        if left and (left in self.watch.empty_prompts or (self.watch.shell.prompt_in(state) and left.endswith(" "))):
            return True
        return (
            self._observer.quiet_for >= (timing.PROMPT_DRAWN if left.strip() else timing.PROMPT_GRACE)
            or self._waited > timing.PROMPT_NEVER_QUIET
        )

    def _may_be_themed_prompt(self, observation: Observation) -> bool:
        """Behind a relay, a prompt can look like anything. `EmptyLine` finds out, unless the agent has vouched."""
        state, view, in_editor = observation.state, observation.view, self.watch.paste_mode.on
        if not state.relayed or state.activity not in _UNSETTLED:
            return False
        if self._vouched:
            return True
        is_busy = self.watch.shell.is_drawing or any(job.started and job.shell_pid is None for job in self.watch.jobs)
        return prompts.may_be_prompt(view) and (in_editor or (not is_busy and prompts.has_a_theme(view)))

    def _runs_job_here(self, observation: Observation) -> bool:
        """A prompt from inside a job, as `read -e` shows, is not the shell's own."""
        shell = observation.state.shell
        if not shell and self.watch.shell.is_editing:
            return False
        return any(
            job.shell_pid == shell.pid
            if shell
            else job.shell_pid is None and self._observer.quiet_for < timing.RELAYED_JOB_QUIET
            for job in self.watch.jobs
            if job.started
        )

    def _may_become_ready(self, observation: Observation) -> bool:
        activity = observation.state.activity
        if activity is Activity.PROMPT or self._may_be_themed_prompt(observation):
            return self._waited < timing.PROMPT_IN_DOUBT
        left = prompts.before_cursor(observation.view)
        is_asking = prompts.asks_question(left) or prompts.is_repl_prompt(left)
        if activity not in _UNSETTLED or (is_asking and not self.watch.shell.is_drawing):
            return False
        if self._is_starting(observation) or self._runs_prompt_hook(observation):
            return True
        if self.watch.jobs and self.watch.jobs[-1].shell_pid is not None and observation.state.shell is None:
            return self._waited < timing.PROMPT_GRACE
        at_work = self.watch.paste_mode.ever_switched and not self.watch.paste_mode.prompted_since_job
        hook_seconds = timing.SLOW_PROMPT_HOOK if at_work else timing.PROMPT_HOOK
        just_finished = time.monotonic() - self.watch.last_job_end < hook_seconds
        response = self.watch.responses.get(self.term.client)
        return (just_finished and bool(response and response.job)) or self._waited < timing.PROMPT_GRACE

    def _is_starting(self, observation: Observation) -> bool:
        """A young shell that has never prompted is still reading its start-up files."""
        if observation.foreground is None:
            return not any(observation.screen.rows)
        shell = observation.state.shell or observation.foreground.root
        if observation.state.relayed:
            relay, typed = observation.foreground.processes[0], prompts.last_typed_line(observation.screen)
            is_new = time.monotonic() - relay.started < timing.SHELL_STARTUP and not self.watch.shell.prompt
            is_in_use = any(job.shell_pid is None for job in self.watch.jobs)
            return is_new and not is_in_use and (relay.name in typed if typed else not self.watch.empty_prompts)
        if time.monotonic() - shell.started > timing.SHELL_STARTUP or self._runs_job_here(observation):
            return False
        if shell.pid != observation.foreground.root.pid:
            return True  # a shell started from another, whose prompts are still on the screen
        prompted = self.watch.empty_prompts or any(map(prompts.has_text_after_prompt, observation.screen.anchor))
        return interactive_dialect(shell) is not None and not prompted

    def _runs_prompt_hook(self, observation: Observation) -> bool:
        """The hooks say so. Without them, it shows in a new process that the last line did not ask for."""
        shell, foreground = self.watch.shell, observation.foreground
        if shell.is_drawing:
            return time.monotonic() - shell.prompted_at < timing.SLOW_PROMPT_HOOK
        if self.watch.jobs or foreground is None or observation.state.relayed:
            return False
        newest, typed = foreground.processes[-1], prompts.last_typed_line(observation.screen)
        words = [word.rpartition("/")[2] for process in foreground.processes for word in process.argv[:2]]
        is_new = newest.pid != foreground.root.pid and time.monotonic() - newest.started < timing.SLOW_PROMPT_HOOK
        is_asked_for = typed is None or any(word in typed for word in words if not word.isdigit())
        return is_new and observation.state.activity is Activity.BUSY and not is_asked_for

    @property
    def _waited(self) -> float:
        return time.monotonic() - self._began

    def _refusal(self, observation: Observation, cause: str | None = None) -> Refused:
        state = observation.state
        line = prompts.whole_line(observation.view)
        may_be_shell = (state.shell or state.relayed) and not any(
            job.shell_pid == (state.shell and state.shell.pid) for job in self.watch.jobs
        )
        if may_be_shell and state.activity in _UNSETTLED and prompts.has_text_after_prompt(line):
            return half_typed(self.watch.pane_id, line)
        usual_cause, steps = _ADVICE.get(state.activity, _ADVICE[Activity.QUESTION])
        if may_be_shell and state.activity in _UNSETTLED and not line.strip():
            steps = [
                *steps,
                Step("bring back a prompt that background output hides with ", Ability.PRESS_KEYS, " Enter"),
            ]
        if state.relayed and state.activity in _UNSETTLED and line.strip():
            steps = [*steps, VOUCH]
        cause = (cause or usual_cause).format(program=state.program)
        job = f" (job {self.watch.jobs[-1].id})" if self.watch.jobs else ""
        return Refused(
            f"Pane {self.watch.pane_id} {cause}{job}. Nothing was typed.",
            next_steps=[*steps, Step("run the command in a new pane from ", Ability.CREATE_WINDOW)],
        )
