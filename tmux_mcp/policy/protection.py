"""Refuses commands with which an agent could approve its own calls, rewrite the policy, or read round it."""

import functools
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.commands.paths import GLOB, without_braces
from tmux_mcp.policy.commands.syntax.grammar import group
from tmux_mcp.policy.commands.syntax.scanner import Scanner
from tmux_mcp.policy.commands.syntax.tokens import Budget, Findings, Token, TooComplex
from tmux_mcp.policy.model import Decision, Policy, Verdict

STORED_OUTPUT = "That would reach the stored jobs and output in tmux-mcp's state folder, which only a person may open"

_OUR_NAME = re.compile(r"(?:.*/|-[A-Za-z]*m)?tmux[-_]mcp(?:[@=.].*)?")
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
_OVERRULING_SUBCOMMANDS = {"approve", "reject", "call", "install", "jobs", "hook", "proxy"}
_TAKES_VALUE = re.compile(r"-c|--(?!(?:print|remove|force|forget|hook|json|session)$)[^=]+")
_COPIERS = {"cp", "mv", "ln", "install", "rsync"}
_TAKE_WHOLE_FOLDERS = {"rm", "mv", "trash", "trash-put"}
_CHANGE_WHAT_GLOBS_NAME = (
    _COPIERS | _TAKE_WHOLE_FOLDERS | {"sed", "perl", "tee", "chmod", "chown", "truncate", ">", ">>"}
)
_QUOTED_OR_ASSIGNED = re.compile(r"""['"]([^'"]+)['"]|^[\w-]+=(.+)|^-[A-Za-z](.+)""")
_MOST_FOLDERS = 20
_MOST_NAMES = 40_000
_DEEPEST_GLOB = 6

_GREPS = {"grep", "egrep", "fgrep", "zgrep", "ggrep", "ugrep"}
_SKIP_HIDDEN_FOLDERS = {"rg", "ag", "fd", "fdfind"}
_SEARCHERS = _GREPS | _SKIP_HIDDEN_FOLDERS | {"rgrep", "ack"}
_FINDERS = {"find", "gfind", "fd", "fdfind"}
_ALWAYS_DESCEND = {
    *("rg", "ag", "ack", "rgrep", "tar", "gtar", "bsdtar", "pax", "zip", "7z", "7za", "7zz", "jar"),
    *("rsync", "rclone", "ditto", "diff", "ln"),
}
_DESCEND_IF_ASKED = _GREPS | {"cp", "scp", "gzip", "chmod", "chown", "chgrp"}
_ASKS_TO_DESCEND = re.compile(
    r"-[A-Za-z]*[rR][A-Za-z\d]*|--(?:dereference-)?rec\w*|--archive|(?:--directories=)?recurse"
)
_ASKS_FOR_HIDDEN = re.compile(r"--hidden|--unrestricted|-[A-Za-z]*[uH.][A-Za-z]*")
_ACTS_ON_FOUND = re.compile(r"-(?:exec|ok)(?:dir)?|-delete|-[xX]|--exec(?:-batch)?")
_TAKE_NAMES_FROM_INPUT = {"xargs", "parallel", "read", "cpio", "tar", "zip"}
_SUBSTITUTED_FINDER = re.compile(r"[(`]\s*(?:g?find|fd|fdfind)\b")
_SHOW_ONLY_NAMES = {"ls", "du", "stat", "echo", "printf", "cd"}
_ADDRESS = re.compile(r"^(?:file:(?://)?|[\w.@-]*[:@](?!//))|\?\w+=.*")


def refusals(
    policy: Policy,
    parts: Sequence[Part],
    own_files: Sequence[Path],
    starts: Sequence[str],
    private: Sequence[Path] = (),
) -> Iterator[Decision]:
    """`own_files` may only be read, and `private` ones not even that."""
    folders = _possible_folders(parts, starts or [str(Path.cwd())])
    parts = list({(part.argv, part.command_class): part for part in parts}.values())
    if sum(len(part.argv) for part in parts) * len(folders) > _MOST_NAMES:
        reason = "The text names too many paths to check them against tmux-mcp's own files"
        yield Decision(Verdict.REQUIRE_APPROVAL, "(self-protection)", reason)
        folders = folders[:1]
    _real_folder.cache_clear()
    own, secret = _forms([*own_files, *private]), _forms(private)
    # A database client is one part, with the file's name, and the statement that it runs is another.
    changing = {part.argv[:1] for part in parts if part.command_class is not CommandClass.READ}
    programs = {part.argv[0] for part in parts if part.argv}
    only_lists = programs <= _SHOW_ONLY_NAMES
    passes_on = bool(programs & _TAKE_NAMES_FROM_INPUT) or any(
        _SUBSTITUTED_FINDER.search(word) for part in parts for word in part.argv
    )
    for part in parts:
        if not part.argv:
            continue
        changes = part.argv[:1] in changing
        subcommand = _our_subcommand(part)
        if secret and _reaches(part, folders, secret, only_lists=only_lists, passes_on=passes_on):
            yield _refusal(STORED_OUTPUT)
        elif subcommand in _HARMLESS_SUBCOMMANDS:
            continue
        elif subcommand == "jobs":
            yield _refusal("Only a person may list or forget every stored job; ask them")
        elif subcommand == "install":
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


def unjudged_names(text: str) -> list[Part]:
    """Parts for the paths in shell text that belong to no command: `< file`, and the list of a `for`."""
    parts: list[Part] = []
    budget = Budget()

    def collect(tokens: list[Token], depth: int) -> None:
        for command in group(tokens)[0]:
            names = [each.target.text for each in command.redirects if each.operator.lstrip("0123456789") == "<"]
            names += [word.text for word in command.words if not command.runs]
            parts.extend(Part(("<", name), CommandClass.READ, "") for name in names)
            for word in (*command.words, *(each.body or each.target for each in command.redirects)):
                for inner in word.substitutions:
                    collect(inner, depth + 1)
                if word.quoted and not word.substitutions and _may_hide_names(word.text):  # as in `sh -c`
                    collect(Scanner(word.text, budget, Findings(), depth + 1).scan(), depth + 1)

    if _may_hide_names(text):
        with suppress(TooComplex, RecursionError):  # the classifier reports such text as unknowable
            collect(Scanner(text, budget, Findings(), 0).scan(), 0)
    return parts


def _may_hide_names(text: str) -> bool:
    return bool(re.search(r"<|\b(?:for|select)\s+\w+\s+in\s", text))


def _forms(paths: Sequence[Path]) -> set[str]:
    """Each path, and where it leads. Most share a folder, which is looked up once."""
    steps = {str(path): str(path).rpartition("/") for path in paths}
    real = {folder: os.path.realpath(folder or "/").rstrip("/") for folder in {each[0] for each in steps.values()}}
    return set(steps) | {
        os.path.realpath(path) if name in ("", "..") or os.path.islink(path) else f"{real[folder]}/{name}"  # noqa: PTH114
        for path, (folder, _, name) in steps.items()
    }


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
    if "--" in words[:-1]:  # it starts the program that follows
        return "proxy"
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
        entered = [folder for flag, folder in itertools.pairwise(part.argv) if flag in ("-C", "--chdir", "--directory")]
        entered += [word.partition("=")[2] for word in part.argv if word.startswith(("--chdir=", "--directory="))]
        if part.argv[:1] in (("cd",), ("pushd",)):
            entered = [part.argv[-1] if part.argv[1:] else "~"]
        if entered and len(folders) < len(starts) + _MOST_FOLDERS:
            folders.append(_absolute(entered[0], folders[-1]))
    return folders


def _paths(part: Part, folders: list[str]) -> Iterator[tuple[str, bool]]:
    """Each path that the command may change, and whether all that lies under it would go."""
    program, *words = part.argv
    words = [each for word in words if len(word) < 4096 for each in without_braces(word)]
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
            for path in _places(name, folder):
                yield path, name in taken


def _reaches(part: Part, folders: list[str], secret: set[str], *, only_lists: bool, passes_on: bool) -> bool:
    """Whether the command names a private path, or goes through a folder that holds one."""
    program, *words = part.argv
    words += [program] if "=" in program else []  # an assignment
    words = [each for word in words if len(word) < 4096 for each in without_braces(word)]
    names = {*words, *(name for word in words for found in _QUOTED_OR_ASSIGNED.findall(word) for name in found)}
    names |= {word.partition(" ")[2].strip() for word in words if word.startswith((".", ":"))}  # `.open f`, `:e f`
    names |= {_ADDRESS.sub("", name) for name in names}
    if only_lists:
        names = {name for name in names if "/" in name and not re.search(r"[*?]", name)}
    if any(_touches(path, secret, whole=False) for path in _all_places(names, folders)):
        return True
    trees = _trees(program, words, folders, passes_on=passes_on)
    home = _forms([Path.home()] if trees else [])
    skips_hidden = program in _SKIP_HIDDEN_FOLDERS and not any(map(_ASKS_FOR_HIDDEN.fullmatch, words))
    for path in _all_places(trees, folders):
        depth = len(path.rstrip("/").split("/"))
        for each in secret:
            below = each.split("/")[depth:]
            too_wide = len(below) > 1 and any(Path(folder).is_relative_to(path) for folder in home)
            skipped = skips_hidden and any(step.startswith(".") for step in below)
            if not too_wide and not skipped and _touches(path, {each}, whole=True):
                return True
    return False


def _trees(program: str, words: list[str], folders: list[str], *, passes_on: bool) -> set[str]:
    """The paths under which the command may open or change every file."""
    operands = [word for word in words if not word.startswith("-")]
    if program in _FINDERS:
        if not passes_on and not any(map(_ACTS_ON_FOUND.fullmatch, words)):
            return set()
        if program not in _SEARCHERS:
            starts = itertools.dropwhile(lambda word: word in ("-H", "-L", "-P"), words)
            return set(itertools.takewhile(lambda word: not word.startswith(("-", "(", "!")), starts)) or {"."}
    elif program == "git":
        if "clean" not in operands[:3] and not {"--no-index", "--untracked"} & set(words):
            return set()
        return {*operands, "."}
    elif program not in _ALWAYS_DESCEND:
        asked = any(
            _ASKS_TO_DESCEND.fullmatch(word) or (program == "cp" and re.match(r"-\w*a", word)) for word in words
        )
        if not (program in _DESCEND_IF_ASKED and asked):
            return set()
    if program in _SEARCHERS:
        given = operands if any(word.startswith(("-e", "--regexp")) for word in words) else operands[1:]
        has_path = any(
            re.search(r"[/~]", name) or any(map(os.path.lexists, _all_places({name}, folders))) for name in given
        )
        return {*given} if has_path else {*given, "."}
    if program in ("cp", "scp", "rsync") and "-t" not in words and "--delete" not in words:
        operands = operands[:-1]
    if program.endswith("tar") and words and re.match(r"-?[A-Za-z]*[xt]|--extract|--list", words[0]):
        return set()
    return {_ADDRESS.sub("", name) for name in operands}


def _all_places(names: set[str], folders: list[str]) -> Iterator[str]:
    return (path for name in names - {""} for folder in folders for path in _places(name, folder))


def _places(name: str, folder: str) -> set[str]:
    """Where a name may lead: through links, at each depth of a `**`, and in the home folder of another machine."""
    path = _absolute(name, folder)
    places = {path}
    if "/.local" in path:
        places.add(re.sub(r"^.*?(?=/\.local(?:/|$))", lambda _: str(Path.home()), path))
    if "\0" not in path and path.count("/") < 64:
        parent, _, last = path.rpartition("/")
        is_link = os.path.islink(path)  # noqa: PTH114 (a Path costs more than the look-up)
        places.add(os.path.realpath(path) if is_link else f"{_real_folder(parent or '/').rstrip('/')}/{last}")
    if "/**/" in path:
        places |= {path.replace("/**/", "/" + "*/" * depth, 1) for depth in range(_DEEPEST_GLOB)}
    return places


@functools.cache
def _real_folder(folder: str) -> str:
    """Remembered for one text."""
    return os.path.realpath(folder)


def _absolute(word: str, folder: str) -> str:
    if not word.startswith(("$", "~")):
        return os.path.normpath(word if word.startswith("/") else f"{folder}/{word}")
    state_home = os.environ.get("XDG_STATE_HOME") or "~/.local/state"
    word = re.sub(r"^\$(?:XDG_STATE_HOME\b|\{XDG_STATE_HOME\b(?:[^{}]|\{\w+\})*\})", lambda _: state_home, word)
    word = re.sub(r"^~[A-Za-z_][\w.-]*(?=/|$)|^\$\(pwd\)", lambda found: "~" if found[0][0] == "~" else ".", word)
    word = re.sub(r"^\$\{?PWD\b\}?", ".", re.sub(r"^\$\{?HOME\b\}?", "~", word))
    home = word == "~" or word.startswith("~/")
    return os.path.normpath(
        f"{Path.home()}{word[1:]}" if home else word if word.startswith("/") else f"{folder}/{word}"
    )


def _touches(path: str, own: set[str], whole: bool) -> bool:
    """The path may be a glob. It touches what it names, what it lies in and, if taken whole, what it holds."""
    if not any(char in path for char in "*?["):
        inside = f"{path.rstrip('/')}/"
        return any(inside.startswith(f"{each}/") or (whole and each.startswith(inside)) for each in own)
    steps = path.rstrip("/").split("/")
    for protected in own:
        protected_steps = protected.split("/")
        if (whole or len(steps) >= len(protected_steps)) and all(map(_step_matches, protected_steps, steps)):
            return True
    return False


def _step_matches(name: str, glob: str) -> bool:
    return name == glob or (
        len(glob) < 256
        and bool(GLOB.search(glob))
        and name.startswith(".") == glob.startswith(".")
        and fnmatchcase(name, glob)
    )
