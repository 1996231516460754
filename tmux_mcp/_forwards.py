"""Keeps released import paths working after their code has moved."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# For each released module, where its names are now. Paths are under `tmux_mcp`.
#   "module"           has the names that no other entry gives
#   "A B@module"       has these names
#   "Old=New@module"   has it under a new name
FORWARDS: dict[str, tuple[str, ...]] = {
    "backends.tmux.process": ("backends.process",),
}

_PACKAGE = "tmux_mcp."


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    """Takes over the import of each module that the table lists."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not (name.startswith(_PACKAGE) and name.removeprefix(_PACKAGE) in FORWARDS):
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        loader: Any = _Loader(spec.loader)
        spec.loader = loader
        return spec


class _Loader:
    """Loads what is left of a module, if anything is, and has it look up the rest in the table."""

    def __init__(self, own: Any) -> None:
        self._own = own

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._own:
            self._own.exec_module(module)
        vars(module)["__getattr__"] = lambda name: _forwarded(module, name)


def _forwarded(module: ModuleType, name: str) -> object:
    homes = _homes(module)
    if name == "__all__":  # for `import *`
        return [each for each in {**vars(module), **homes} if not each.startswith("_")]
    if name not in homes:
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
    home, new_name = homes[name]
    return getattr(import_module(_PACKAGE + home), new_name)


def _homes(module: ModuleType) -> dict[str, tuple[str, str]]:
    """Each forwarded name, with its module and its name there."""
    homes = {}
    for entry in FORWARDS[module.__name__.removeprefix(_PACKAGE)]:
        names, _, home = entry.rpartition("@")
        for each in names.split() or [name for name in dir(import_module(_PACKAGE + home)) if name[:2] != "__"]:
            old, _, new = each.partition("=")
            if names or old not in homes:
                homes[old] = home, new or old
    return homes
