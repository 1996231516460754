"""Sorts a program's arguments into options, operands and embedded code."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tmux_mcp.policy.commands.programs.catalogue import Program, find_subcommand
from tmux_mcp.policy.commands.programs.rules import Option
from tmux_mcp.policy.commands.syntax.tokens import TooComplex, Word

_LONGEST_CLUSTER = 1000
_SWITCHED_OFF = ("false", "none", "no", "0")


@dataclass
class Arguments:
    """A command's words, sorted into subcommands, options, operands and code."""

    programs: list[Program]  # the program, then each subcommand that has a table of its own
    subcommands: list[str] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    operands: list[Word] = field(default_factory=list)
    code: list[tuple[str, list[Word]]] = field(default_factory=list)  # by language
    asks_for_help: bool = False
    count: int = 0  # of the words after the last subcommand

    @property
    def program(self) -> Program:
        return self.programs[-1]


def sort_arguments(program: Program, words: Sequence[Word]) -> Arguments:
    found = Arguments([program], count=len(words))
    pending = deque(words)
    while pending:
        word = pending.popleft()
        if word.text == "--":
            found.options.append(("--", ""))
            break
        if word.text.startswith("-") and word.text != "-":
            _read_option(found, word, pending)
        elif not found.operands and (subcommand := find_subcommand(found.program, word.text)):
            found.programs.append(subcommand)
            found.subcommands.append(word.text)
            found.count = len(pending)
        else:
            found.operands.append(word)
            if len(found.operands) == found.program.options_end:
                break
    found.operands += pending
    if any(_cancels_dry_run(*option) for option in found.options):
        found.options = [option for option in found.options if "dry" not in option[0] and option[0] != "-n"]
    return found


def _cancels_dry_run(name: str, value: str) -> bool:
    return name == "--no-dry-run" or ("dry" in name and value.lower() in _SWITCHED_OFF)


def _read_option(found: Arguments, word: Word, pending: deque[Word]) -> None:
    program = found.program
    # Only a whole word counts: the `h` in `-fpath` asks for nothing.
    found.asks_for_help |= word.text in program.help
    name, equals, value = word.text.partition("=")
    if name.startswith("--") or program.single_dash or (len(name) > 2 and name in program.values):
        _add_option(found, name, replace(word, text=value) if equals else None, pending)
        return
    if len(word.text) > _LONGEST_CLUSTER and word.text[1:_LONGEST_CLUSTER].isalpha():
        raise TooComplex
    if len(word.text) > 2:
        found.options.append((word.text, ""))
    for index, letter in enumerate(word.text[1:_LONGEST_CLUSTER], start=2):
        takes_value = f"-{letter}" in program.values or f"-{letter}" in program.attached
        attached = replace(word, text=word.text[index:]) if takes_value and word.text[index:] else None
        _add_option(found, f"-{letter}", attached, pending)
        if takes_value:
            return


def _add_option(found: Arguments, name: str, value: Word | None, pending: deque[Word]) -> None:
    if value is None and pending and name in found.program.values:
        value = pending.popleft()
    found.options.append((name, value.text if value else ""))
    if value and (language := found.program.code.get(name)):
        words = [value]
        while language.startswith("command") and pending:
            word = pending.popleft()
            if word.text == ";" or (word.text == "+" and words[-1].text == "{}"):
                break
            words.append(word)
        found.code.append((language, words))


def split_tmux_line(words: Sequence[Word]) -> list[list[Word]]:
    """tmux ends a command at any argument that ends in a semicolon. Empty if there is none."""
    commands: list[list[Word]] = [[]]
    for word in words:
        if word.text != ";":
            commands[-1].append(replace(word, text=word.text.removesuffix(";")))
        if word.text.endswith(";"):
            commands.append([])
    return [command for command in commands if command] if len(commands) > 1 else []
