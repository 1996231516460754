"""Turns the arguments that a wrapper passes on into commands and pieces of code."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile

from tmux_mcp.policy.commands.syntax.tokens import Word
from tmux_mcp.policy.commands.variables import ASSIGNMENT

_SUBMITTING_KEYS = ("enter", "c-m", "c-j", "kpenter")
_OTHER_KEY = re.compile(r"[CMS]-.+|Up|Down|Left|Right|Home|End|B?Tab|BSpace|DC|Escape")
_COMMAND_SETTING = re.compile(
    r"(?:(?:proxy|local|remote|knownhosts)command[= ]|alias\.[^=]*=!|pager\.\w+="
    r"|[\w.]*(?:pager|editor|sshcommand|fsmonitor|external)=)(.+)",
    re.IGNORECASE | re.DOTALL,
)
_PACKAGE_VERSION = re.compile(r"(?<=.)(?:@|==)[\w.^~-]+$")


def unwrap(kind: str, words: list[Word], listed: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Word]]]:
    """Yields `command` with an argv, or a language with one word of code. `listed` is what `{}` stands for."""
    if words[0].text == "--" and len(words) > 1:
        words = words[1:]
    match kind.split(":"):
        case ["command"]:
            yield "command", words
        case ["command", "found"]:
            yield "command", _with_listed(words, listed)
        case ["command", "appended"]:
            yield "command", _with_listed([*words, Word("{}", computed=True, supplied=True)], listed)
        case ["command", "artisan"]:
            yield "command", [Word("artisan"), *words]
        case ["command", "after-tools"]:
            yield "command", list(dropwhile(lambda word: "@" in word.text, words))
        case ["command", "maybe"]:
            yield "maybe", words
        case ["command", "package"]:
            yield "command", [replace(words[0], text=_PACKAGE_VERSION.sub("", words[0].text)), *words[1:]]
        case ["command", "or-shell"]:
            yield ("shell" if len(words) == 1 else "command"), words
        case ["command", "split"]:
            yield "shell", [_joined([Word("env"), words[0], *(_requoted(word) for word in words[1:])])]
        case ["setting"]:
            if setting := _COMMAND_SETTING.match(words[0].text):
                yield "shell", [replace(words[0], text=setting[1])]
        case ["assignments"]:
            yield from (("command", [word]) for word in words if ASSIGNMENT.match(word.text))
        case ["definitions"]:
            yield from (("shell", [replace(word, text=word.text.partition("=")[2])]) for word in words)
        case ["keys"]:
            yield "shell", [_typed(words)]
        case ["shell", "template"]:
            template = words[: next((at for at, word in enumerate(words) if word.text.startswith(":::")), len(words))]
            yield "shell", [_joined([*template, Word("{}")])]
        case [*_, "first"]:
            yield kind.removesuffix(":first"), words[:1]
        case [language, "each"]:
            yield from ((language, [word]) for word in words)
        case _:
            yield kind, [_joined(words)]


def _with_listed(words: list[Word], listed: tuple[str, ...]) -> list[Word]:
    return [replace(word, stands_for=listed) if word.text == "{}" else word for word in words]


def _joined(words: list[Word]) -> Word:
    # What xargs appends is taken for more arguments, unless there is nothing else.
    written = [word for word in words if not word.supplied] or words
    return Word(" ".join(word.text for word in words), computed=any(word.computed for word in written))


def _requoted(word: Word) -> Word:
    return replace(word, text=shlex.quote(word.text))


def _typed(keys: list[Word]) -> Word:
    """The text that `tmux send-keys` types. Keys that edit or recall a line make it unknowable."""
    typed = Word()
    for key in keys:
        if key.text.lower() in _SUBMITTING_KEYS or key.text == "C-c":
            typed.text += "\n"
        elif _OTHER_KEY.fullmatch(key.text):
            typed.computed = True
        else:
            typed.text += " " if key.text == "Space" else key.text
            typed.computed |= key.computed
    return typed
