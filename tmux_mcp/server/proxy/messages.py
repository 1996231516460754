"""Reads and writes JSON-RPC messages, and keeps the line that each came in."""

import json
from typing import Any, NamedTuple

PARSE_ERROR, INVALID_REQUEST, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32602, -32603
CANCELLED = "notifications/cancelled"
META = "io.modelcontextprotocol/"  # starts what a stateless client says of itself in each request

Json = dict[str, Any]
Id = str | int | float


class Message(NamedTuple):
    """One message. Its line is what is passed on, so that nothing in it changes on the way."""

    fields: Json
    line: str

    @property
    def id(self) -> Id | None:
        return as_id(self.fields.get("id"))

    @property
    def method(self) -> str | None:
        return str(self.fields["method"]) if "method" in self.fields else None

    @property
    def params(self) -> Json:
        return part(self.fields, "params")

    @property
    def result(self) -> Json:
        return part(self.fields, "result")


def message(**fields: Any) -> Message:
    fields = {"jsonrpc": "2.0", **fields}
    return Message(fields, json.dumps(fields, separators=(",", ":")))


def error(to: Id | None, code: int, text: str) -> Message:
    return message(id=to, error={"code": code, "message": text})


def read(line: str, *, strictly: bool = False) -> list[Message]:
    """A batch gives several. Raises ValueError, `strictly` also for what another parser might read differently."""
    line = line.strip().removeprefix("\ufeff").replace("\r", " ")  # some servers end a line there
    try:
        value = (_STRICT if strictly else _LENIENT).decode(line)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if isinstance(value, dict):
        return [Message(value, line)]
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        return [Message(each, json.dumps(each)) for each in value]
    raise ValueError("it is no JSON object")


def part(value: object, *keys: str) -> Json:
    """The object under these keys, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def as_id(value: object) -> Id | None:
    return value if isinstance(value, str | int | float) and not isinstance(value, bool) else None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    if len(value := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return value


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is no JSON")


_LENIENT = json.JSONDecoder()
_STRICT = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_no_constant)
