"""Types into many panes."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import replace

import anyio

from tmux_mcp.errors import Ability, NotFound, Step, TmuxMcpError
from tmux_mcp.model import Pane, Target
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.fleet.together import in_each
from tmux_mcp.terminal.input import bursts, send
from tmux_mcp.terminal.screen import agents
from tmux_mcp.terminal.terminal import Terminal


async def broadcast(
    term: Terminal, panes: Mapping[str, Pane], inputs: Mapping[str, send.Strokes]
) -> dict[str, TmuxMcpError | None]:
    """The failure for each pane, or None where its input was delivered."""
    # Under a policy, each pane's line must be followed by itself. So must a coding agent's input box.
    alone = list(inputs) if term.vet else await _with_agents(term, [panes[each] for each in inputs if each in panes])
    results = await _together(term, panes, {pane_id: inputs[pane_id] for pane_id in inputs if pane_id not in alone})
    typed = await in_each(alone, lambda pane_id: send.type_only(term, Target(pane_id), _for_many(inputs[pane_id])))
    results |= {pane_id: result if isinstance(result, TmuxMcpError) else None for pane_id, result in typed.items()}
    return {pane_id: results[pane_id] for pane_id in inputs}


async def _with_agents(term: Terminal, panes: list[Pane]) -> list[str]:
    """The panes that may run a coding agent."""
    named = [pane.id for pane in panes if agents.may_be_agent(pane.command) and not pane.dead]
    unknown = [pane.id for pane in panes if pane.id not in named and await send.may_run_agent(term, pane)]
    screens = await term.backend.look_at_many(unknown) if unknown else []
    return named + [screen.pane.id for screen in screens if agents.view_of(screen, None)]


def _for_many(strokes: send.Strokes) -> send.Strokes:
    texts = send.texts_in(strokes)
    return send.in_turn([replace(text, is_for_many=True) for text in texts]) if texts else strokes


async def _together(
    term: Terminal, panes: Mapping[str, Pane], inputs: Mapping[str, send.Strokes]
) -> dict[str, TmuxMcpError | None]:
    results: dict[str, TmuxMcpError | None] = dict.fromkeys(inputs)
    async with AsyncExitStack() as held:
        for pane_id in sorted(inputs.keys() & panes.keys()):  # in one order, so that two broadcasts cannot deadlock
            watch = term.watch(pane_id)
            held.enter_context(watch.in_use())
            await held.enter_async_context(watch.input_lock.taken(panes[pane_id], term.deadline))
        deliveries: dict[str, bursts.Delivery] = {}
        for pane_id, strokes in inputs.items():
            try:
                deliveries[pane_id] = await _plan(term, panes.get(pane_id), pane_id, strokes)
            except TmuxMcpError as error:
                results[pane_id] = error
        with anyio.CancelScope(shield=True):
            results |= await bursts.deliver(term, deliveries)
    return results


async def _plan(term: Terminal, pane: Pane | None, pane_id: str, strokes: send.Strokes) -> bursts.Delivery:
    if pane is None:
        raise NotFound(
            f"Pane {pane_id} not found.", next_steps=[Step("see ", Ability.LIST_PANES, otherwise="leave it out")]
        )
    await targets.refuse_own_pane(term, pane, "Leave it out.")
    return bursts.plan(term, pane, await term.backend.foreground(pane, quick=True), strokes(pane))
