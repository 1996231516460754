"""Recognises a command that runs a file which the same text wrote, or that loads a tool's shell settings."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tmux_mcp.policy.commands.flow.written import WrittenFiles
from tmux_mcp.policy.commands.syntax.tokens import Word
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Kind, Language

_SHEBANG = re.compile(r"\s*#! *(?:\S*/env +(?:-S +)?)?(\S+)")
_BY_EXTENSION = {"py": "python", "rb": "ruby", "pl": "perl", "php": "php"} | dict.fromkeys(
    ("js", "mjs", "cjs", "ts", "mts"), "node"
)
_SCRIPT_OPTION = re.compile(r"-[fxs]|--file|--command|--source|-init")
_INCLUDES = re.compile(r"(?:\.read|\\i|source) (\S+)")
_PRINTS_SETTINGS = re.compile(
    r"(?:\$\(|`|<\()\s*(?:[\w./~$-]*/)?(?:(?:py|rb|nod|go|j|pl)env (?:virtualenv-)?init"
    r"|(?:conda|mamba|micromamba) shell"
    r"|brew shellenv|ssh-agent|(?:fnm|opam|docker-machine) env|(?:mise|rtx) (?:activate|env|hook-env)|dircolors"
    r"|direnv (?:hook|export)|minikube (?:-p \S+ )?docker-env|(?:zoxide|starship|atuin) init|luarocks path"
    r"|poetry env activate|pixi shell-hook|devbox shellenv|dbus-launch|aws configure export-credentials"
    r"|(?:kubectl|helm|gh|docker|npm) completion)\b[\w ./=-]*(?:2> ?/dev/null)?[)`]"
)


def loads_settings(name: str, arguments: Sequence[Word]) -> bool:
    """Whether it is the like of `eval "$(pyenv init -)"`."""
    return (
        name in ("eval", "source", ".") and len(arguments) == 1 and bool(_PRINTS_SETTINGS.fullmatch(arguments[0].text))
    )


def scripts_run(first: Word, arguments: Sequence[Word], files: WrittenFiles) -> Iterator[tuple[str, str, Word]]:
    """The interpreter, language and text of each."""
    if files.is_empty:
        return
    name = first.text.rpartition("/")[2]
    for content in files.contents(first.text) if "/" in first.text or "." in name else ():
        shebang = _SHEBANG.match(content.text)
        interpreter = shebang[1].rpartition("/")[2] if shebang else ""
        if not lookup.find(interpreter):
            interpreter = _BY_EXTENSION.get(name.rpartition(".")[2], "sh")
        yield from _in_language_of(interpreter, [content])
    if name in ("source", ".") or lookup.is_a(name, Kind.SHELL, Kind.REPL):
        for path in _script_arguments(arguments):
            yield from _in_language_of(name, files.contents(path))


def _script_arguments(arguments: Sequence[Word]) -> list[str]:
    """The first operand that is no plain word, and the values of options that name a script."""
    texts = [
        piece for word in arguments for piece in (word.text.split("=", 1) if word.text[:2] == "--" else [word.text])
    ]
    named = [text for option, text in pairwise(texts) if _SCRIPT_OPTION.fullmatch(option)]
    named += [found[1] for text in texts if (found := _INCLUDES.match(text))]
    operands = [text for text in texts if not text.startswith("-")]
    first_path = next((at for at, text in enumerate(operands) if not text.isalnum()), len(operands))
    return [] if "-m" in texts[:1] else list(dict.fromkeys([*operands[: first_path + 1], *named]))


def _in_language_of(interpreter: str, contents: list[Word]) -> Iterator[tuple[str, str, Word]]:
    profile = lookup.find(interpreter)
    if language := profile.language if profile else Language.SHELL:
        yield from ((interpreter, language, content) for content in contents)
