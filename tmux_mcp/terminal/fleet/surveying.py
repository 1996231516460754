"""Reads many panes, and waits on many."""

from collections.abc import Sequence
from dataclasses import replace

from tmux_mcp.errors import NotFound, TmuxMcpError
from tmux_mcp.model import Facts, Pane, Report, Screen, Status, Target
from tmux_mcp.programs.face import AgentState
from tmux_mcp.terminal.caller import hosts_caller
from tmux_mcp.terminal.colours import without_suggestion
from tmux_mcp.terminal.fleet.together import in_each
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.output.clipping import last_part
from tmux_mcp.terminal.read.capture import last_lines
from tmux_mcp.terminal.screen import agents, prompts
from tmux_mcp.terminal.screen.state import Activity, Observation, detect_state
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.loop import wait_on_pane
from tmux_mcp.terminal.wait.rules import STATUS_OF, STATUS_OF_AGENT, Goal

_FACTS_CHARS = 130  # what a pane's facts take, beside its text
_FEWEST_CHARS = 100
_MOST_PRESSING_FIRST = (
    Status.RUNNING,
    Status.NEEDS_SECRET,
    Status.NEEDS_INPUT,
    Status.FULLSCREEN,
    Status.PANE_EXITED,
    Status.IDLE,
    Status.FINISHED,
    Status.MATCHED,
)


async def read_panes(term: Terminal, pane_ids: Sequence[str], lines: int) -> list[Facts]:
    screens = {screen.pane.id: screen for screen in await term.backend.look_at_many(pane_ids, lines)}
    room = _share(term, len(pane_ids))
    return [
        await _summary(term, screens[pane_id], lines, room)
        if pane_id in screens
        else {"pane_id": pane_id, "error": "not found"}
        for pane_id in pane_ids
    ]


async def wait_on_panes(term: Terminal, pane_ids: Sequence[str], goal: Goal, *, for_all: bool) -> Report:
    """A pane that is gone is reported, and does not count towards the status. Any other failure ends the wait."""
    results = await in_each(
        pane_ids,
        lambda pane_id: wait_on_pane(term, Target(pane_id), goal),
        stop_at_first=not for_all,
        fatal=lambda error: not isinstance(error, NotFound),
    )
    reports = [result for result in results.values() if isinstance(result, Report)]
    if not reports:
        raise next(result for result in results.values() if isinstance(result, TmuxMcpError))
    statuses = {report.facts["status"] for report in reports}
    waiting = [str(report.facts["pane"]) for report in reports if report.facts["status"] == Status.RUNNING]
    facts: Facts = {"status": next(status for status in _MOST_PRESSING_FIRST if status in statuses)}
    if for_all:
        facts |= {"panes": len(pane_ids), "still_running": ",".join(waiting) or None}
    elif waiting:
        return Report(facts | {"panes": len(pane_ids)})
    else:
        facts = {key: value for key, value in reports[0].facts.items() if not key.startswith("omitted")}
    return Report(
        facts, "\n\n".join(_section(term, pane_id, result, len(results)) for pane_id, result in results.items())
    )


async def takes_a_question(term: Terminal, pane: Pane, any_program: bool) -> bool:
    """Whether a line typed now would be read as one, and would answer nothing that is the person's to answer."""
    observation = await Observer(term, term.watch(pane.id)).observe()
    if observation is None or observation.asks_the_person or await hosts_caller(term, pane):
        return False
    if (agent := observation.agent) and agent.state:  # it queues what comes while it works
        return agent.box is not None and agent.box.is_empty and agent.state is not AgentState.STARTING
    if any(map(prompts.has_text_after_prompt, [prompts.whole_line(observation.view), *observation.view.lines[-1:]])):
        return False
    return agent is not None or (any_program and observation.state.activity in (Activity.PROMPT, Activity.QUESTION))


async def _summary(term: Terminal, screen: Screen, lines: int, room: int) -> Facts:
    pane = screen.pane
    foreground = await term.backend.foreground(pane, quick=not agents.may_be_agent(pane.command))
    state = detect_state(screen, foreground)
    agent, is_guess = Observation(screen, foreground, state).agent, state.guessed
    status = Status.PANE_EXITED if state.activity is Activity.EXITED else STATUS_OF.get(state.activity, Status.RUNNING)
    if agent and agent.state:
        status, is_guess = STATUS_OF_AGENT.get(agent.state, Status.RUNNING), False
    shown = last_part(last_lines(term, await without_suggestion(term.backend, screen), lines), room)
    return {
        "pane_id": pane.id,
        "title": pane.title,
        "command": pane.command,
        "status": status,
        **({"guess": "yes"} if is_guess and status is not Status.RUNNING else {}),
        **(agent.facts if agent else {}),
        **shown.facts,
        "text": shown.text,
    }


def _section(term: Terminal, pane_id: str, result: Report | TmuxMcpError, count: int) -> str:
    if isinstance(result, TmuxMcpError):
        return f"pane={pane_id} error=not_found"
    shown = last_part(term.mask(result.text), _share(term, count))
    # The tail of a reply that was already cut lacks more than either count says, so give both.
    more: Facts = {f"also_{key}" if result.facts.keys() & shown.facts else key: n for key, n in shown.facts.items()}
    return str(replace(result, facts=result.facts | more, text=shown.text))


def _share(term: Terminal, count: int) -> int:
    return max(term.max_chars // max(count, 1) - _FACTS_CHARS, _FEWEST_CHARS)
