"""Finds a program's profile by its name, its command line or its prompt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TypeGuard

from tmux_mcp.programs.known import PROFILES
from tmux_mcp.programs.profile import Dialect, Kind, Language, Profile

BY_NAME = {name: profile for profile in PROFILES for name in profile.all_names}

_BUILD_SUFFIX = r"(?:-?\d[\d.]*[dmtu]?)?(?:-static|-preview|\.(?:exe|basic|tiny|nox|gtk\d?|gnome|athena|motif))?$"
_COME_IN_BUILDS = (Kind.SHELL, Kind.REPL, Kind.EDITOR)
_EXIT_WORDS_OF_ALL = r"(?:exit|quit)\b.*\n|[\x03\x04\x1a]"


def find(program: str) -> Profile | None:
    """Takes a name or a path, also as a login shell (`-zsh`) or one build (`python3.12`, `vim.tiny`) spells it."""
    name = program.rpartition("/")[2].lstrip("-")
    if name in BY_NAME:
        return BY_NAME[name]
    profile = BY_NAME.get(re.sub(_BUILD_SUFFIX, "", name[:100].lower(), count=1))
    return profile if profile and profile.kind in _COME_IN_BUILDS else None


def is_a(program: str, *kinds: Kind) -> bool:
    return (profile := find(program)) is not None and profile.kind in kinds


def is_foreign_shell(profile: Profile | None) -> TypeGuard[Profile]:
    """Whether it is a shell that the classifier cannot parse."""
    return profile is not None and profile.language is Language.FOREIGN_SHELL


def dialect_of(shell: str) -> Dialect | None:
    profile = find(shell)
    return profile.dialect if profile else None


def can_drive(shell: str) -> bool:
    """Whether a shell of this name or path suits an own pane: it runs commands, and they can be written as for bash."""
    return dialect_of(shell) is not None and not is_foreign_shell(find(shell))


def running_as(argv: Sequence[str]) -> Profile | None:
    """The profile of a process. Some shells and coding agents are scripts, and show under their interpreter's name."""
    profile = find(argv[0]) if argv else None
    if profile and profile.language in (Language.SCRIPT, Language.SHELL):
        script = next((word for word in argv[1:4] if not word.startswith("-")), "")
        if "-c" not in argv[1:4] and is_a(script, Kind.SHELL, Kind.AGENT):
            return find(script)
    return profile


def named_in(command: str) -> list[Profile]:
    """Each known program that shell text mentions, whether or not it would run."""
    unquoted = re.sub(r"""['"\\]|(?<=\$)\{""", "", command)
    words = [word.rpartition("/")[2] for word in re.findall(r"\$\w+|[\w./+@-]+", unquoted)]
    names = dict.fromkeys([*words, *map(" ".join, pairwise(words))])
    return list(dict.fromkeys(filter(None, (find(name) for name in names if not name.startswith("-")))))


def prompting_in(line: str) -> Profile | None:
    """The program whose own prompt starts this line."""
    return next((each for each in PROFILES if each.prompt and re.match(f"(?:{each.prompt}) ", line)), None)


def is_program_prompt(text: str) -> bool:
    """Whether this is all the prompt of a program that tmux_run_command must not type into."""
    return bool(_any_of("prompt", "vague_prompt").fullmatch(text.removesuffix(" ")))


def prompting_with(prompt: str) -> list[Profile]:
    """The programs that may have shown this whole prompt."""
    text = prompt.removesuffix(" ")
    return [each for each in PROFILES if any(p and re.fullmatch(p, text) for p in (each.prompt, each.vague_prompt))]


def asks_for_more(prompt: str) -> bool:
    """Whether a REPL shows this in the middle of a statement."""
    return bool(_any_of("more_prompt").fullmatch(prompt.rstrip(" ")))


def is_continuation_prompt(text: str) -> bool:
    return text.endswith(" ") and bool(_any_of("continuation").fullmatch(text[:-1]))


def is_pager_status(row: str) -> bool:
    return bool(_any_of("status_line").search(row))


def exits_in(keys: str) -> Iterator[re.Match[str]]:
    """Where these keys may end a program. Every program's words count, as the one that reads them may be a guess."""
    return _any_of("exit_words", first=_EXIT_WORDS_OF_ALL).finditer(keys)


@cache
def _any_of(*fields: str, first: str = "") -> re.Pattern[str]:
    patterns: Iterable[str] = (first, *(getattr(profile, field) for profile in PROFILES for field in fields))
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns if pattern))
