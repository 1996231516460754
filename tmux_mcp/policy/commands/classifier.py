"""Says what typed text would do, without running it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tmux_mcp.policy.commands.languages.registry import input_language
from tmux_mcp.policy.commands.model import CommandClass, Judgement, Part
from tmux_mcp.policy.commands.syntax.tokens import TooComplex, Word
from tmux_mcp.policy.commands.walk import Walk
from tmux_mcp.programs import lookup

MAX_LENGTH = 256_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_ACTIVE_IN_ZSH = re.compile(r"[;&|`>]|\$\(")


def classify(text: str) -> Judgement:
    """Judges text typed at a shell. Never raises."""
    walk, incomplete = Walk(), False
    with _failing_closed(walk, text):
        findings = walk.shell(_as_typed(walk, text))
        incomplete = findings.incomplete
        if active := [comment.lstrip("#") for comment in findings.comments if _ACTIVE_IN_ZSH.search(comment)]:
            walk.parts += _hidden_in_comments(active)
    return Judgement(tuple(walk.parts), incomplete)


def classify_input(program: str, text: str) -> Judgement:
    """Judges text typed into a running program other than a shell that `classify` can parse. Never raises."""
    walk, name = Walk(), program.rpartition("/")[2]
    if lookup.is_foreign_shell(lookup.find(name)):
        walk.give_up_on_foreign(name, text)
        return Judgement((*walk.parts, *classify(text).parts))
    with _failing_closed(walk, text):
        if language := input_language(name):
            walk.code(name, language, Word(_with_newlines(text)))
        else:
            walk.parts.append(Part((name, text), CommandClass.UNKNOWN, f"what {name} does with its input is unknown"))
    return Judgement(tuple(walk.parts))


@contextmanager
def _failing_closed(walk: Walk, text: str) -> Iterator[None]:
    try:
        yield
    except (TooComplex, RecursionError):
        walk.give_up(text, "the text is too large or too deeply nested to judge")
    except Exception as error:  # a fault here must hold the command back, not end the call
        walk.give_up(text, f"the classifier failed: {error!r}")


def _with_newlines(text: str) -> str:
    """A terminal takes a carriage return for Enter."""
    if len(text) > MAX_LENGTH:
        raise TooComplex
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _as_typed(walk: Walk, text: str) -> str:
    text = _with_newlines(text)
    if _CONTROL.search(text):
        walk.give_up(text, "the text has control characters, which may edit the line")
    return text


def _hidden_in_comments(comments: list[str]) -> list[Part]:
    """An interactive zsh has no comments by default. Most are prose, so what they hold is only ever unknown."""
    walk = Walk()
    for comment in comments:
        walk.shell(f"echo x{comment}")
    return [
        replace(part, command_class=CommandClass.UNKNOWN, reason=f"zsh may run this comment, in which {part.reason}")
        for part in walk.parts
        if part.command_class is not CommandClass.READ and not part.opaque
    ]
