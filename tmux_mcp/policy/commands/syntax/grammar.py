"""Groups tokens into simple commands, by parsing their outline with tree-sitter-bash."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from tmux_mcp.policy.commands.syntax.tokens import Redirect, Token, TooComplex, Word

_PIPES = ("|", "|&")
_MOST_PIPES = 1000
_BLOCK_ENDS = ("fi", "done", "esac", "}", ")")
_BLOCK_STARTS = ("if", "for", "select", "while", "until", "case", "{", "(")
# The grammar rejects some uses of the rarer operators, and each has the same shape as a common one.
_PLAINER = {";&": ";;", ";;&": ";;"}


@dataclass(slots=True)
class Command:
    """A simple command: its words, its redirects and the source of its input."""

    words: list[Word] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    piped: bool = False  # its input may come from another command, or from a redirect of its block
    source: "Command | None" = None  # the simple command that pipes into it
    defines: bool = False  # it is the name of a function being defined
    runs: bool = True  # false for the words of a `for` or `case` header, a function's name and a block's redirects


def group(tokens: list[Token]) -> tuple[list[Command], bool]:
    """The commands, and whether they form valid shell. Invalid text still yields what lies between its operators."""
    outline, runs = _outline([token for token in tokens if not (isinstance(token, str) and token == "!")])
    if outline.count(" | ") + outline.count(" |& ") > _MOST_PIPES:  # the grammar can take quadratic time over them
        raise TooComplex
    offsets = _parse(outline)
    for offset, command in runs.items():
        command.defines = outline.startswith("x ()", offset) or outline.endswith("function ", 0, offset)
        command.runs = not command.defines and (
            offsets is None or offset in offsets or _follows_block(outline, offset, command)
        )
    return list(runs.values()), offsets is not None


def _follows_block(outline: str, offset: int, command: Command) -> bool:
    """Words after a block's redirect are a command to zsh, though the outline hides them from the grammar."""
    return outline[offset] == ">" and bool(command.words)


@functools.lru_cache(maxsize=256)  # most lines share a few outlines
def _parse(outline: str) -> frozenset[int] | None:
    """Where commands start, or None after a syntax error."""
    root = Parser(_bash()).parse(outline.encode()).root_node
    return None if root.has_error else frozenset(_command_offsets(root))


@functools.cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


def _outline(tokens: list[Token]) -> tuple[str, dict[int, Command]]:
    """Text in which each run of words and redirects is one placeholder, and the runs by their offset in it."""
    outline = " "
    runs: dict[int, Command] = {}
    current = Command()
    feeds_block = _feeds_a_block(tokens)
    for previous, token in pairwise(["\n", *tokens]):
        if isinstance(token, str):
            # The grammar can run a pipeline on into the next line; it never runs past a semicolon.
            ends_command = token == "\n" and not isinstance(previous, str)
            outline += "; " if ends_command else _PLAINER.get(token, token) + " "
            continue
        if isinstance(previous, str):
            source = current if outline.endswith((" x | ", " x |& ")) else None
            current = runs[len(outline)] = Command(piped=previous in _PIPES or feeds_block, source=source)
            outline += ">x " if previous in _BLOCK_ENDS and isinstance(token, Redirect) else "x "
        if isinstance(token, Word):
            current.words.append(token)
        else:
            current.redirects.append(token)
    return outline + "\n", runs


def _feeds_a_block(tokens: list[Token]) -> bool:
    return any(
        (first in _PIPES and second in _BLOCK_STARTS)
        or (isinstance(second, Redirect) and first in _BLOCK_ENDS and "<" in second.operator)
        for first, second in pairwise(tokens)
    )


def _command_offsets(root: Node) -> Iterator[int]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type == "command":
            yield node.start_byte
        else:
            pending += node.named_children
