"""Parses and matches the family files' rules, `CLASS TERM... : reason`. docs/judging.md lists the terms."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tmux_mcp.policy.commands.model import CommandClass
from tmux_mcp.programs.known import SHELLS

Option = tuple[str, str]  # a name and its value, which may be empty
_SHORTEST_ABBREVIATION = 3


@dataclass(frozen=True)
class Term:
    """One condition of a rule."""

    kind: str  # `-` an option, `~` any operand, `^` the next operand without using it up, `$`, `<`, or `` the next
    negated: bool
    pattern: re.Pattern[str]
    choices: tuple[str, ...]

    def finds(self, options: Sequence[Option], *, abbreviated: bool) -> bool:
        return any(
            self.pattern.match(name)
            or self.pattern.match(f"{name}={value}")
            or (abbreviated and len(name) >= _SHORTEST_ABBREVIATION and self._abbreviates(name))
            for name, value in options
        )

    def _abbreviates(self, name: str) -> bool:
        # `--force` is an option of its own, not short for `--force-with-lease`.
        return name.startswith("--") and any(
            full.startswith(name) and not full.startswith(name + "-") and "=" not in full for full in self.choices
        )


@dataclass(frozen=True)
class Rule:
    """A class, and the conditions under which a command has it."""

    command_class: CommandClass
    opaque: bool
    floor: bool  # raises the class that the other rules give, instead of deciding it
    terms: tuple[Term, ...]
    rest: str  # what the operands after the matched ones are: a command, or code in some language
    reason: str
    reach: str = ""  # what it destroys at most; see reach.py

    def match(self, operands: Sequence[str], options: Sequence[Option], has_input: bool) -> int | None:
        """How many leading operands the rule uses up, or None if it does not apply."""
        used = 0
        for term in self.terms:
            if term.kind == "-":
                # An abbreviation may count against a command, never for it.
                found = term.finds(options, abbreviated=term.negated or self.command_class is not CommandClass.READ)
            elif term.kind == "~":
                found = any(map(term.pattern.match, operands[used:]))
            elif term.kind == "$":
                found = used == len(operands)
            elif term.kind == "<":
                found = has_input
            else:
                found = used < len(operands) and bool(term.pattern.match(operands[used]))
                used += not (term.kind or term.negated)
            if found == term.negated:
                return None
        return None if self.rest and used == len(operands) else used


def parse_rule(line: str) -> Rule:
    pattern, _, reason = line.partition(" : ")
    verdict, *terms = pattern.split()
    rest = terms.pop()[1:-1] if terms and terms[-1].startswith("{") else ""
    verdict, _, reach = verdict.partition(":")
    name = verdict.removeprefix("+")
    command_class = CommandClass.UNKNOWN if name == "opaque" else CommandClass(name)
    parsed = tuple(map(_parse_term, terms))
    return Rule(command_class, name == "opaque", name != verdict, parsed, rest, reason.strip(), reach)


def _parse_term(text: str) -> Term:
    body = text.removeprefix("!")
    kind = body[0] if body[0] in "-~^$<" else ""
    choices = (body if kind == "-" else body[len(kind) :]).split("|")
    if choices == ["@shells"]:
        choices = [name for shell in SHELLS for name in shell.all_names]
    pattern = re.compile("|".join(map(fnmatch.translate, choices)))
    return Term(kind, body != text, pattern, tuple(choices))
