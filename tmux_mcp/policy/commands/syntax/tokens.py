"""Defines the pieces that shell text is cut into."""

from dataclasses import dataclass, field
from typing import NamedTuple

MAX_DEPTH = 24
MAX_STEPS = 36_000
MAX_CHARACTERS = 600_000


class TooComplex(Exception):
    """The text is too large or too deeply nested to be worth judging."""


@dataclass
class Budget:
    """Bounds the work for one text, across everything nested in it."""

    steps: int = MAX_STEPS
    characters: int = MAX_CHARACTERS

    def spend(self, *, steps: int = 1, characters: int = 0, depth: int = 0) -> None:
        self.steps -= steps
        self.characters -= characters
        if self.steps < 0 or self.characters < 0 or depth > MAX_DEPTH:
            raise TooComplex


class Expansion(NamedTuple):
    """Where a variable or a substitution stands in the text of a word."""

    start: int
    end: int
    quoted: bool


@dataclass(slots=True)
class Word:
    """One shell word, with what is known of its quoting and expansions."""

    text: str = ""  # unquoted; an expansion keeps its source
    quoted: bool = False
    computed: bool = False  # holds a variable or a substitution
    pattern: bool = False  # holds an unquoted glob or brace
    supplied: bool = False  # not in the text: stands for what a program such as xargs appends
    substitutions: list[list["Token"]] = field(default_factory=list)
    expansions: list[Expansion] = field(default_factory=list)
    stands_for: tuple[str, ...] = ()  # what `find` or `xargs` puts in its place, as globs


@dataclass(slots=True)
class Redirect:
    """A redirection of input or output, such as `>file` or a heredoc."""

    operator: str  # with its descriptor, as in `2>>`
    target: Word
    body: Word | None = None  # of a heredoc


# A string is an operator or a reserved word.
Token = Word | Redirect | str


@dataclass
class Findings:
    """What scanning notices besides tokens."""

    incomplete: bool = False
    doubts: list[str] = field(default_factory=list)  # why the tokens may not be what a shell runs
    comments: list[str] = field(default_factory=list)
    arithmetic: list[str] = field(default_factory=list)  # the inside of each `((...))`, which to dash is two subshells
