"""Decides whether a wait is over, from values and a clock alone."""

from dataclasses import dataclass

from tmux_mcp.model import Status
from tmux_mcp.patterns import Pattern
from tmux_mcp.programs.face import AgentState
from tmux_mcp.terminal.screen.state import Activity, State
from tmux_mcp.terminal.timing import WaitTiming

STATUS_OF = {
    Activity.PROMPT: Status.IDLE,
    Activity.QUESTION: Status.NEEDS_INPUT,
    Activity.SECRET: Status.NEEDS_SECRET,
    Activity.FULLSCREEN: Status.FULLSCREEN,
}
STATUS_OF_AGENT = {AgentState.READY: Status.IDLE, AgentState.ASKING: Status.NEEDS_INPUT}


@dataclass(frozen=True)
class Goal:
    """What a wait is for, and until when on the monotonic clock."""

    until: float
    pattern: Pattern | None = None
    idle: float | None = None  # wait for this much quiet, whatever state the pane was already in
    give_up_when_quiet: float | None = None  # for an answer to input, from a program that shows no prompt
    only_new: bool = False  # output that a reply has covered does not count


@dataclass(frozen=True)
class AgentProgress:
    """What a wait has learnt of the coding agent in its pane."""

    state: AgentState | None
    since: float  # when it came to rest in that state
    is_news: bool  # it was in another state during the wait, or owes the client an answer


@dataclass(frozen=True, slots=True)
class Progress:
    """What a wait has learnt so far. Times are on the monotonic clock."""

    quiet_since: float
    looked_at: float  # when the last observation began, or the wait if there was none
    state_since: float  # the same, for the first observation of `state`
    state: State | None = None
    half_drawn: bool = False  # the screen is blank, or the full-screen program is still computing
    states_before: frozenset[Activity | None] = frozenset()  # those that the pane was already in
    matched: bool = False
    pane_gone: bool = False
    on_job_alone: bool = False  # rather than on all that the pane printed since the client typed
    has_job: bool = False
    awaits_prompt: bool = False  # a shell or a REPL is at work on the line that was entered
    prompt_is_back: bool = False  # that REPL's, as its output shows
    same_guess: bool = False  # the client's last reply had this state as a guess
    job_settling: bool = False  # it is in doubt whether it has ended, or has begun
    job_status: Status | None = None
    streamed: bool = True  # output comes as it is printed, and so quiet needs no look
    polled: bool = False  # what is awaited shows only on the screen
    agent: AgentProgress | None = None


@dataclass(frozen=True)
class Done:
    """The wait is over. `why` is for the debug log."""

    status: Status
    why: str
    rests_on_silence: bool = False  # so it holds only if the log is not behind
    rests_on_prompt: bool = False  # so it holds only if the program is reading


@dataclass(frozen=True)
class Observe:
    """The wait needs a new observation."""


@dataclass(frozen=True)
class Sleep:
    """Nothing is due before this time, unless the pane prints."""

    until: float


def next_step(goal: Goal, progress: Progress, now: float, timing: WaitTiming) -> Done | Observe | Sleep:
    if progress.prompt_is_back and not progress.same_guess and not (_by_event(progress) or goal.pattern or goal.idle):
        return Done(Status.NEEDS_INPUT, "the prompt is back", rests_on_prompt=True)
    if done := _by_event(progress) or _by_looks(goal, progress, now, timing):
        return done
    if now >= goal.until:
        return _at_timeout(goal, progress) if progress.looked_at >= goal.until else Observe()
    due = _next_look(goal, progress, now, timing)
    return Sleep(min(due, goal.until)) if due > now else Observe()


def _by_event(progress: Progress) -> Done | None:
    if progress.matched:
        return Done(Status.MATCHED, "the pattern was found")
    if progress.job_status:
        return Done(progress.job_status, "the job ended")
    return Done(Status.PANE_EXITED, "the pane's process ended") if progress.pane_gone else None


def _at_timeout(goal: Goal, progress: Progress) -> Done:
    """A prompt that has stood all this time is still the best guess."""
    if progress.same_guess and not (goal.pattern or goal.idle):
        if progress.prompt_is_back:
            return Done(Status.NEEDS_INPUT, "the time is up, and the prompt is still there")
        if progress.state and progress.state.activity is Activity.PROMPT and not progress.on_job_alone:
            return Done(Status.IDLE, "the time is up, and the prompt is still there")
    return Done(Status.RUNNING, "the time is up")


def _by_looks(goal: Goal, progress: Progress, now: float, timing: WaitTiming) -> Done | None:
    """A coding agent says itself whether it works, however quiet it is."""
    agent = progress.agent
    if agent is None or (agent.state is None and progress.looked_at - agent.since >= timing.agent_unknown):
        return _by_state(goal, progress, timing) or _by_quiet(goal, progress, now, timing)
    if agent.state not in STATUS_OF_AGENT or progress.job_settling:
        return None
    if goal.idle and not (agent.is_news and agent.state is AgentState.ASKING):
        return _by_quiet(goal, progress, now, timing)
    has_settled = progress.looked_at - agent.since >= timing.agent_settles
    has_settled |= progress.looked_at >= goal.until and not agent.is_news
    if has_settled and (agent.is_news or not goal.pattern):
        return Done(STATUS_OF_AGENT[agent.state], f"the agent is {agent.state}")
    return None


def _by_state(goal: Goal, progress: Progress, timing: WaitTiming) -> Done | None:
    """A state counts once two observations agree on it and the output has stopped."""
    state = progress.state
    if state is None or state.activity not in STATUS_OF or progress.same_guess or not _two_looks_agree(progress):
        return None
    at_prompt = state.activity is Activity.PROMPT
    # A job that shows a prompt is a shell of its own, such as ssh.
    status = Status.NEEDS_INPUT if at_prompt and progress.on_job_alone else STATUS_OF[state.activity]
    if (goal.pattern or goal.idle) and (status is Status.IDLE or state.activity in progress.states_before):
        return None
    if status is Status.FULLSCREEN and progress.looked_at - progress.state_since >= timing.fullscreen_settles:
        return Done(status, f"{state.program} has kept the full screen")
    # A prompt under a running job needs time to show that no end mark is coming.
    sure = state.sure and not progress.half_drawn and not (progress.has_job and at_prompt)
    if progress.looked_at - progress.quiet_since < (timing.quiet_when_sure if sure else timing.quiet_when_unsure):
        return None
    evidence = "the system" if state.sure else "the screen alone"
    return Done(
        status,
        f"{state.program} is quiet, and in state {state.activity.name} by {evidence}",
        status is not Status.FULLSCREEN,
    )


def _by_quiet(goal: Goal, progress: Progress, now: float, timing: WaitTiming) -> Done | None:
    if progress.state is None:
        return None
    if goal.idle:
        enough, confirmed = goal.idle, progress.streamed or _two_looks_agree(progress)
    elif goal.give_up_when_quiet and not progress.awaits_prompt:
        # On a busy machine the time can be up before the looks that would have given a better answer.
        looked_late = progress.looked_at - progress.quiet_since >= timing.quiet_when_unsure
        enough, confirmed = goal.give_up_when_quiet, looked_late and _two_looks_agree(progress)
    else:
        return None
    is_over = confirmed and now - progress.quiet_since >= enough
    return Done(Status.IDLE, f"nothing was printed for {enough:g} s", True) if is_over else None


def _two_looks_agree(progress: Progress) -> bool:
    """On the state. A job that seems over takes one more, to settle how it ended."""
    return progress.looked_at > progress.state_since and not progress.job_settling


def _next_look(goal: Goal, progress: Progress, now: float, timing: WaitTiming) -> float:
    """Soon after output stops, then less and less often."""
    looked_at, quiet_since = progress.looked_at, progress.quiet_since
    quiet = looked_at - quiet_since
    longest_gap = timing.latest_poll if progress.polled else min(max(quiet / 3, timing.latest_look), timing.rarest_look)
    due = max(quiet_since, looked_at) + max(timing.soonest_look, quiet / 2)
    if goal.idle is not None and now - quiet_since < goal.idle:
        due = min(due, quiet_since + goal.idle)
    return min(due, looked_at + longest_gap)
