"""Does one thing in many panes, where one pane's failure is that pane's result."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

import anyio

from tmux_mcp.backends.descriptors import shortage_explained
from tmux_mcp.errors import TmuxMcpError

Result = TypeVar("Result")


async def in_each(
    pane_ids: Iterable[str],
    work: Callable[[str], Awaitable[Result]],
    *,
    stop_at_first: bool = False,
    fatal: Callable[[TmuxMcpError], bool] = lambda error: False,
) -> dict[str, Result | TmuxMcpError]:
    """In the order given. With `stop_at_first`, the first result that is no failure cancels the rest.

    A `fatal` failure cancels them too, and is raised.
    """
    wanted = list(pane_ids)
    results: dict[str, Result | TmuxMcpError] = {}

    async def attempt(pane_id: str) -> None:
        try:
            with shortage_explained():
                results[pane_id] = await work(pane_id)
        except TmuxMcpError as error:
            results[pane_id] = error
            if fatal(error):
                group.cancel_scope.cancel()
        else:
            if stop_at_first:
                group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        for pane_id in wanted:
            group.start_soon(attempt, pane_id)
    for result in results.values():
        if isinstance(result, TmuxMcpError) and fatal(result):
            raise result
    return {pane_id: results[pane_id] for pane_id in wanted if pane_id in results}
