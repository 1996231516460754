"""Ties all that one call does to one run of tmux, as ids start again with each run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import anyio

from tmux_mcp.errors import TmuxRestarted

_CLIENTS_PER_CALL = 3


class Run(NamedTuple):
    """One life of a tmux server."""

    socket: str  # the same after a restart
    stamp: str  # never the same after one
    gives_ids: bool  # False for a server with no panes, which is on its way out


def stamp_of(pid: int | str, started: int | str) -> str:
    return f"{pid}-{started}"


class Visit:
    """One call's dealings with tmux, which must all be with the run that its ids came from."""

    def __init__(self, on_first_sight: Callable[[Run], None] = lambda run: None) -> None:
        self.claimed: frozenset[str] = frozenset()  # the stamps of the runs in which the caller got its ids
        self.run: Run | None = None  # the last that answered
        self.refused = False
        self.interrupted = False  # refused only after some of the call had run
        self.clients = anyio.Semaphore(_CLIENTS_PER_CALL, fast_acquire=True)  # so that it cannot take them all
        self._on_first_sight = on_first_sight
        self._joined: frozenset[str] = frozenset()
        self._over = False

    def required(self, *, starting: bool = False) -> frozenset[str]:
        """The stamps that tmux must have. With two, it can only say which it has."""
        return self.claimed if starting and not self.refused else self.claimed | self._joined

    def saw(self, run: Run, *, starting: bool = False) -> None:
        """Raises unless it is the right run. May block."""
        if self.run is None:
            self._on_first_sight(run)
        self.run = run
        if self.refused or self.required(starting=starting) - {run.stamp}:
            self.refused, self.interrupted = True, bool(self._joined)
            raise TmuxRestarted("tmux restarted.")
        if run.gives_ids or starting:
            self._joined = frozenset([run.stamp])

    @contextmanager
    def in_progress(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            self._over = True  # timers and tasks that the call started keep a copy of the variable
            _current.reset(token)


_current: ContextVar[Visit | None] = ContextVar("visit", default=None)


def current_visit() -> Visit | None:
    visit = _current.get()
    return visit if visit and not visit._over else None
