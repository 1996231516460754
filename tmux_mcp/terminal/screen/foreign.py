"""Tells when a shell with a syntax of its own reads a pane's input, although it is not in the foreground."""

from collections.abc import Iterable
from dataclasses import replace

from tmux_mcp.model import Foreground, Screen
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal.screen.state import Observation, State
from tmux_mcp.terminal.shell import delivery
from tmux_mcp.terminal.shell.dialects import interactive_dialect
from tmux_mcp.terminal.shell.registry import FOREIGN_SHELLS

_MOST_KEPT = 1000
_COMPLAINT_LINES = 20


class MetShells:
    """Remembers the dialect of each shell that was given a command, by its process or that of its relay."""

    def __init__(self) -> None:
        self._dialects: dict[tuple[str, int], Dialect] = {}

    def note(self, observation: Observation, dialect: Dialect) -> None:
        key = _key(observation.screen, observation.foreground)
        self._dialects.pop(key, None)
        self._dialects[key] = dialect
        if len(self._dialects) > _MOST_KEPT:
            del self._dialects[next(iter(self._dialects))]

    def added_to(
        self, state: State, screen: Screen, foreground: Foreground | None, job_shells: Iterable[int | None] = ()
    ) -> State:
        """The state with its `foreign` shell. `job_shells` are the processes that run jobs, outermost first."""
        if state.relayed:
            dialect = self._dialects.get(_key(screen, foreground)) or _last_to_complain(screen)
        else:
            with_jobs = [self._dialects.get((screen.pane.id, pid)) for pid in job_shells if pid]
            outermost = interactive_dialect(foreground.root) if foreground else None
            dialect = next(filter(None, [state.dialect, *reversed(with_jobs), outermost]), None)
        return replace(state, foreign=dialect) if is_foreign(dialect) else state


def is_foreign(dialect: str | None) -> bool:
    return dialect is not None and lookup.is_foreign_shell(lookup.find(dialect))


def squeezed(lines: Iterable[str]) -> str:
    """Without spaces or line ends, as each shell wraps and pads in its own way."""
    return "".join("".join(lines).split())


def complaining_in(text: str) -> Dialect | None:
    """The shell whose answer to the usual hello line is in this squeezed text."""
    found = (shell for shell in FOREIGN_SHELLS if any(squeezed([each]) in text for each in shell.complaints))
    return next((shell.dialect for shell in found), None)


def _last_to_complain(screen: Screen) -> Dialect | None:
    """The answer stays on the screen if the policy held the command back, and so a new server learns it too."""
    return complaining_in(squeezed(screen.lines[-_COMPLAINT_LINES:]).partition(delivery.LINE_END)[2])


def _key(screen: Screen, foreground: Foreground | None) -> tuple[str, int]:
    return screen.pane.id, foreground.processes[0].pid if foreground else screen.pane.pid
