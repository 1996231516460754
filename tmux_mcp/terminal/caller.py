"""Finds the pane in which the agent that makes a call is running."""

import re
import time

import anyio

from tmux_mcp.model import Pane, Screen
from tmux_mcp.programs import lookup
from tmux_mcp.programs.face import AgentState, Face
from tmux_mcp.programs.known import CODING_AGENTS
from tmux_mcp.programs.profile import Profile
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.screen import agents
from tmux_mcp.terminal.terminal import Terminal


def shared_client(term: Terminal) -> Profile | None:
    """The calling agent, if one daemon starts the servers of all its windows, so that ours may be any of them."""
    named = (each for each in CODING_AGENTS if each.face and each.face.shared_client == term.client_program)
    return next(named, None) if term.client_program else None


async def hosts_caller(term: Terminal, pane: Pane) -> bool:
    profile = shared_client(term)
    if profile and profile.face and await _runs(term, pane, profile):
        return await _shows_this_call(term, pane, profile.face)
    return await term.backend.hosts_us(pane)


async def _runs(term: Terminal, pane: Pane, profile: Profile) -> bool:
    foreground = await term.backend.foreground(pane)
    argvs = [process.argv for process in foreground.processes] if foreground else [(pane.command,)]
    return any(lookup.running_as(argv) is profile for argv in argvs)


async def _shows_this_call(term: Terminal, pane: Pane, face: Face) -> bool:
    """Our ancestors name only the window that was opened first, but the caller's says what it is calling."""
    others = [each.id for each in await term.backend.panes() if each.command == pane.command]
    pane_ids, give_up = list(dict.fromkeys([pane.id, *others])), time.monotonic() + timing.CALL_SHOWN
    calling = re.compile(face.calling + (rf"{re.escape(term.called_tool)}\b" if term.called_tool else ""), re.MULTILINE)
    while True:
        screens = {screen.pane.id: screen for screen in await term.backend.look_at_many(pane_ids)}
        if pane.id not in screens:
            return False
        if callers := [pane_id for pane_id, screen in screens.items() if calling.search("\n".join(screen.rows))]:
            return pane.id in callers
        if time.monotonic() >= give_up:
            return await _may_hide_it(term, screens[pane.id], face)
        await anyio.sleep(timing.LAUNCH_POLL)


async def _may_hide_it(term: Terminal, screen: Screen, face: Face) -> bool:
    """No window shows this call: the caller is elsewhere, or shows another of its calls, or is scrolled back."""
    view, text = agents.view_of(screen, await term.backend.foreground(screen.pane)), "\n".join(screen.rows)
    if view and view.state not in (AgentState.WORKING, None):
        return False
    is_hidden = view and (view.box is None or re.search(f"{face.calling}|{face.scrolled}", text, re.MULTILINE))
    return bool(is_hidden) or await term.backend.hosts_us(screen.pane)
