"""Reads a command's words so that all spellings of a flag or a subcommand compare equal."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from tmux_mcp.policy.commands.programs.arguments import sort_arguments
from tmux_mcp.policy.commands.programs.catalogue import read_data
from tmux_mcp.policy.commands.programs.matcher import look_up, usual_name
from tmux_mcp.policy.commands.syntax.tokens import Word

_LEADING_WORDS = 12
_LONGEST_CLUSTER = 40


class Flag(NamedTuple):
    """A flag, and the word that is or may be its value."""

    name: str
    value: str | None
    is_attached: bool = False


@dataclass(frozen=True)
class Spellings:
    """What is known of one command's flags."""

    meanings: Mapping[str, frozenset[str]]
    values: frozenset[str]  # the flags that take one
    single_dash: bool
    is_known: bool
    paths_from: int = 0

    def of(self, word: str) -> frozenset[str]:
        plain = word[1:] if self.single_dash and word.startswith("--") else word
        return self.meanings.get(word) or self.meanings.get(plain) or frozenset([plain])

    def takes_value(self, flag: str) -> bool:
        meaning = self.of(flag)
        return flag in self.values or any(self.meanings.get(each) == meaning for each in self.values)

    def flags_in(self, word: str, following: str | None) -> Iterator[Flag]:
        """The word as a whole, and then each flag that it may group."""
        if not is_flag(word):
            globs = (each for each in self.meanings if each.endswith("*"))
            yield from (Flag(glob, None) for glob in globs if fnmatchcase(word, glob))
            return
        name, equals, value = word.partition("=")
        yield Flag(name, value if equals else following, bool(equals))
        if name.startswith("--") or len(word) == 2 or (self.single_dash and (len(name) > 4 or name in self.meanings)):
            return
        for at, letter in enumerate(word[1:_LONGEST_CLUSTER], start=2):
            if not letter.isalpha() and (self.single_dash or not letter.isdigit()):
                return
            if self.takes_value(f"-{letter}"):
                yield Flag(f"-{letter}", word[at:].removeprefix("=") or following)
                return
            yield Flag(f"-{letter}", None)


def is_flag(word: str) -> bool:
    return bool(re.match(r"--?[^-\s]", word))


def spellings_for(argv: Sequence[str]) -> Spellings:
    name = usual_name(argv[0])
    if not (program := look_up(argv[0]) or look_up(name)):
        return Spellings({}, frozenset(), single_dash=False, is_known=False)
    sorted_words = sort_arguments(program, [Word(text[:100]) for text in argv[1:_LEADING_WORDS]])
    subcommand = [*sorted_words.subcommands, *(word.text for word in sorted_words.operands), ""][0]
    names = (program.spelling, program.name)
    groups = next(filter(None, (_groups().get(each) for each in names)), "")
    groups += " " + next(filter(None, (_groups().get(f"{each} {subcommand}") for each in names)), "")
    last = sorted_words.program
    return Spellings(_meanings(groups), last.values, last.single_dash, True, last.paths_from)


@functools.cache
def _groups() -> dict[str, str]:
    return {name.strip(): groups for names, groups in read_data("spellings.toml").items() for name in names.split(",")}


@functools.cache
def _meanings(groups: str) -> dict[str, frozenset[str]]:
    meanings = defaultdict(set)
    for group in groups.split():
        for spelling in (members := group.split("=")):
            meanings[spelling].add(members[0])
    return {spelling: frozenset(each) for spelling, each in meanings.items()}
