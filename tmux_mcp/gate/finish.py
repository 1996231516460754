"""Finishes a call: masks its reply, words its error, and clears a line that was denied."""

import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from tmux_mcp.errors import Denied, TmuxMcpError, ToolNames
from tmux_mcp.model import Mask, Report, masked
from tmux_mcp.policy.model import Action
from tmux_mcp.terminal.input.preview import withdraw
from tmux_mcp.terminal.screen.foreign import is_foreign
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args
from tmux_mcp.tools.tool import Json, Png, Reply, as_json


def finished(reply: Reply, args: Args, mask: Mask | None = None) -> str | Png:
    if isinstance(reply, Report):
        shell = str(reply.facts.get("shell") or "")
        facts = reply.facts | {"class": _class_of(args.scripts, shell)} if args.scripts else reply.facts
        if "cwd" in facts:  # last, as it can be long
            facts = {name: value for name, value in facts.items() if name != "cwd"} | {"cwd": facts["cwd"]}
        return str(Report(facts, mask(reply.text) if mask else reply.text))
    if mask is None or isinstance(reply, Png):
        return reply
    return as_json(masked(json.loads(reply), mask)) if isinstance(reply, Json) else mask(reply)


@contextmanager
def errors_worded(tool_names: Callable[[], ToolNames], mask: Mask) -> Iterator[None]:
    """Gives an error its final text: steps for the caller's tools, and no secret from a quoted screen or call."""
    try:
        yield
    except TmuxMcpError as error:
        raise error.worded(tool_names(), mask) from error.__cause__


@asynccontextmanager
async def clearing_denied_line(term: Terminal, action: Action, args: Args) -> AsyncIterator[None]:
    """Removes the typed start of a denied line, so that a later Enter cannot submit it."""
    try:
        yield
    except Denied as denial:
        if denial.of_text and any([await _clear(term, pane_id) for pane_id in args.inputs(action.pane_id)]):
            denial.line_cleared = True
        raise


async def _clear(term: Terminal, pane_id: str) -> bool:
    if (watch := term.watches.get(pane_id)) and watch.last_screen:
        with suppress(TmuxMcpError):
            async with watch.input_lock.taken(watch.last_screen.pane, term.deadline):
                return await withdraw(term, watch)
    return False


def _class_of(scripts: tuple[str, ...], shell: str) -> str:
    from tmux_mcp.policy.commands.classifier import classify, classify_input  # loaded when first needed

    judgements = (classify_input(shell, script) if is_foreign(shell) else classify(script) for script in scripts)
    return max((each.worst.command_class for each in judgements), key=lambda each: each.rank)
