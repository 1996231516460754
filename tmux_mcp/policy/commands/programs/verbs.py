"""Judges subcommands by the verbs that command-line tools share."""

import functools
import re
from collections.abc import Sequence

from tmux_mcp.policy.commands.model import CommandClass
from tmux_mcp.policy.commands.programs.catalogue import read_data

_SUBCOMMAND = re.compile(r"[A-Za-z][\w:-]*")
_JOINTS = re.compile(r"[:_-]|(?<=[a-z])(?=[A-Z])")
_LEADING_OPERANDS = 6


@functools.cache
def _verbs() -> dict[str, str]:
    return {verb: kind for kind, verbs in read_data("verbs.toml").items() for verb in verbs.split()}


def judge_verbs(operands: Sequence[str]) -> tuple[CommandClass, str] | None:
    """The class and the word that decides it. The first verb decides, as later words are usually names."""
    reading = None
    passes_on = False
    words = operands[:_LEADING_OPERANDS]
    for index, word in enumerate(words):
        kind = _kind(word)
        # After a reading verb, `delete-me` is a name; but in `logs delete`, `logs` was the noun.
        if kind in ("destructive", "write") and (reading is None or word in _verbs()):
            return CommandClass(kind), word
        passes_on |= kind == "runs"
        if kind == "read" or (kind == "read_if_last" and index == len(operands) - 1):
            reading = reading or word
    return (CommandClass.READ, reading) if reading and not passes_on else None


def _kind(word: str) -> str | None:
    if not _SUBCOMMAND.fullmatch(word):
        return None
    if word in _verbs():
        return _verbs()[word]
    kinds = [_verbs().get(piece.lower()) for piece in _JOINTS.split(word)]
    if kinds[0] == "read" and ":" not in word and "-or-" not in word and "-and-" not in word:
        return "read"
    if "destructive" in kinds and kinds[0] != "write":
        return "destructive"
    if ":" in word:
        return "write" if "write" in kinds else kinds[-1]
    return "write" if kinds[0] == "write" else None
