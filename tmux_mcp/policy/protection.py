"""The guard guards itself: commands that would approve, rewrite or step round the policy."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.model import Decision, Policy, Verdict

_OUR_NAME = re.compile(r"(?:.*/)?tmux[-_]mcp(?:[@=.].*)?")
_LAUNCHERS = re.compile(r"uvx?|pipx|python[\d.]*")
_HARMLESS_SUBCOMMANDS = {
    "record",
    "classify",
    "status",
    "audit",
    "approvals",
    "validate",
    "explain",
    "--version",
    "--help",
}
_OVERRULING_SUBCOMMANDS = {"approve", "reject", "call"}
_COPIERS = {"cp", "mv", "ln", "install", "rsync"}
_TAKE_WHOLE_FOLDERS = {"rm", "mv", "trash", "trash-put"}
_PATH_IN_WORD = re.compile(r"""[^\s'"(),;=:]+""")
_MOST_FOLDERS = 20


def refusals(policy: Policy, parts: Sequence[Part], own_files: Sequence[Path], cwd: str) -> Iterator[Decision]:
    folders = _possible_folders(parts, cwd)
    own = {form for path in own_files for form in (str(path), os.path.realpath(path))}
    # A database client is one part, with the file's name, and the statement that it runs is another.
    changing = {part.argv[:1] for part in parts if part.command_class is not CommandClass.READ}
    for part in parts:
        if not part.argv:
            continue
        changes = part.argv[:1] in changing
        if _overrules_us(part):
            yield _refusal("Only a person may answer for tmux-mcp or call it directly; ask them")
        elif (
            part.argv[0] == "tmux"
            and part.argv[1:] != ("-V",)
            and (policy.denied_sessions or (policy.read_only_sessions and changes))
        ):
            yield _refusal("Running tmux directly would go round the sessions rules. Use the tmux_ tools")
        elif changes and any(_touches(path, own, whole) for path, whole in _paths(part, folders)):
            yield _refusal("That would change the policy, its state or the audit log, which only a person may do")


def _refusal(reason: str) -> Decision:
    return Decision(Verdict.DENY, "(self-protection)", reason)


def _overrules_us(part: Part) -> bool:
    ours = [at for at, word in enumerate(part.argv) if _OUR_NAME.fullmatch(word)]
    if not ours:
        return False
    following = set(part.argv[ours[0] + 1 :])
    if following & _OVERRULING_SUBCOMMANDS:
        return ours[0] == 0 or part.command_class is not CommandClass.READ or bool(_LAUNCHERS.fullmatch(part.argv[0]))
    return ours[0] == 0 and not following & _HARMLESS_SUBCOMMANDS  # a second server would have no policy


def _possible_folders(parts: Sequence[Part], cwd: str) -> list[str]:
    folders = [cwd]
    for part in parts:
        if part.argv[:1] in (("cd",), ("pushd",)) and len(folders) < _MOST_FOLDERS:
            folders.append(_absolute(part.argv[-1] if part.argv[1:] else "~", folders[-1]))
    return folders


def _paths(part: Part, folders: list[str]) -> Iterator[tuple[str, bool]]:
    """Each path that the words may name, and whether all that lies under it would go."""
    program, *words = part.argv
    names = {name for word in words if len(word) < 4096 for name in (word, *_PATH_IN_WORD.findall(word))}
    if program in _COPIERS and words:
        names |= {f"{words[-1]}/{word.rpartition('/')[2]}" for word in words[:-1] if not word.startswith("-")}
    taken = set(words[:-1] if program == "mv" else words) if program in _TAKE_WHOLE_FOLDERS else set()
    for name in names - {""}:
        for folder in folders:
            path = _absolute(name, folder)
            yield path, name in taken
            if os.path.lexists(path):
                yield os.path.realpath(path), name in taken


def _absolute(word: str, folder: str) -> str:
    word = re.sub(r"^\$\{?PWD\b\}?", ".", re.sub(r"^\$\{?HOME\b\}?", "~", word))
    home = word == "~" or word.startswith("~/")
    return os.path.normpath(
        f"{Path.home()}{word[1:]}" if home else word if word.startswith("/") else f"{folder}/{word}"
    )


def _touches(path: str, own: set[str], whole: bool) -> bool:
    """The path may be a glob. It touches what it names, what it lies in and, if taken whole, what it holds."""
    steps = path.rstrip("/").split("/")
    for protected in own:
        protected_steps = protected.split("/")
        if (whole or len(steps) >= len(protected_steps)) and all(map(_step_matches, protected_steps, steps)):
            return True
    return False


def _step_matches(name: str, glob: str) -> bool:
    return name == glob or (
        len(glob) < 256 and name.startswith(".") == glob.startswith(".") and fnmatchcase(name, glob)
    )
