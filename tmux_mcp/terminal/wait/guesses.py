"""Tells when a status rests on the screen alone, and one such guess from the next."""

from collections.abc import Hashable

from tmux_mcp.model import Status
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Observation
from tmux_mcp.terminal.wait.rules import Goal

_STATES = (Status.IDLE, Status.NEEDS_INPUT, Status.NEEDS_SECRET, Status.FULLSCREEN)


def names_a_state(status: Status, goal: Goal, job: Job | None) -> bool:
    """Rather than an event, such as a job's end or the quiet that was asked for."""
    return status in _STATES and not ((job and job.ended) or (status is Status.IDLE and goal.idle))


def guess_at(watch: Watch, response: Response | None, last: Observation | None) -> Hashable | None:
    """None if the pane's state is known. Otherwise a value that differs for any later state."""
    if response and response.dialogue and response.dialogue.prompt:
        is_sure = response.dialogue.is_confirmed or watch.paste_mode.on
        return None if is_sure else response.transcript.cursor_line
    if last is None or not last.state.guessed:
        return None
    pane = last.screen.pane
    return last.state.activity, pane.history_size + pane.cursor_y, prompts.whole_line(last.view)
