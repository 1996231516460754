"""Types into many panes."""

from collections.abc import Mapping
from contextlib import AsyncExitStack

import anyio

from tmux_mcp.errors import Ability, NotFound, Step, TmuxMcpError
from tmux_mcp.model import Pane, Target
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.fleet.together import in_each
from tmux_mcp.terminal.input import bursts, send
from tmux_mcp.terminal.terminal import Terminal


async def broadcast(
    term: Terminal, panes: Mapping[str, Pane], inputs: Mapping[str, send.Strokes]
) -> dict[str, TmuxMcpError | None]:
    """The failure for each pane, or None where its input was delivered."""
    if term.vet:  # each pane's line must be followed by itself
        typed = await in_each(inputs, lambda pane_id: send.type_only(term, Target(pane_id), inputs[pane_id]))
        return {pane_id: result if isinstance(result, TmuxMcpError) else None for pane_id, result in typed.items()}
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
