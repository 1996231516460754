"""Works out whether a command would end the shell that runs it."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_WORTH_PARSING = re.compile(r"\b(?:exit|logout|return|set|setopt|exec)\b")
_SETS_ERREXIT = re.compile(r"set(?: +\S+)*? +(?:-(?=[a-zA-Z]*e)[a-zA-Z]++|-[a-zA-Z]*o +errexit)\b")
_CLEARS_ERREXIT = re.compile(r"set(?<!\wset) +\+(?:[a-zA-Z]*e|[a-zA-Z]*o +errexit)")  # a leading \b is far slower
_ZSH_ERREXIT = re.compile(r"(?i)setopt.* err_?exit\b")
_ENDS_IN_EVAL = re.compile(r"""(?:^eval +['"]?|[;&|\n] *)(?:exit\b|set +-[a-z]*e)""")
_OWN_PROCESS = {"subshell", "command_substitution", "process_substitution"}


class Ending(Enum):
    """Whether a command would end its shell, and how."""

    NONE = auto()
    LEAVES = auto()  # a bare `exit`, which is meant to
    REPLACES = auto()  # `exec program`
    BY_ACCIDENT = auto()  # a script with `exit` or `set -e`, which needs a subshell


def ending_of(command: str, *, fish: bool = False) -> Ending:
    if command.strip().rstrip(";") in ("exit", "logout"):
        return Ending.LEAVES
    if not _WORTH_PARSING.search(command):
        return Ending.NONE
    ending = Ending.NONE
    for words in _commands_in_this_shell(command, return_exits=not fish):
        while words and words[0] in ("builtin", "command", "time", "and", "or"):
            del words[0]
        text = " ".join(words)
        if words[:1] in (["exit"], ["logout"]) or (words[:1] == ["eval"] and _ENDS_IN_EVAL.search(text)):
            return Ending.BY_ACCIDENT
        # In fish, `set -e` erases a variable.
        if not fish and (_SETS_ERREXIT.match(text.partition(" -- ")[0]) or _ZSH_ERREXIT.match(text)):
            return Ending.BY_ACCIDENT
        if words[:1] == ["exec"] and len(words) > 1:
            ending = Ending.REPLACES
    return ending


def clears_errexit(command: str) -> bool:
    return bool(_CLEARS_ERREXIT.search(command))


def _commands_in_this_shell(command: str, *, return_exits: bool) -> Iterator[list[str]]:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    pending = [Parser(Language(tree_sitter_bash.language())).parse(command.encode()).root_node]
    while pending:
        node = pending.pop()
        if node.type == "command":
            parts = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
            words = [_text(part) for part in parts if part]
            stray_return = return_exits and words[:1] == ["return"] and not _in_function(node)
            yield ["exit"] if stray_return else words  # as dash takes it
        elif node.type == "word" and node.parent and node.parent.is_error:  # zsh's or fish's own syntax
            yield [_text(node)]
        elif node.type not in _OWN_PROCESS:
            pending += node.children


def _in_function(node: "Node | None") -> bool:
    while node and node.type != "function_definition":
        node = node.parent
    return node is not None


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")
