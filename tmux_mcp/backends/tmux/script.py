"""Writes commands in tmux's own syntax, so that any text arrives as that text."""

import re
from collections.abc import Sequence
from contextlib import suppress

Command = Sequence[str | bytes]

_SPECIAL = re.compile(rb'[^ -}]|["\\$]')


def quote(argument: str | bytes) -> str:
    if isinstance(argument, str) and argument.isascii() and argument.isprintable() and "'" not in argument:
        return f"'{argument}'"
    data = argument.encode() if isinstance(argument, str) else argument
    if b"\0" in data:
        raise ValueError("tmux would cut an argument at NUL")
    return '"' + _SPECIAL.sub(lambda found: b"\\%03o" % found[0][0], data).decode() + '"'


def line(command: Command) -> str:
    with suppress(TypeError):  # most commands are plain text throughout, and are quoted at one go
        text = "' '".join(command)  # type: ignore[arg-type]
        if text.isascii() and text.isprintable() and text.count("'") == 2 * len(command) - 2:
            return f"'{text}'"
    return " ".join(map(quote, command))


def in_turn(*commands: Command) -> str:
    return " ; ".join(map(line, commands))


def on_argv(text: str) -> str:
    """There, a final `;` would end the command."""
    return f"{text[:-1]}\\;" if text.endswith(";") else text


def literal(text: str) -> str:
    """For an argument that tmux expands as a format, where `#(...)` would run a command."""
    # tmux takes a run of # before [ for a style and leaves it as it is, doubled or not.
    return re.sub(r"(?<!#)(#++)(?!\[)", r"\1\1", text)
