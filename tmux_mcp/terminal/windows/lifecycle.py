"""Creates and removes sessions and panes, and never removes the agent's own."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from tmux_mcp.errors import Ability, BadInput, Refused, Step
from tmux_mcp.model import Pane, Target
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.terminal import Terminal


async def ensure_session(term: Terminal, name: str) -> None:
    async with term.creation_lock:
        if name not in {session.name for session in await term.backend.sessions()}:
            with suppress(BadInput):  # another server was quicker
                await term.backend.create_session(name, None)


async def refuse_to_detach(term: Terminal, pane: Pane, destination: Pane, moves: Callable[[Pane], bool]) -> None:
    """A session ends with its last pane, and drops whoever is attached to it."""
    attached = any(session.attached for session in await term.backend.sessions() if session.id == pane.session_id)
    own = [each for each in await term.backend.panes() if each.session_id == pane.session_id]
    if attached and destination.session_id != pane.session_id and all(map(moves, own)):
        raise Refused(
            f"That would empty session {pane.session!r} and detach the person from it, so nothing was moved.",
            next_steps=[
                Step(
                    "give it another window first, with ",
                    Ability.CREATE_WINDOW,
                    otherwise="ask the person to open another window there first",
                )
            ],
        )


async def check_pane_move(term: Terminal, pane: Pane, destination: Pane) -> None:
    await refuse_to_detach(term, pane, destination, lambda each: each.id == pane.id)


async def check_window_move(term: Terminal, pane: Pane, destination: Pane) -> None:
    await refuse_to_detach(term, pane, destination, lambda each: each.window_id == pane.window_id)


async def spare_own_pane(term: Terminal, panes: Iterable[Pane]) -> None:
    for pane in panes:
        await targets.refuse_own_pane(term, pane, "Only the person can close it.")


async def kill_pane(term: Terminal, pane_id: str) -> Pane:
    pane = await targets.find_pane(term, Target(pane_id))
    await spare_own_pane(term, [pane])
    await term.backend.kill_pane(pane)
    return pane


async def kill_panes(term: Terminal, panes: list[Pane]) -> None:
    await spare_own_pane(term, panes)
    for pane in panes:
        await term.backend.kill_pane(pane)


async def kill_window(term: Terminal, window_id: str) -> list[str]:
    active = await targets.find_pane(term, Target(window_id=window_id))
    panes = {pane.id: pane for pane in await term.backend.panes() if pane.window_id == window_id}
    await spare_own_pane(term, panes.values())
    await term.backend.kill_window(active)
    return list(panes)


async def kill_session(term: Terminal, name: str) -> list[Pane]:
    panes = await targets.visible_panes(term, name)
    await kill_session_of(term, panes)
    return panes


async def kill_session_of(term: Terminal, panes: list[Pane]) -> None:
    """Takes all of the session's panes."""
    await spare_own_pane(term, panes)
    await term.backend.kill_session(panes[0].session_id)
