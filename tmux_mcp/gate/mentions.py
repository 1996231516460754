"""Finds the ids that a call names and a reply gives, by where they stand and never in a screen's text."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from tmux_mcp.compat.spellings import tmux_id
from tmux_mcp.errors import NotFound, TmuxMcpError
from tmux_mcp.model import Listing, Report, Risk
from tmux_mcp.tools.arguments import decoded
from tmux_mcp.tools.tool import Json, Reply

_ID_FIELD = re.compile(
    r"(?:\w+_)?(?:pane|panel|tab|surface|window|workspace)(?:_id|_ref)?s?"
    r"|id|ref|before|after|except|selected|raw|omitted_in|still_running"
)
_NESTED_ARGUMENTS = ("steps", "params", "assignments")
_FROM_A_SAVED_FILE = ("disappeared", "was")
_OWN_WORDS = re.compile(r"""(?:(?!: )[^'"`\n])*""")  # other people's text comes after a quote, a colon or a line
_IN_A_SENTENCE = re.compile(r"(?i)\b(?:pane|window) ([%@]\d+)|\b((?:surface|pane|workspace|window):\d+)")
_CONTAINERS = (dict, list)
_DEEPEST = 12


def named_in(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Each id, with the caller's own spelling of it."""
    return dict(_in_fields(dict(arguments), "", _DEEPEST))


def given_by(reply: Reply, risk: Risk) -> set[str]:
    if isinstance(reply, Listing):
        return set(reply.ids)
    if isinstance(reply, Report | Json):
        fields = reply.facts if isinstance(reply, Report) else json.loads(reply)
        return {id_ for id_, _ in _in_fields(fields, "", _DEEPEST)}
    # The plain text of a tool that reads is what it read.
    return _in_sentence(reply) if isinstance(reply, str) and risk is not Risk.READ else set()


def given_by_error(error: TmuxMcpError) -> set[str]:
    if error.args and isinstance(error.args[0], Json):
        return given_by(error.args[0], Risk.READ)
    return {*error.choices, *(() if isinstance(error, NotFound) else _in_sentence(error.cause))}


def _in_fields(value: Any, field: str, depth: int) -> Iterator[tuple[str, str]]:
    if not depth or field in _FROM_A_SAVED_FILE:
        return
    if isinstance(value, dict):
        for name, each in value.items():
            if isinstance(each, _CONTAINERS) or name in _NESTED_ARGUMENTS or _holds_ids(name):
                is_json = isinstance(each, str) and each.lstrip().startswith(("[", "{"))
                yield from _in_fields(decoded(each) if is_json else each, name, depth - 1)
    elif isinstance(value, list):
        for each in value:
            yield from _in_fields(each, field, depth - 1)
    elif isinstance(value, str | int | float) and _holds_ids(field):
        yield from ((id_, word) for word in str(value).replace(",", " ").split() if (id_ := tmux_id(word)))
        if field == "pane_id" and not str(value).startswith("%"):
            with suppress(ValueError, OverflowError):  # WezTerm's names take a bare number
                yield f"%{int(float(value))}", f"pane {int(float(value))}"


@lru_cache(maxsize=256)
def _holds_ids(field: str) -> bool:
    return bool(_ID_FIELD.fullmatch(field))


def _in_sentence(text: str) -> set[str]:
    own = _OWN_WORDS.match(text[:1000])
    return {id_ for found in _IN_A_SENTENCE.findall(own[0] if own else "") if (id_ := tmux_id("".join(found)))}
