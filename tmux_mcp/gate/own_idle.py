"""Tells whether a call would only close panes of the client's own, in which nothing would be lost."""

from tmux_mcp.backends.own_panes import SESSION, Holder
from tmux_mcp.model import Pane
from tmux_mcp.policy.model import Action
from tmux_mcp.terminal.job_lookup import running_jobs
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.screen import prompts, unfinished
from tmux_mcp.terminal.screen.state import Activity
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import own
from tmux_mcp.tools.arranging import tmux_kill_pane, tmux_kill_session
from tmux_mcp.tools.windows import tmux_kill_window

_CLOSERS = {tool.name for tool in (tmux_kill_pane, tmux_kill_window, tmux_kill_session)}


async def closes_own_idle_panes(term: Terminal, action: Action, listed: list[Pane]) -> bool:
    if action.tool not in _CLOSERS or not action.pane_id or (panes := own.own_panes(term)) is None:
        return False
    if action.tool != tmux_kill_session.name:
        ids = {action.pane_id, *(pane_id for pane_id, _ in action.others)}
        closing = [pane for pane in listed if pane.id in ids]
    elif action.arguments["session_name"] == SESSION:
        closing, _ = await own.share_of_session(term, SESSION)
    else:
        return False
    holders = await panes.holders(term.client)
    if not closing or any(holders.get(pane.id) is not Holder.THIS_CLIENT for pane in closing):
        return False
    return all([await _is_idle(term, pane) for pane in closing])


async def _is_idle(term: Terminal, pane: Pane) -> bool:
    """Dead, or its own shell is at an empty prompt, with no job in the background or stopped."""
    watch = term.watch(pane.id)
    with watch.in_use():
        observation = await Observer(term, watch).observe()
        if observation is None or observation.state.activity is Activity.EXITED:
            return True
        state, foreground, line = observation.state, observation.foreground, prompts.whole_line(observation.view)
        if not (state.activity is Activity.PROMPT and foreground and state.shell and state.shell.pid == pane.pid):
            return False
        is_empty = line in watch.empty_prompts or not prompts.has_text_after_prompt(line)
        has_work = foreground.has_background or unfinished.shows_any(observation.view) or await running_jobs(term, pane)
        return is_empty and not has_work
