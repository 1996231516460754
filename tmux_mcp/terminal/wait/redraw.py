"""Gives a full-screen program time to show its answer, so that a reply does not hold the screen from before."""

import time

from tmux_mcp.terminal import keys, timing
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen.state import Activity, Observation


def is_half_drawn(observation: Observation) -> bool:
    processes = observation.foreground.processes if observation.foreground else ()
    is_at_work = observation.state.activity is Activity.FULLSCREEN and any(each.runnable for each in processes)
    return is_at_work or not any(observation.screen.rows)


async def first_redraw(watch: Watch, response: Response, until: float) -> None:
    """Returns at the first output. Such a program looks the same while it holds a key back as when it is done."""
    typed = response.echo.typed.encode()
    if not (typed and response.streamed and response.activity_before is Activity.FULLSCREEN):
        return
    give_up = min(time.monotonic() + (timing.ESCAPE_HELD if typed.endswith(keys.ESCAPE) else timing.INPUT_HELD), until)
    while watch.stream.is_open and not response.transcript.was_fed and (left := give_up - time.monotonic()) > 0:
        await watch.changed(left)
