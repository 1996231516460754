"""Works out which paths a `find` command acts on or prints."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

from tmux_mcp.policy.commands.paths import UNKNOWN
from tmux_mcp.policy.commands.syntax.tokens import Word

_RUNNING = ("-exec", "-execdir", "-ok", "-okdir")
_ACTIONS = (*_RUNNING, "-delete", "-print", "-print0")
_LEADS_FURTHER = {"-L", "-H", "-follow", "-files0-from", "-f", "-printf", "-ls", ","}
_ANY_NAME = "*"
_MOST_TESTS = 200


def found_paths(arguments: Sequence[Word]) -> tuple[str, ...]:
    """Globs that cover them all."""
    texts = [word.text for word in arguments]
    if any(word.computed for word in arguments) or _LEADS_FURTHER.intersection(_without_commands(texts)):
        return (UNKNOWN,)
    texts = list(dropwhile(lambda text: text in ("-P", "-E", "-x", "-s"), texts))
    roots = list(takewhile(lambda text: not text.startswith(("-", "(", "!")), texts))
    branches = _branches(_without_commands(texts[len(roots) :]))
    acting = [branch for branch in branches if any(text in _ACTIONS for text in branch)] or branches
    names = {name for branch in acting for name in _names(branch)}
    if _ANY_NAME in names or len(names) * len(roots) > 64:
        return tuple(roots or ["."])
    return tuple(f"{root}/**/{name}" for root in roots or ["."] for name in sorted(names))


def _without_commands(texts: Sequence[str]) -> list[str]:
    kept: list[str] = []
    is_command, previous = False, ""
    for text in texts:
        if not is_command:
            kept.append(text)
        ends = text == ";" or (previous, text) == ("{}", "+")
        is_command, previous = not ends if is_command else text in _RUNNING, text
    return kept


def _branches(texts: Sequence[str]) -> list[list[str]]:
    """Splits at each `-o` outside parentheses."""
    branches: list[list[str]] = [[]]
    depth = 0
    for text in texts:
        depth += (text == "(") - (text == ")")
        if text in ("-o", "-or") and not depth:
            branches.append([])
        else:
            branches[-1].append(text)
    return branches


def _names(branch: Sequence[str]) -> list[str]:
    """The names that must match before the branch acts."""
    tests = list(takewhile(lambda text: text not in _ACTIONS, branch[:_MOST_TESTS]))
    depth = start = 0
    for at, text in enumerate(tests):
        if text == "(" and not depth:
            start = at
        depth += (text == "(") - (text == ")")
        if depth or {"!", "-not"} & set(tests[: start if text == ")" else at][-1:]):
            continue
        if text in ("-name", "-iname") and tests[at + 1 : at + 2] and "{" not in tests[at + 1]:
            return [tests[at + 1]]
        if text == ")" and "(" not in tests[start + 1 : at]:
            names = [name for inner in _branches(tests[start + 1 : at]) for name in _names(inner)]
            if _ANY_NAME not in names:
                return names
    return [_ANY_NAME]
