"""Turns the name that an agent gave into exactly one pane, or into an error that lists what exists."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from tmux_mcp.errors import Ability, BadInput, NotFound, Refused, Step, TmuxMcpError, as_step
from tmux_mcp.model import Pane, PaneSize, Screen, Session, Target
from tmux_mcp.terminal.caller import hosts_caller
from tmux_mcp.terminal.terminal import Terminal

_Error = TypeVar("_Error", bound=TmuxMcpError)

_PANES_LISTED = 30
_USE_ANOTHER = Step("use another pane, or make one with ", Ability.CREATE_WINDOW, otherwise="use another pane")


async def visible_sessions(term: Terminal) -> list[Session]:
    return [session for session in await term.backend.sessions() if term.shows_session(session.name)]


def hidden_ids(term: Terminal, panes: Iterable[Pane | PaneSize]) -> set[str]:
    """A window can be linked into several sessions, and is hidden if any of them is."""
    return {pane.id for pane in panes if not term.shows_session(pane.session)}


async def visible_panes(term: Terminal, session_name: str | None = None) -> list[Pane]:
    panes = await term.backend.panes()
    hidden = hidden_ids(term, panes)
    panes = [pane for pane in panes if pane.id not in hidden]
    if session_name is None:
        return panes
    if chosen := [pane for pane in panes if pane.session == session_name]:
        return chosen
    raise _listing(NotFound, f"Session {session_name!r} not found.", panes)


async def visible_sizes(term: Terminal, session_name: str | None) -> Sequence[Pane | PaneSize]:
    if session_name is not None:
        return await visible_panes(term, session_name)
    sizes = await term.backend.pane_sizes()
    hidden = hidden_ids(term, sizes)
    return [each for each in sizes if each.id not in hidden]


async def look(term: Terminal, target: Target, history: int = 0, ansi: bool = False) -> Screen:
    """Finds the pane and reads it, in one call to the back end where it can."""
    if target.window_id or target.pane_index is not None:
        pane = await (_by_window if target.window_id else _by_index)(term, target)
        return _seen_from(pane, await term.backend.look(pane.id, history, ansi))
    try:
        if target.pane_id:
            screen = await term.backend.look(target.pane_id, history, ansi)
        elif target.session_name:
            screen = await term.backend.look_at_session(target.session_name, history, ansi)
        else:
            raise _listing(BadInput, "Give pane_id or session_name.", await visible_panes(term))
    except NotFound:
        raise await not_found(term, target) from None
    if target.session_name not in (None, screen.pane.session):
        panes = await visible_panes(term, target.session_name)
        for pane in panes:
            if pane.id == screen.pane.id:
                return _seen_from(pane, screen)
        raise _listing(NotFound, f"Pane {target.pane_id} is not in session {target.session_name!r}.", panes)
    return screen


def _seen_from(place: Pane, screen: Screen) -> Screen:
    """Asked about a pane that is in several sessions, tmux picks one of its own accord."""
    pane = replace(screen.pane, session=place.session, session_id=place.session_id, window=place.window)
    return replace(screen, pane=replace(pane, window_active=place.window_active))


async def find_pane(term: Terminal, target: Target) -> Pane:
    return (await look(term, target)).pane


async def not_found(term: Terminal, target: Target) -> NotFound:
    what = f"Pane {target.pane_id}" if target.pane_id else f"Session {target.session_name!r}"
    return _listing(NotFound, f"{what} not found.", await visible_panes(term))


async def refuse_own_pane(term: Terminal, pane: Pane, instead: str | Step = _USE_ANOTHER) -> None:
    if await hosts_caller(term, pane):
        raise Refused(f"Pane {pane.id} hosts this agent itself, so it was left alone.", next_steps=[as_step(instead)])


def places_of(panes: list[Pane], target: Target) -> list[Pane]:
    """The target's pane, once for each session that has it, the named one first. Empty if there is none."""
    found = [
        pane
        for pane in panes
        if target.session_name in (None, pane.session)
        and target.window_id in (None, pane.window_id)
        and (pane.id == target.pane_id if target.pane_id else pane.active and (pane.window_active or target.window_id))
    ][:1]
    if found and target.pane_index is not None:
        window = found[0].session, found[0].window_id
        found = [pane for pane in panes if (pane.session, pane.window_id) == window and pane.index == target.pane_index]
    return found + [pane for pane in panes if found and pane.id == found[0].id and pane not in found]


async def _by_window(term: Terminal, target: Target) -> Pane:
    if places := places_of(await visible_panes(term), target):
        return places[0]
    there = " there" if target.pane_id or target.session_name else ""
    look_it_up = Step("see ", Ability.LIST_WINDOWS, otherwise="name one of its panes instead")
    raise NotFound(f"Window {target.window_id} not found{there}.", next_steps=[look_it_up])


async def _by_index(term: Terminal, target: Target) -> Pane:
    window = (await find_pane(term, Target(target.pane_id, target.session_name))).window_id
    panes = await visible_panes(term)
    if places := places_of(panes, target):
        return places[0]
    choices = {pane.id: f"{pane.index} ({pane.id})" for pane in panes if pane.window_id == window}
    indexes = ", ".join(choices.values())
    raise NotFound(f"Pane index {target.pane_index} not found in that window. Use one of: {indexes}.").offering(choices)


def _listing(kind: type[_Error], cause: str, panes: list[Pane]) -> _Error:
    """An error that lists the panes to choose from."""
    if not panes:
        start = Step("start one with ", Ability.CREATE_SESSION, otherwise="ask the person to open one")
        return kind(f"{cause} There are no panes.", next_steps=[start])
    listed = ", ".join(f"{pane.id} ({pane.command} in {pane.session!r})" for pane in panes[:_PANES_LISTED])
    ids = [pane.id for pane in panes[:_PANES_LISTED]]
    if more := len(panes[_PANES_LISTED:]):
        see_all = Step("see them all with ", Ability.LIST_PANES, otherwise="")
        return kind(f"{cause} Panes: {listed}, and {more} more.", next_steps=[see_all]).offering(ids)
    return kind(f"{cause} Panes: {listed}.").offering(ids)
