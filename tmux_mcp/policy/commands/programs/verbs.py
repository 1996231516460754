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
        if kind == "write_or_noun":
            later = [each for each in words[index + 1 :] if _verbs().get(each) == "destructive"]
            if later:
                return CommandClass.DESTRUCTIVE, later[0]
            kind = "write"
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
    pieces = [piece.lower() for piece in _JOINTS.split(word)]
    kinds = [_verbs().get(piece) for piece in pieces]
    if kinds[0] == "read" and ":" not in word and "-or-" not in word and "-and-" not in word:
        return "read"
    # `backup:delete` deletes a backup, but `create-delete-marker` deletes nothing.
    if "destructive" in kinds and kinds[0] != "write":
        return "destructive"
    if ":" in word:
        return "write" if "write" in kinds or "write_or_noun" in kinds else kinds[-1]
    if kinds[0] == "runs" and pieces[0] != "ssh":  # `ssh-key` is a noun
        return "runs"
    return kinds[0] if kinds[0] in ("write", "write_or_noun") else None
