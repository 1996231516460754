"""Works out what one command does to its shell's variables and folder."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile
from typing import NamedTuple

from tmux_mcp.policy.commands.flow.known import EVERYTHING, FOLDER, Known, Value
from tmux_mcp.policy.commands.paths import FRESH_TEMP_PATH, GLOB, UNKNOWN, joined, located_words, with_tilde
from tmux_mcp.policy.commands.syntax.grammar import Command
from tmux_mcp.policy.commands.syntax.tokens import Word
from tmux_mcp.policy.commands.variables import ASSIGNMENT

_PREFIXES = ("builtin", "command", "time", "noglob", "and", "or")
_DECLARING = ("export", "declare", "typeset", "local", "readonly")
_NAMING = (*_DECLARING, "read", "unset", "mapfile", "readarray", "getopts", "let", "set", "vared")
_NAME = re.compile(r"[A-Za-z_]\w*")
_PLAIN_ASSIGNMENT = re.compile(r"(\w+)=(?!\()(.*)", re.DOTALL)
_ONLY_ACTIVATES = re.compile(r"(?:.*/)?(?:activate(?:\.\w+)?|nvm\.sh|conda\.sh|\.cargo/env)")
_ENDS_IN_A_NAME = re.compile(r"/[\w.+-]+\Z")
_LONGEST_VALUE = 2000
_MOST_EXISTING = 40


class Outcome(NamedTuple):
    """What is known after a success and after a failure. None if that cannot happen."""

    success: Known | None
    failure: Known | None

    @property
    def either(self) -> Known | None:
        return meet(self.success, self.failure)


def meet(first: Known | None, second: Known | None) -> Known | None:
    return first.either(second) if first else second


def changes(command: Command) -> set[str]:
    """The names of all that the command may change."""
    words = command.words
    if not command.runs:
        return {words[0].text} if len(words) == 1 else set()  # perhaps the variable of a `for`
    names = [found[1] for found in takewhile(bool, (ASSIGNMENT.match(word.text) for word in words)) if found]
    changed = set(names)
    texts = list(dropwhile(_PREFIXES.__contains__, (word.text for word in words[len(names) :])))
    if not texts:
        return changed
    program, *arguments = texts
    changed.discard("IFS")  # before a program, it holds for that program alone
    if program in ("cd", "pushd", "popd", "chdir"):
        return {*changed, FOLDER}
    if program in _NAMING or (program == "printf" and "-v" in arguments):
        hides_names = any(each[:1] in "$`" for each in arguments if each) or (program in _DECLARING and "-n" in texts)
        named = (_NAME.findall(each if program == "let" else each.partition("=")[0]) for each in arguments)
        return {EVERYTHING} if hides_names and program != "set" else changed.union(*named)
    if program == "eval" or (program in ("source", ".") and not _ONLY_ACTIVATES.fullmatch("".join(arguments[:1]))):
        return {EVERYTHING, FOLDER}
    return changed


def after(command: Command, alternatives: Sequence[Sequence[Word]], known: Known) -> Outcome:
    """`alternatives` are the command's words with each combination of known values."""
    outcomes = [_after(Command(list(words), runs=command.runs), known) for words in alternatives]
    success, failure = outcomes[0]
    for other in outcomes[1:]:
        success, failure = meet(success, other.success), meet(failure, other.failure)
    return Outcome(success, failure)


def for_own_words(command: Command, known: Known) -> Known:
    """In `a=1 b=$a`, the second value depends on the first."""
    assigned = [found[1] for word in command.words[:-1] if (found := ASSIGNMENT.match(word.text))]
    return known.without(assigned) if assigned and ASSIGNMENT.match(command.words[-1].text) else known


def value_of(word: Word, text: str) -> list[Value]:
    """A value that is partly unknown is still worth keeping if it names a program: `$VENV/bin/python`."""
    is_useful = len(text) <= _LONGEST_VALUE and (not word.computed or _ENDS_IN_A_NAME.search(text))
    return [Value(text, word.computed)] if is_useful else []


def _after(command: Command, known: Known) -> Outcome:
    words = command.words
    if not (command.runs and words):
        return Outcome(known, known)
    program, arguments = words[0].text, words[1:]
    if program == "exit":
        return Outcome(None, None)
    if program in ("cd", "pushd"):
        return _entering(arguments, known)
    assignments = arguments if program in _DECLARING else words
    changed = known.without(names) if (names := changes(command)) else known
    if all(ASSIGNMENT.match(word.text) for word in assignments):
        for word in assignments:
            if plain := _PLAIN_ASSIGNMENT.fullmatch(word.text):
                changed = changed.setting(plain[1], value_of(word, plain[2]))
    elif program == "mkdir" and len(known.existing) < _MOST_EXISTING:
        made = located_words((word for word in arguments if not word.text.startswith("-")), known.folders)
        if len(known.folders) == 1 and any(word.text == "-p" for word in arguments):
            changed = replace(changed, existing=known.existing.union(made))
    elif program == "set" and any(
        not word.text.startswith(("-", "+")) and word.text != "pipefail" for word in arguments
    ):
        changed = replace(changed, arguments_are_judged=False)
    elif program == "set" and (options := [word.text for word in arguments if re.match(r"[-+]\w*e", word.text)]):
        changed = replace(changed, stops_on_error=options[-1][0] == "-")
    return Outcome(changed, changed)


def _entering(arguments: Sequence[Word], known: Known) -> Outcome:
    operands = [word for word in arguments if word.text not in ("--", "-L")]
    name = with_tilde(operands[0].text) if len(operands) == 1 and not operands[0].computed else ""
    if not name or name[0] in "-+" or GLOB.search(name) or re.match(r"~[^/]", name):
        return Outcome(known.without([FOLDER]), known)
    folders = [joined(folder, name) for folder in known.folders]
    is_certain = all(each in known.existing or each == FRESH_TEMP_PATH for each in folders) and UNKNOWN not in folders
    return Outcome(known.setting(FOLDER, [Value(folder) for folder in folders]), None if is_certain else known)
