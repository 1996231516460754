"""Suggests the risk of another server's tool from its name and arguments. A policy must say so before it counts."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from tmux_mcp.model import Risk
from tmux_mcp.policy.commands.programs.catalogue import read_data

THREATS = {
    Risk.READ: ["What it returns reaches the model and its provider, and may pose as instructions."],
    Risk.WRITE: ["A looping or misled agent changes data with the server's rights."],
    Risk.EXECUTE: ["An injected instruction runs code or commands with the server's rights."],
    Risk.DESTRUCTIVE: ["What it removes or ends may be gone for good."],
}

# Verbs that tools have, besides those of command lines.
_MORE_VERBS = {
    Risk.DESTRUCTIVE: "clear reset respawn overwrite discard",
    Risk.EXECUTE: "call evaluate spawn launch paste pipe type press click query",
    Risk.WRITE: "insert append replace select swap split post load",
    Risk.READ: "read search find fetch capture snapshot wait tree info status log diff",
}
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_HOLD_COMMANDS = {"command", "commands", "cmd", "keys", "shell", "shell_command", "command_line", "script"}


class Suggestion(NamedTuple):
    """A tool's likely risk, with the evidence and the arguments that seem to hold commands."""

    risk: Risk
    reason: str
    shell: tuple[str, ...] = ()


def suggest(tools: Mapping[str, Mapping[str, Any]]) -> dict[str, Suggestion]:
    """The server's annotations can raise a risk, and never lower it. If all tools have the worst, they say nothing."""
    hints = {name: tool["annotations"] for name, tool in tools.items() if isinstance(tool.get("annotations"), dict)}
    if len(tools) > 1 and all(hints.get(name, {}).get("destructiveHint") for name in tools):
        hints = {}
    return {name: _suggestion(name, tool, hints.get(name, {})) for name, tool in tools.items()}


def _suggestion(name: str, tool: Mapping[str, Any], hints: Mapping[str, Any]) -> Suggestion:
    words = [word.lower() for word in _WORDS.findall(name)]
    shell = tuple(_command_arguments(tool.get("inputSchema")))
    found = [(risk, word) for word in words for risk, verbs in _verbs().items() if word in verbs]
    starts_as_read = bool(found) and found[0][0] is Risk.READ and not {"and", "or"} & set(words)
    risk, word = found[0] if starts_as_read else max(found, key=_rank, default=(Risk.EXECUTE, ""))
    if shell and risk is not Risk.DESTRUCTIVE:
        return Suggestion(Risk.EXECUTE, f"Its argument {shell[0]} seems to hold a command", shell)
    if hints.get("destructiveHint") is True and not hints.get("readOnlyHint") and risk in (Risk.READ, Risk.WRITE):
        return Suggestion(Risk.DESTRUCTIVE, "The server calls it destructive")
    if risk is Risk.READ and hints.get("readOnlyHint") is False:
        return Suggestion(Risk.WRITE, "The server says that it changes something")
    if word == "paste" and "text" in _properties(tool.get("inputSchema")):
        shell = ("text",)
    return Suggestion(risk, f"Its name has the word {word}" if word else "Its name does not say what it does", shell)


@cache
def _verbs() -> dict[Risk, list[str]]:
    shared = read_data("verbs.toml")
    kinds = {Risk.DESTRUCTIVE: "destructive", Risk.EXECUTE: "runs", Risk.WRITE: "write", Risk.READ: "read"}
    verbs = {risk: f"{shared[kind]} {_MORE_VERBS[risk]}".split() for risk, kind in kinds.items()}
    return verbs | {Risk.WRITE: verbs[Risk.WRITE] + shared["write_or_noun"].split()}


def _rank(found: tuple[Risk, str]) -> int:
    return list(Risk).index(found[0])


def _command_arguments(schema: Any) -> list[str]:
    """Also one level down, where a batch has them."""
    outer = _properties(schema)
    inner = [(name, key) for name, each in outer.items() for key in _properties(each) if key in _HOLD_COMMANDS]
    named = [name for name, each in outer.items() if name in _HOLD_COMMANDS and each.get("type") != "boolean"]
    return named + [f"{name}.{key}" for name, key in inner]


def _properties(schema: Any) -> dict[str, dict[str, Any]]:
    """Of an object, or of the objects in a list."""
    schema = schema.get("items", schema) if isinstance(schema, dict) else None
    found = schema.get("properties") if isinstance(schema, dict) else None
    return {name: each for name, each in found.items() if isinstance(each, dict)} if isinstance(found, dict) else {}
