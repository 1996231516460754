"""Finds where the paths of a command lie on this machine, with links followed."""

import glob
import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from pathlib import Path

from tmux_mcp.policy.commands.paths import GLOB, TEMP_FOLDERS, UNKNOWN, is_within, joined

_MOST_LOOKUPS = 2000


class Locations:
    """Resolves paths for one call. `folders` are where its panes are; a relative path is unknown without them."""

    def __init__(self, folders: Sequence[str]) -> None:
        self._folders = [folder for folder in folders if folder]
        self._reached: dict[str, list[str]] = {}
        self._lookups = 0

    def forms(self, path: str) -> list[str]:
        """The absolute path, both as it is written and with links followed."""
        written = self._absolute(path)
        return list(dict.fromkeys([*written, *(_real(each) for each in written)]))

    def reached(self, path: str) -> list[str]:
        """Its forms, and where the links lead that its globs match."""
        if path not in self._reached:
            forms = self.forms(path) if self._lookups < _MOST_LOOKUPS else [UNKNOWN]
            self._lookups += 1
            linked = [each for form in forms if GLOB.search(form) for each in self._through_links(form)]
            self._reached[path] = list(dict.fromkeys([*forms, *linked]))
        return self._reached[path]

    @cached_property
    def temp_folders(self) -> list[str]:
        """The deepest first."""
        own = os.environ.get("TMPDIR", "").rstrip("/")
        named = [*TEMP_FOLDERS, own] if own.startswith("/") else TEMP_FOLDERS
        return sorted({form for folder in named for form in self.forms(folder)}, key=len, reverse=True)

    @cached_property
    def precious_folders(self) -> list[str]:
        """The home folder and the projects: where the server and the panes are, and the repositories around them."""
        starts = [form for folder in (*self._folders, ".") for form in (folder, os.path.realpath(folder))]
        above = [str(each) for start in starts for each in Path(start).parents if os.path.lexists(each / ".git")]
        projects = [each for each in (*starts, *above) if each not in self.temp_folders and each not in ("/", ".")]
        return [*self.forms("~"), *projects]

    def _through_links(self, pattern: str) -> list[str]:
        """A glob's last step may lead on through a link to a folder, but a link to a file is only removed."""
        if not pattern.startswith("/") or "**" in pattern:
            return []
        parent, _, last = pattern.rpartition("/")
        folders = self._matches(f"{parent}/") if GLOB.search(parent) else []
        return [*(f"{_real(folder)}/{last}" for folder in folders), *map(_real, self._matches(f"{pattern}/"))]

    def _matches(self, pattern: str) -> list[str]:
        found = list(islice(glob.iglob(pattern), _MOST_LOOKUPS))  # noqa: PTH207 (Path.glob takes no absolute pattern)
        self._lookups += len(found)
        return found if len(found) < _MOST_LOOKUPS else [UNKNOWN]

    def _absolute(self, path: str) -> list[str]:
        if path.startswith("~"):
            return [joined(str(Path.home()), f".{path[1:]}")]
        if path.startswith(("/", UNKNOWN, "**")):
            return [path]
        return [joined(folder, path) for folder in self._folders] or [f"{UNKNOWN}/{path}"]


def falls_under(path: str, pattern: str, *, in_part: bool = False) -> bool:
    """Whether the pattern matches the path or a folder above it.

    `in_part` also accepts a path that holds what the pattern names, and a glob that may match it.
    """
    steps, wanted = path.rstrip("/").split("/"), pattern.rstrip("/").split("/")
    if UNKNOWN in steps and wanted[0] != "**":
        return False
    # Where in the pattern we may be after each step. `**` is any number of steps, but at the end at least one.
    places = {0}
    for step in steps:
        places |= {at + 1 for at in places if wanted[at : at + 1] == ["**"] and at + 1 < len(wanted)}
        if len(wanted) in places:
            return True
        staying = {at for at in places if wanted[at] == "**"}
        places = staying | {at + 1 for at in places if step != UNKNOWN and _covers(wanted[at], step, in_part)}
    holds_it = in_part and any("**" not in wanted[: at + 1] or at == len(wanted) - 1 for at in places)
    return len(wanted) in places or holds_it


def overlaps(path: str, folder: str) -> bool:
    """Whether the path, which may be a glob, lies in the folder or holds it."""
    pairs = zip(path.rstrip("/").split("/"), folder.rstrip("/").split("/"), strict=False)
    is_deep = "**" in path and is_within(folder, path.partition("/**")[0])
    return is_deep or all(step == name or fnmatchcase(name, step) for step, name in pairs)


def _covers(wanted: str, step: str, in_part: bool) -> bool:
    if GLOB.search(step) and not in_part:  # `?` must not cover `*`
        return wanted == step or ("?" not in wanted and "[" not in wanted and fnmatchcase(step, wanted))
    return fnmatchcase(step, wanted) or (in_part and fnmatchcase(wanted, step))


def _real(path: str) -> str:
    return os.path.realpath(path) if path.startswith("/") else path
