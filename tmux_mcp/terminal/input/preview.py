"""Observes a pane to tell what input would submit there, and takes back a line that was refused."""

import time
from dataclasses import replace

from tmux_mcp.terminal import timing
from tmux_mcp.terminal.lines.pending import PendingLine
from tmux_mcp.terminal.lines.submitting import InputPreview, has_caught_up, preview_keys, spans_lines, still_pending
from tmux_mcp.terminal.observer import Observer, pane_closed
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.terminal import Terminal

_CLEAR_LINE, _INTERRUPT = b"\x05\x15", b"\x03"


async def preview_input(term: Terminal, watch: Watch, data: bytes) -> InputPreview:
    keys = data.decode(errors="replace")
    observation, pending = await _observe(term, watch, caught_up=not keys.isprintable())
    return preview_keys(observation, pending, keys, watch.empty_prompts)


async def withdraw(term: Terminal, watch: Watch) -> bool:
    """Clears a refused line that this server typed, so that the next Enter does not run it."""
    observation, pending = await _observe(term, watch, caught_up=False)
    continued = spans_lines(observation, pending)
    typed = bool(pending.line) or not pending.certain
    if typed or continued:
        fullscreen = observation.state.activity is Activity.FULLSCREEN
        await term.backend.paste(watch.pane_id, _INTERRUPT if continued or fullscreen else _CLEAR_LINE)
        watch.typed(PendingLine() if continued else replace(pending, line="", certain=False, earlier=""))
    return typed or continued


async def _observe(term: Terminal, watch: Watch, *, caught_up: bool) -> tuple[Observation, PendingLine]:
    """With `caught_up`, waits a while for the screen to show what was typed."""
    observer, give_up = Observer(term, watch), time.monotonic() + timing.LINE_SETTLE
    while observation := await observer.observe():
        pending = still_pending(watch.pending_line, observation)
        quiet = observer.quiet_for >= (timing.RELAYED_LINE_QUIET if observation.state.relayed else timing.LINE_QUIET)
        decided = not caught_up or has_caught_up(observation, pending, quiet=quiet) or time.monotonic() > give_up
        if decided and await observer.confirms(observation):
            return observation, pending
        await watch.changed(timing.RECHECK)
    raise pane_closed(watch.pane_id)
