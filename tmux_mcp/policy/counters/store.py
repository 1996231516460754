"""Defines what a store of shared counters must do, and the values that it returns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from tmux_mcp.errors import StoreFailure
from tmux_mcp.policy.model import Claim, Counter, Decision

Clock = Callable[[], float]


@dataclass(frozen=True)
class Count:
    """One counter's present value and the time at which it resets."""

    key: str
    value: int
    resets_at: float
    client: str = ""  # empty if all clients share it


@dataclass(frozen=True)
class Snapshot:
    """The values of several counters at one moment."""

    counts: Mapping[str, int]
    now: float  # on the clock that the store's windows follow


class Outage(StoreFailure):
    """The error for a counter store that is out of reach, and may come back by itself."""


class CounterStore(Protocol):
    """Holds the counters that servers share. Each method raises StoreFailure if the store cannot be used."""

    async def snapshot(self, counters: Iterable[Counter]) -> Snapshot: ...

    async def reserve(self, claims: Sequence[Claim], *, take: bool, client: str = "") -> Decision | None: ...

    async def current(self) -> list[Count]: ...
