"""Reads a script file, and fills it in for one command.

A file is valid code in its shell as it stands. Three things in it are special:

- `@NAME@` stands for a value, which goes in as one quoted word and is never itself searched for placeholders.
- A line that ends in `#if CASE` is sent only in that case, and one that ends in `#unless CASE` only outside it.
  Several cases mean any of them.
- Comment lines, blank lines and indentation are not sent, as a relay gets the script anew with every command.
  Write `@EMPTY_LINE@` where the shell needs one.
"""

import re
from collections.abc import Mapping
from enum import StrEnum, auto
from pathlib import Path
from typing import Self

_PLACEHOLDER = re.compile(r"@([A-Z_]+)@")
_CONDITION = re.compile(r" +#(if|unless) ([\w ]+)$")


class Case(StrEnum):
    """A fact about a command that decides which lines of a script are sent."""

    SUBSHELL = auto()  # it would end the shell by accident, so it gets a process of its own
    LEAVES = auto()  # it is a bare `exit`
    CLEARS_ERREXIT = auto()  # it has `set +e`, which is meant to last
    REMEMBERED = auto()  # it goes into the history
    VISIBLE = auto()  # its marks are printed on the screen


class Template:
    """Shell code with placeholders for values, and with lines that depend on the command."""

    def __init__(self, source: str, *, indented: bool = False) -> None:
        """`indented` keeps the indentation, for a language in which it has a meaning."""
        lines = map(str.rstrip if indented else str.strip, source.splitlines())
        self._lines = [_Line(line) for line in lines if line and not line.lstrip().startswith("#")]
        self._pieces: dict[frozenset[Case], list[str]] = {}

    @classmethod
    def load(cls, name: str, *, indented: bool = False) -> Self:
        """Read the script file of that name in this package."""
        return cls(Path(__file__).with_name(name).read_text(encoding="utf-8"), indented=indented)

    def with_word(self, name: str, word: str) -> Self:
        """Fill in, once and for all, a value that is the same for every command."""
        for line in self._lines:
            line.code = line.code.replace(f"@{name}@", word)
        return self

    def fill(self, words: Mapping[str, str], cases: frozenset[Case]) -> str:
        """Return the code to send. `words` has each placeholder's value, already quoted."""
        if cases not in self._pieces:
            code = "\n".join(line.code for line in self._lines if line.is_sent(cases))
            self._pieces[cases] = _PLACEHOLDER.split(code)
        pieces = self._pieces[cases].copy()  # code and placeholders' names, in turn
        pieces[1::2] = [words[name] for name in pieces[1::2]]
        return "".join(pieces)


class _Line:
    """One line of code, and the condition under which it is sent."""

    def __init__(self, text: str) -> None:
        found = _CONDITION.search(text)
        self.code = (text[: found.start()] if found else text).replace("@EMPTY_LINE@", "")
        self._only_if = found is not None and found[1] == "if"
        self._cases = frozenset(map(Case, found[2].split() if found else ()))

    def is_sent(self, cases: frozenset[Case]) -> bool:
        return bool(self._cases & cases) == self._only_if
