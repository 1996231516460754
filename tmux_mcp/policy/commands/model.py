"""Defines what the classifier says about a piece of text."""

from dataclasses import dataclass
from enum import StrEnum


class CommandClass(StrEnum):
    """How much harm a command can do, from mildest to worst."""

    READ = "read"
    WRITE = "write"
    UNKNOWN = "unknown"
    DESTRUCTIVE = "destructive"

    @property
    def rank(self) -> int:
        return list(CommandClass).index(self)


@dataclass(frozen=True)
class Part:
    """One thing that the text would do, judged by itself.

    A wrapper (`sudo`, `xargs`, `ssh host`) is a part, and what it runs is another. So is each redirect into a file.
    """

    # Unquoted, with the program's folder removed. An expansion keeps its source text, such as `$HOME/x`.
    # A redirect is its operator and its target; an assignment is its one `NAME=value` word.
    argv: tuple[str, ...]
    command_class: CommandClass
    reason: str
    opaque: bool = False  # what runs cannot be known: no parse, a computed program, `curl ... | sh`, too large
    # Paths are written as `paths.py` describes.
    folders: tuple[str, ...] = (".",)  # where it may run
    targets: tuple[str, ...] = ()  # if given, it destroys nothing outside these paths
    routine: bool = False  # it only ends the shell's own jobs, or resolves a conflict
    supplied: tuple[str, ...] = ()  # the paths that `find` or `xargs` adds to its arguments
    may_pass_on: bool = False  # its arguments may hold a command


@dataclass(frozen=True)
class Judgement:
    """Everything that a text would do."""

    parts: tuple[Part, ...] = ()
    incomplete: bool = False  # a shell would wait for more: an open quote, heredoc or block, or a final && | \

    @property
    def worst(self) -> Part:
        nothing = Part((), CommandClass.READ, "runs nothing")
        return max(self.parts, key=lambda part: part.command_class.rank, default=nothing)
