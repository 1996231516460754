"""Says where a path argument leads, as far as the text shows.

A result is absolute, or starts with `~`, with `.` for the pane's folder, or with UNKNOWN. It may hold globs.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence

from tmux_mcp.policy.commands.syntax.tokens import Word

UNKNOWN = "…"
TEMP_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp")
FRESH_TEMP_PATH = "/tmp/tmp.XXXXXX"  # stands for whatever mktemp and its like return
GLOB = re.compile(r"[*?\[]")

_HOME = re.compile(r"\$(?:HOME|\{HOME\})(?=/|$)")
_SOME_FOLDER = re.compile(r"\$(?:PWD|\{PWD\}|\(pwd\))/")
_ALTERNATIVES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_NUMBERS = re.compile(r"\$(?:[$!]|(?:RANDOM|EPOCHSECONDS)\b)|\{\d+\.\.\d+\}")
# Some shells let `.*` match `..`, which rm refuses only at the end of a path.
_MAY_LEAD_ANYWHERE = re.compile(r"[$`{<\0…]|^[~=][^/]|(?:^|/)(?:\.\.(?:/|$)|\.[*?\[][^/]*/)")
_MOST_ALTERNATIVES = 64
_LONGEST = 1024


def located(text: str, folders: Sequence[str]) -> list[str]:
    """Each path that the argument may name, when the command runs in any of these folders."""
    if len(text) > _LONGEST:
        return [UNKNOWN]
    paths = []
    for name in without_braces(with_tilde(text)):
        if not name or _MAY_LEAD_ANYWHERE.search(_NUMBERS.sub("0", name)):
            paths.append(UNKNOWN)
        else:
            paths += [joined(folder, name) for folder in folders]
    return list(dict.fromkeys(paths))


def located_words(words: Iterable[Word], folders: Sequence[str]) -> tuple[str, ...]:
    paths = []
    for word in words:
        if word.computed and (here := _SOME_FOLDER.match(word.text)):  # it may have been stored before a `cd`
            paths += located(f".{word.text[here.end() - 1 :]}", [UNKNOWN])
            continue
        for name in word.stands_for or ("" if word.computed else word.text,):
            paths += located(name, folders)
    return tuple(paths)


def with_tilde(text: str) -> str:
    return f"~{text[home.end() :]}" if (home := _HOME.match(text)) else text


def joined(folder: str, name: str) -> str:
    whole = name if name.startswith(("/", "~")) else f"{folder}/{name}"
    start, _, rest = whole.partition("/")
    rest = posixpath.normpath(rest.lstrip("/") or ".")
    if rest.partition("/")[0] == "..":
        return UNKNOWN
    return (start or "/") if rest == "." else f"{start}/{rest}"


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder.rstrip('/')}/")


def without_braces(word: str) -> list[str]:
    """Past a limit, the rest keep their braces."""
    words: list[str] = []
    pending = [word]
    while pending and len(words) + len(pending) < _MOST_ALTERNATIVES:
        word = pending.pop()
        if found := _ALTERNATIVES.search(word):
            pending += [word[: found.start()] + choice + word[found.end() :] for choice in found[1].split(",")[::-1]]
        else:
            words.append(word)
    return words + pending[::-1]
