"""Runs a command in a client's own pane, once that pane is made, sized, stopped and up to date."""

import os
import secrets
import shlex
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from tmux_mcp.backends.own_panes import MAIN, OwnPane, OwnPanes
from tmux_mcp.errors import Refused, Step
from tmux_mcp.model import Facts, Report, Target
from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.input.stop import stop
from tmux_mcp.terminal.job_lookup import running_jobs
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.run.command import run_command
from tmux_mcp.terminal.shell.fish import quote_for_fish
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import own
from tmux_mcp.terminal.windows.own import NewPane

Run = Callable[[Target], Awaitable[Report]]


async def run_in_own_pane(
    term: Terminal, panes: OwnPanes, place: OwnPane | NewPane, run: Run, *, restart: bool, waits_for_text: bool
) -> Report:
    facts: Facts = {}
    if isinstance(place, NewPane):
        facts, place = place.facts, await own.made(term, panes, place)
    else:
        await panes.fit(place)
        facts |= await stop(term, place.pane, panes) if restart else {}
        facts |= await _update_variables(term, panes, place)
    try:
        if waits_for_text and place.name == MAIN:
            async with own.keeping(panes, place) as note:
                note(report := await run(Target(place.pane.id)))
        else:
            report = await run(Target(place.pane.id))
            await panes.keep(place, None)
    except Refused as refusal:
        if restart or not await running_jobs(term, place.pane):
            raise
        steps = [*refusal.next_steps, Step("repeat this with restart=true, or with another name")]
        raise Refused(refusal.cause, next_steps=steps) from None
    return Report(report.facts | facts, report.text)


async def _update_variables(term: Terminal, panes: OwnPanes, place: OwnPane) -> Facts:
    """A pane that was taken over has an earlier server's. Values go by a file, as commands are shown and stored."""
    if not (changes := panes.changed_variables(place)):
        return {}
    observation = await Observer(term, term.watch(place.pane.id)).observe()
    shell = observation and observation.state.shell
    # A shell within it would take them with it.
    if observation and shell and shell.pid == place.pane.pid and not observation.state.foreign:
        in_fish = observation.state.dialect is Dialect.FISH
        path = term.scratch.path(f"variables-{secrets.token_hex(4)}")
        with suppress(OSError):
            try:
                path.write_bytes(os.fsencode(_fish_script(changes) if in_fish else _posix_script(changes)))
                load = f"{'source' if in_fish else '.'} {shlex.quote(str(path))}"
                report = await run_command(term, Target(place.pane.id), load, timing.COMMAND_START, None, shown=False)
            finally:
                path.unlink(missing_ok=True)
            if report.facts.get("exit_code") == 0:
                await panes.note_variables(place)
                return {"variables": "updated"}
    return {"variables": "of_earlier_server"}


def _posix_script(changes: Mapping[str, str | None]) -> str:
    return "".join(
        f"unset {name}\n" if value is None else f"export {name}={shlex.quote(value)}\n"
        for name, value in changes.items()
    )


def _fish_script(changes: Mapping[str, str | None]) -> str:
    lines = (
        f"set -eg {name}" if value is None else f"set -gx {name} {quote_for_fish(value)}"
        for name, value in changes.items()
    )
    return "\n".join([*lines, "true\n"])
