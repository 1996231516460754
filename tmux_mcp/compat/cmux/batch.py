"""The tool that makes several calls in one. Each passes the gate like any other, once its values are filled in."""

import json
import re
import time
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import replies
from tmux_mcp.compat.toolsets import offered_tools
from tmux_mcp.errors import BadInput, Refused, TmuxMcpError
from tmux_mcp.model import Risk, Submission
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args, Items, Name, decoded
from tmux_mcp.tools.tool import Json, Png, as_json

_PREFIX = "cmux_"
_VALUE = re.compile(r"\$steps\[(\d{1,3})\]((?:\.\w+|\[\d{1,6}\])*)")


class Step(Args):
    """One call in a batch."""

    tool: Name = Field(description="A cmux_ tool that closes nothing.")
    params: Annotated[dict[str, Any], BeforeValidator(decoded)] = Field(
        default_factory=dict, description="Its arguments. A string may hold, say, $steps[0].surfaces[1]."
    )
    label: Name | None = Field(None, description="Repeated in the result.")

    @field_validator("tool")
    @classmethod
    def _full_name(cls, tool: str) -> str:
        return _PREFIX + tool.removeprefix(_PREFIX)


class Batch(Args):
    """The arguments of `cmux_batch`."""

    typed_arguments = ("steps",)
    steps: Items[Step] = Field(min_length=1, max_length=30, description="Up to 30, in order.")
    continue_on_error: bool = Field(False, description="Go on after a step fails.")

    async def prepare(self, term: Terminal) -> None:
        """A client that was told to trust the batch must not find that it closes things."""
        tools = offered_tools(["cmux"], term.backend)
        for name in (step.tool for step in self.steps):
            if name not in tools or name == cmux_batch.name or tools[name].risk is Risk.DESTRUCTIVE:
                raise BadInput(f"{name} cannot be a step, so none ran. Use listed cmux_ tools that close nothing.")

    @property
    def submissions(self) -> tuple[Submission, ...]:
        return ()  # each step is judged when its turn comes


@alias(Risk.EXECUTE, "Makes up to 30 calls, which can type and launch; the policy sees each.")
async def cmux_batch(term: Terminal, args: Batch) -> str:
    """Make several cmux_ calls in order, within 50 s in all. A step can use the results of those before it."""
    results: list[replies.Record] = []
    for number, step in enumerate(args.steps):
        results.append({"step": number, "tool": step.tool} | ({"label": step.label} if step.label else {}))
        try:
            results[-1]["result"] = await _run(term, step, results)
        except TmuxMcpError as error:
            results[-1]["error"] = term.explain(error)
            if not args.continue_on_error:
                break
    completed = sum("result" in each for each in results)
    reply = {"completed": completed, "total": len(args.steps), "results": results}
    return as_json(reply) if args.continue_on_error and completed else replies.unless_failed(reply, results)


async def _run(term: Terminal, step: Step, results: list[replies.Record]) -> Any:
    assert term.dispatch
    if time.monotonic() >= term.deadline:
        raise Refused("The batch ran out of time before this step. Send the rest in another.")
    try:
        params = _filled(step.params, results)
    except RecursionError:
        raise BadInput("Its params are nested too deeply, so this step did not run. Flatten them.") from None
    reply = await term.dispatch(step.tool, params)
    if isinstance(reply, Png):
        reply = reply.caption
    return json.loads(reply) if isinstance(reply, Json) else reply


def _filled(value: Any, results: list[replies.Record]) -> Any:
    """A string that is one reference becomes its value, of whatever type. What is filled in is not read again."""
    if isinstance(value, dict):
        return {name: _filled(each, results) for name, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, results) for each in value]
    if not isinstance(value, str):
        return value
    if whole := _VALUE.fullmatch(value):
        return _looked_up(whole, results)
    return _VALUE.sub(lambda found: _as_text(_looked_up(found, results)), value)


def _looked_up(reference: re.Match[str], results: list[replies.Record]) -> Any:
    with suppress(LookupError, TypeError, ValueError):
        value = results[int(reference[1])]["result"]
        for key in re.findall(r"\w+", reference[2]):
            value = value[int(key) if isinstance(value, list) else key]
        if value is not None:  # a null would stand for an argument that was left out, and so for the active pane
            return value
    raise BadInput(f"{reference[0]} has no value, so this step did not run. Name a key in an earlier step's result.")


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value)


TOOLS = (cmux_batch,)
