"""Refuses commands with which an agent could approve its own calls, rewrite the policy or bypass it."""

import itertools
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.model import Decision, Policy, Verdict

_OUR_NAME = re.compile(r"(?:.*/)?tmux[-_]mcp(?:[@=.].*)?")
_LAUNCHERS = re.compile(r"uvx?|pipx|python[\d.]*")
_ONLY_PRINTS = "--help"  # stands for any call that does no more
_HARMLESS_SUBCOMMANDS = {
    _ONLY_PRINTS,
    "record",
    "classify",
    "status",
    "audit",
    "approvals",
    "validate",
    "explain",
    "doctor",
}
_OVERRULING_SUBCOMMANDS = {"approve", "reject", "call", "install"}
_TAKES_VALUE = re.compile(r"-c|--(?!(?:print|remove|force)$)[^=]+")
_COPIERS = {"cp", "mv", "ln", "install", "rsync"}
_TAKE_WHOLE_FOLDERS = {"rm", "mv", "trash", "trash-put"}
_CHANGE_WHAT_GLOBS_NAME = (
    _COPIERS | _TAKE_WHOLE_FOLDERS | {"sed", "perl", "tee", "chmod", "chown", "truncate", ">", ">>"}
)
_QUOTED_OR_ASSIGNED = re.compile(r"""['"]([^'"]+)['"]|^[\w-]+=(.+)|^-[A-Za-z](.+)""")
_MOST_FOLDERS = 20


def refusals(
    policy: Policy, parts: Sequence[Part], own_files: Sequence[Path], starts: Sequence[str]
) -> Iterator[Decision]:
    folders = _possible_folders(parts, starts or [str(Path.cwd())])
    own = {form for path in own_files for form in (str(path), os.path.realpath(path))}
    # A database client is one part, with the file's name, and the statement that it runs is another.
    changing = {part.argv[:1] for part in parts if part.command_class is not CommandClass.READ}
    for part in parts:
        if not part.argv:
            continue
        changes = part.argv[:1] in changing
        subcommand = _our_subcommand(part)
        if subcommand in _HARMLESS_SUBCOMMANDS:
            continue
        if subcommand == "install":
            yield _refusal("That could start tmux-mcp without its policy, so only a person may do it; ask them")
        elif subcommand in (*_OVERRULING_SUBCOMMANDS, ""):  # a second server would have no policy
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


def _our_subcommand(part: Part) -> str | None:
    """None if the part does not run tmux-mcp, and empty if it would start a server."""
    program, *words = part.argv
    if _OUR_NAME.fullmatch(program):
        return _subcommand(words)
    if not (_LAUNCHERS.fullmatch(program) or part.command_class is CommandClass.UNKNOWN):
        return None
    # Our name may also be a folder, before the program or after it.
    readings = [_subcommand(words[at + 1 :]) for at, word in enumerate(words) if _OUR_NAME.fullmatch(word)]
    return next((each for each in readings if each in _OVERRULING_SUBCOMMANDS), None)


def _subcommand(words: Sequence[str]) -> str:
    if {"--help", "-h", "--version"} & set(words[-1:]) and not any(word.startswith("-") for word in words[-2:-1]):
        return _ONLY_PRINTS
    plain, is_value = [], False
    for word in words:
        if not is_value:
            plain.append(word)
        is_value = not is_value and bool(_TAKES_VALUE.fullmatch(word))
    subcommand = next((word for word in plain if not word.startswith("-") and word != "policy"), "")
    return _ONLY_PRINTS if subcommand == "install" and "--print" in plain else subcommand


def _possible_folders(parts: Sequence[Part], starts: Sequence[str]) -> list[str]:
    folders = list(dict.fromkeys(starts))
    for part in parts:
        entered = [folder for flag, folder in itertools.pairwise(part.argv) if flag in ("-C", "--chdir")]
        if part.argv[:1] in (("cd",), ("pushd",)):
            entered = [part.argv[-1] if part.argv[1:] else "~"]
        if entered and len(folders) < len(starts) + _MOST_FOLDERS:
            folders.append(_absolute(entered[0], folders[-1]))
    return folders


def _paths(part: Part, folders: list[str]) -> Iterator[tuple[str, bool]]:
    """Each path that the command may change, and whether all that lies under it would go."""
    program, *words = part.argv
    words = [each for word in words if len(word) < 4096 for each in _without_braces(word)]
    names = {*words, *(name for word in words for found in _QUOTED_OR_ASSIGNED.findall(word) for name in found)}
    taken = set(words) if program in _TAKE_WHOLE_FOLDERS else set()
    if program in _COPIERS and words:
        into = words[words.index("-t") + 1] if "-t" in words[:-1] else words[-1]
        sources = {word for word in words if word != into and not word.startswith("-")}
        names -= sources if program == "cp" else set()
        names |= {f"{into}/{source.rpartition('/')[2]}" for source in sources}
        taken.discard(into)
    if program not in _CHANGE_WHAT_GLOBS_NAME and part.command_class is not CommandClass.DESTRUCTIVE:
        names = {name for name in names if not re.search(r"[*?]", name)}
    for name in names - {""}:
        for folder in folders:
            path = _absolute(name, folder)
            yield path, name in taken
            if os.path.lexists(path):
                yield os.path.realpath(path), name in taken


def _without_braces(word: str) -> list[str]:
    found = re.fullmatch(r"([^{]*)\{([^{}]*,[^{}]*)\}([^}]*)", word)
    return [found[1] + choice + found[3] for choice in found[2].split(",")] if found else [word]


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
