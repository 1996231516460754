"""Finds the commands that the arguments of an unfamiliar program may hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.commands.programs.matcher import look_up
from tmux_mcp.policy.commands.syntax.tokens import Word
from tmux_mcp.policy.commands.variables import ASSIGNMENT

_PROGRAM = re.compile(r"(?:(?:.*/)?\.?s?bin/|\./)?([\w.+-]+)")
_OPTION_WITH_VALUE = re.compile(r"(--?[\w-]+)=(.*)", re.DOTALL)
_TAKES_PROSE = re.compile(
    r"-m|--(?:message|msg|title|body|prompt|description|text|comment|reason|note|grep|pattern|search|filter|name|label)"
)
_PROCESS = re.compile(r"[-%$`{\d]")
_SEVERAL_COMMANDS = re.compile(r"[\w./~$-][^\n]{0,500}?(?:&&|\|\||; | \| )")
_SQL = re.compile(r"\s*(?:drop\s+(?:table|database|schema)|truncate\s+table|delete\s+from)\s+\S", re.IGNORECASE)
_SMALL_WORDS = frozenset(("the", "an", "this", "that", "these", "is", "are", "it", "of", "my", "your", "when", "and"))


def candidates(arguments: Sequence[Word]) -> Iterator[tuple[str, Sequence[Word]]]:
    """Yields `command` with an argv, or a language with one word of code."""
    previous = ""
    for at, word in enumerate(arguments):
        option, text = found.groups() if (found := _OPTION_WITH_VALUE.fullmatch(word.text)) else (previous, word.text)
        previous = word.text
        if _TAKES_PROSE.fullmatch(option):
            continue
        first, *rest = text.split(maxsplit=1) or [""]
        if not rest:
            if not found and _is_known(text):
                yield "command", arguments[at:]
        elif _SQL.match(text):
            yield "sql", [replace(word, text=text)]
        elif _is_known(first) or ASSIGNMENT.match(first) or _SEVERAL_COMMANDS.match(text):
            yield "shell", [replace(word, text=text)]


def believable(parts: Sequence[Part], program: str, its_class: CommandClass) -> Iterator[Part]:
    """The arguments may be no command at all, so only what is plain to see counts."""
    for part in parts:
        is_known = part.argv[0] == program or look_up(part.argv[0])
        is_prose = part.argv[1:2] and part.argv[1][:1] != "-" and _SMALL_WORDS.intersection(part.argv[1:6])
        names_no_process = part.argv[0] == "kill" and not _PROCESS.match("".join(part.argv[1:2]))
        if is_known and not (part.opaque or is_prose or names_no_process):
            destroys = part.command_class is CommandClass.DESTRUCTIVE and len(part.argv) > 1
            mildest = min(part.command_class, its_class, CommandClass.UNKNOWN, key=lambda each: each.rank)
            yield part if destroys else replace(part, command_class=mildest, reason=f"{program} may run this")


def _is_known(text: str) -> bool:
    return len(text) < 200 and bool((program := _PROGRAM.fullmatch(text)) and look_up(program[1]))
