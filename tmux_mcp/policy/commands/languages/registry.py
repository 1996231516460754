"""Chooses the reader for a language, and the language for a running program."""

import re
from collections.abc import Callable
from dataclasses import replace

from tmux_mcp.policy.commands.languages.debuggers import read_debugger_input
from tmux_mcp.policy.commands.languages.editors import read_editor_input
from tmux_mcp.policy.commands.languages.filters import read_awk, read_sed
from tmux_mcp.policy.commands.languages.reading import Reading
from tmux_mcp.policy.commands.languages.scripts import dialect_of, read_script
from tmux_mcp.policy.commands.languages.sql import read_sql
from tmux_mcp.policy.commands.languages.stores import read_mongo, read_redis
from tmux_mcp.policy.commands.model import CommandClass
from tmux_mcp.policy.commands.syntax.tokens import Word
from tmux_mcp.programs import lookup

_LEADING_EXPANSION = re.compile(r"[$`]|\{\}|\Z")
_ONE_EXPANSION = re.compile(r"(?:\$\w+|\$\{\w+\}|\$\(.*\)|`.*`|\{\})\Z")  # `${n}p` is only an address
READERS: dict[str, Callable[[str], Reading]] = {
    "awk": read_awk,
    "debugger": read_debugger_input,
    "editor": read_editor_input,
    "mongo": read_mongo,
    "redis": read_redis,
    "script": read_script,
    "sed": read_sed,
    "sql": read_sql,
}


def read_code(language: str, code: Word, program: str = "") -> Reading:
    reading = read_script(code.text, dialect_of(program)) if language == "script" else READERS[language](code.text)
    wholly_computed = code.computed and (_ONE_EXPANSION if language == "sed" else _LEADING_EXPANSION).match(code.text)
    if wholly_computed and reading.command_class.rank < CommandClass.UNKNOWN.rank:
        return replace(reading, command_class=CommandClass.UNKNOWN, reason="runs code that is not in the text")
    return reading


def input_language(name: str) -> str:
    """Empty if it is not known, or is a shell's."""
    profile = lookup.find(name)
    return profile.language if profile and profile.language and profile.language in READERS else ""
