"""Stops what runs in a pane, so that a command can run there."""

import time

from tmux_mcp.backends.own_panes import OwnPanes
from tmux_mcp.model import Facts, Pane, Target
from tmux_mcp.terminal import targets, timing
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.job_lookup import running_jobs
from tmux_mcp.terminal.observer import Observer, pane_closed
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.terminal import Terminal

_INTERRUPTS = 2  # many servers take a second one as "now"
_SIGNALS = {"TERM": "terminated", "KILL": "killed"}


async def stop(term: Terminal, pane: Pane, own: OwnPanes | None) -> Facts:
    """With C-c, and in a client's `own` pane then by force. The facts say what it took."""
    await targets.refuse_own_pane(term, pane)
    busy = await _still_busy(term, pane, 0 if await running_jobs(term, pane) else timing.PROMPT_GRACE)
    if busy is None:
        return {}
    for _ in range(_INTERRUPTS):
        await send.type_only(term, Target(pane.id), send.key_strokes(["C-c"]))
        if (busy := await _still_busy(term, pane, timing.PROMPT_IN_DOUBT)) is None:
            return {"restart": "interrupted"}
    if own is None:
        return {}
    for name, outcome in _SIGNALS.items():
        if busy.foreground and (leader := busy.foreground.processes[0].pid) != pane.pid:
            await own.signal(leader, name)
            if (busy := await _still_busy(term, pane, timing.PROMPT_IN_DOUBT)) is None:
                return {"restart": outcome}
    await own.renew(pane, await own.shell_folder(pane))
    await _still_busy(term, pane, timing.LAUNCH_SHELL)  # old prompts in the scrollback would make it look busy
    return {"restart": "new_shell"}


async def _still_busy(term: Terminal, pane: Pane, seconds: float) -> Observation | None:
    """None as soon as a shell has the terminal back."""
    watch, give_up = term.watch(pane.id), term.until(seconds)
    observer = Observer(term, watch)
    with watch.in_use():
        while observation := await observer.observe():
            state = observation.state
            jobs = await running_jobs(term, observation.screen.pane)
            in_job = state.shell is not None and any(job.shell_pid == state.shell.pid for job in jobs)
            if state.activity is Activity.EXITED or (state.activity is Activity.PROMPT and not in_job):
                return None
            if time.monotonic() >= give_up:
                return observation
            await watch.changed(timing.RECHECK)
    raise pane_closed(pane.id)
