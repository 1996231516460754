"""Declares tools. Each is one value: its name, description, arguments, risk and handler."""

import inspect
import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

from tmux_mcp.model import Report, Risk
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args, parse_arguments

LISTS, READS_SCREENS = "list sessions", "read terminal output"
_USUAL = {Risk.EXECUTE: "run commands", Risk.DESTRUCTIVE: "end programs"}


class Png(bytes):
    """A reply that is a picture."""

    caption = ""


Reply = str | Report | Png
Handler = Callable[[Terminal, Any], Awaitable[Reply]]


@dataclass(frozen=True)
class Tool:
    """One tool that a client can call, with its arguments, its risk and the function that runs it."""

    name: str
    description: str
    arguments: type[Args]
    risk: Risk
    reason: str
    ability: str | None  # tools with the same one can stand in for each other
    run: Handler
    borrowed: bool = False  # another server's name, which drives the terminal that --terminal chooses
    needs: Callable[..., Any] | None = None  # a method of its window manager, without which it is not listed
    catalogued: Risk | None = None  # where PolicyLayer's catalogue rates it lower than we do

    async def parse(self, term: Terminal, raw: Mapping[str, Any]) -> Args:
        args = parse_arguments(self.name, self.arguments, raw)
        await args.prepare(term)
        return args


def tool(risk: Risk, reason: str, ability: str | None = None) -> Callable[[Handler], Tool]:
    """Declares a tool. Annotations, `_meta` and the reference all derive from this risk."""

    def declare(handler: Handler) -> Tool:
        description = " ".join((inspect.getdoc(handler) or "").split())
        arguments = get_type_hints(handler)["args"]
        return Tool(handler.__name__, description, arguments, risk, reason, ability or _USUAL.get(risk), handler)

    return declare


def risk_record(tool: Tool) -> dict[str, Any]:
    record: dict[str, Any] = {"category": tool.risk.value, "severity": tool.risk.severity, "reason": tool.reason}
    if tool.catalogued:
        record["catalogue"] = {"category": tool.catalogued.value, "severity": tool.catalogued.severity}
    return record


class Json(str):
    """A reply that must still parse after its secrets are masked."""


def as_json(value: object) -> Json:
    return Json(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
