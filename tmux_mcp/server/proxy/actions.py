"""Turns a request to the proxied server into the action that the policy judges."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from tmux_mcp.errors import BadInput
from tmux_mcp.model import Reading, Risk, Submission
from tmux_mcp.policy.model import Action, Policy, UpstreamTool
from tmux_mcp.server.proxy.messages import Json, Message, part

CALL = "tools/call"
READS = {"resources/read": ("uri",), "prompts/get": ("name", "arguments")}  # with the parameters that rules see

_NAMES_A_SECRET = re.compile(r"(?i)(?:pass(?:word|wd|phrase)|secret|api.?key|(?:^|access.?|auth.?)token)$")


def name_of(request: Message) -> str:
    return str(request.params.get("name") if request.method == CALL else request.method)


def action_of(request: Message, policy: Policy, schema: Json) -> Action:
    """`schema` is the tool's own, if the client has listed it."""
    name, params = name_of(request), request.params
    if request.method in READS:
        return Action(name, Risk.READ, {key: params[key] for key in READS[request.method] if key in params})
    sent = params.get("arguments")
    if not isinstance(params.get("name"), str) or not isinstance(sent, dict | None):
        raise BadInput("A call needs the tool's name as text, and its arguments as an object.")
    tool, known = policy.upstream.get(name, UpstreamTool()), part(schema, "properties")
    arguments = {key: _as_taken(value, part(known, key)) for key, value in (sent or {}).items()}
    secrets = tuple(filter(_NAMES_A_SECRET.search, arguments))
    return Action(
        name,
        tool.risk,
        arguments,
        typed_arguments=secrets,
        at_secret_prompt=bool(secrets),
        submissions=tuple(each for path in tool.shell for each in _commands(arguments, path.split("."))),
    )


def unknown_arguments(tool: UpstreamTool, schema: Json) -> list[str]:
    """Those that the policy names under `shell`, and the tool does not have."""
    known = part(schema, "properties")
    return [path for path in tool.shell if known and path.partition(".")[0] not in known]


def _as_taken(value: Any, schema: Json) -> Any:
    """Many servers take "500" for a number and '["a"]' for a list, so rules must too."""
    if not isinstance(value, str):
        return value
    stated = [part(each).get("type") for each in (schema, *(schema.get("anyOf") or ()))]
    kinds = {str(kind) for each in stated for kind in (each if isinstance(each, list) else [each])}
    with suppress(ValueError, RecursionError):
        if kinds & {"array", "object"} and isinstance(decoded := json.loads(value), list | dict):
            return decoded
    if "string" in kinds:
        return value
    for kind, convert in (("integer", int), ("number", int), ("number", float), ("integer", float)):
        with suppress(ValueError):
            if kind in kinds:
                return convert(value)
    return value.lower() in ("true", "yes", "on", "1", "t", "y") if "boolean" in kinds else value


def _commands(value: Any, path: Sequence[str]) -> Iterator[Submission]:
    if path and isinstance(value, dict):
        for key, each in value.items():
            if key.lower() == path[0].lower():  # as a server written in Go reads it
                yield from _commands(each, path[1:])
    elif isinstance(value, list) and value and not path and all(isinstance(each, str) for each in value):
        # It may be the words of one command, or several commands.
        lines = [each for each in value if " " in each.strip()]
        if value[0] not in lines:
            yield Submission(shlex.join(value), Reading.SCRIPT)
        yield from (Submission(each, Reading.SCRIPT if value[0] in lines else Reading.STRAY) for each in value)
    elif isinstance(value, list):
        yield from (found for each in value for found in _commands(each, path))
    elif isinstance(value, str) and not path:
        yield Submission(value, Reading.SCRIPT)
    elif value is not None:
        yield Submission(json.dumps(value), Reading.UNREADABLE)
