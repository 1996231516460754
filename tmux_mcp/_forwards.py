"""Keeps released import paths working after their code has moved."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# For each released module, where its names are now, as "module: names; module: names". Paths are under `tmux_mcp`.
# A name is `Same`, `Old=New`, or `*` for all of that module's.
FORWARDS = {
    "backends.cmux.desk": "backends.cmux.window_manager: * CmuxDesk=CmuxWindowManager",
    "backends.desk": "backends.window_manager: * Desk=WindowManager",
    "backends.process": "backends.child: *",
    "backends.scratch": "store.scratch: *",
    "backends.tmux.desk": "backends.tmux.window_manager: * TmuxDesk=TmuxWindowManager",
    "backends.tmux.janitor": "_released.taps: Janitor UNDO_SUFFIX",
    "backends.tmux.layouts": "backends.tmux.layout_check: *",
    "backends.tmux.process": "backends.child: *",
    "backends.tmux.remote_tap": "_released.taps: RemoteTap",
    "backends.tmux.standby": "_released.standby: Standby",
    "backends.tmux.tap": "_released.taps: PipeTap start_pipe",
    "backends.wezterm.desk": "backends.wezterm.window_manager: * WeztermDesk=WeztermWindowManager",
    "compat.advice": "_released.advice: advice_for",
    "policy.database": "store.database: *",
    "terminal.agents": "programs.agents: *",
    "terminal.arranging": "terminal.windows.lifecycle: *",
    "terminal.changes": "terminal.screen.diff: *",
    "terminal.empty_line": "terminal.run.empty_line: *",
    "terminal.jobs": "terminal.pane.job: *; terminal.pane.jobs: Jobs",
    "terminal.lines.draft": "terminal.lines.pending: * Draft=PendingLine",
    "terminal.lines.foresight": "terminal.input.preview: * Foresight=InputPreview foresee=preview_input",
    "terminal.lines.readers": "terminal.lines.recipient: * Reader=Recipient reader_of=recipient_of",
    "terminal.look_ahead": "_released.cached_screen: * KeptScreen=CachedScreen",
    "terminal.moving": "terminal.windows.order: *",
    "terminal.observing": "terminal.observer: *; terminal.screen.state: Sight=Observation",
    "terminal.outline": "terminal.windows.tree: * Outline=PaneTree",
    "terminal.output.folding": "terminal.output.renderer: * Folder=LineRenderer",
    "terminal.paste_mode": "terminal.pane.paste_mode: *",
    "terminal.prompts": "terminal.screen.prompts: *",
    "terminal.readiness": "terminal.run.readiness: *",
    "terminal.reading": "terminal.read.capture: *",
    "terminal.recording": "terminal.pane.response: * Recording=Response; terminal.pane.scanner: Scanner",
    "terminal.running": "terminal.run.command: *",
    "terminal.saved_files": "store.json_files: *",
    "terminal.screenshots": "terminal.read.screenshot: *",
    "terminal.sending": "terminal.input.bursts: *",
    "terminal.state": "terminal.screen.state: * judge=detect_state",
    "terminal.turns": "terminal.pane.locks: * Turn=PaneLock Purpose=LockKind",
    "terminal.typing": "terminal.input.send: *",
    "terminal.waiting": "terminal.wait.loop: *; terminal.wait.rules: STATUS_OF",
    "terminal.watch": "terminal.pane.watch: *; terminal.timing: HOLD_SECONDS",
    "tools.finishing": "gate.finish: *; _released.advice: errors_masked",
    "tools.resolving": "gate.resolve: *",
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
    homes: dict[str, tuple[str, str]] = {}
    for entry in FORWARDS[module.__name__.removeprefix(_PACKAGE)].split("; "):
        home, _, names = entry.partition(": ")
        for each in names.split():
            old, _, new = each.partition("=")
            if each == "*":
                homes |= {name: (home, name) for name in dir(import_module(_PACKAGE + home)) if name[:2] != "__"}
            else:
                homes[old] = home, new or old
    return homes
