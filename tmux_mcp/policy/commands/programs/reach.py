"""Says how far a destructive command reaches, for the rules that name a reach."""

import re
from collections.abc import Sequence

from tmux_mcp.policy.commands.programs.arguments import Arguments
from tmux_mcp.policy.commands.programs.finding import found_paths
from tmux_mcp.policy.commands.syntax.tokens import Word

REACHES = ("", "operands", "last", "found", "jobs", "conflict")

_JOB = re.compile(r"%.*|-?\$!")
_WHOLE_FOLDER = re.compile(r"(?:^|/)\.{0,2}$|[*?\[]|^:")


def destroyed(reach: str, operands: Sequence[Word], words: Sequence[Word]) -> list[Word]:
    """The paths that hold all that it destroys. Empty if it is not confined to paths."""
    if reach == "found":
        return [Word(stands_for=found_paths(words))]
    hidden = [word for word in words if word.computed and word.text.startswith("-")]  # `-$x` may split into paths
    if reach == "last":
        return [*(word for word in operands[-1:] if ":" not in word.text), *hidden]
    return [*operands, *hidden] if reach == "operands" else []


def is_routine(reach: str, arguments: Arguments) -> bool:
    """Whether it only ends the shell's own jobs, or only takes one side of a conflict in single files."""
    operands = arguments.operands
    if reach == "conflict":
        return not any(_WHOLE_FOLDER.search(word.text) for word in operands)
    if reach != "jobs":
        return False
    signals = [name for name, _ in arguments.options if name not in ("--", "-$!")]  # a second one is a process group
    targets = [text for word in operands for text in word.stands_for or ("" if word.computed else word.text,)]
    return len(signals) <= 1 and all(map(_JOB.fullmatch, targets))
