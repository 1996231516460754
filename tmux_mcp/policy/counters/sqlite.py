"""Keeps shared counters in the state folder's SQLite database."""

import sqlite3
from collections.abc import Iterable, Sequence

from tmux_mcp.policy.counters.store import Clock, Count, Snapshot
from tmux_mcp.policy.engine import over_limit, window_start
from tmux_mcp.policy.model import Claim, Counter, Decision
from tmux_mcp.store.database import Database


class SharedCounters:
    """Counters in SQLite, shared by every server with the same state folder. Their windows follow the calendar."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    async def values(self, counters: Iterable[Counter]) -> dict[str, int]:
        return dict((await self.snapshot(counters)).counts)

    async def snapshot(self, counters: Iterable[Counter]) -> Snapshot:
        def read(db: sqlite3.Connection) -> Snapshot:
            now = self._clock()
            return Snapshot({counter.key: _current(db, counter, now)[1] for counter in counters}, now)

        return await self._database.transaction(read)

    async def reserve(self, claims: Sequence[Claim], *, take: bool, client: str = "") -> Decision | None:
        def reserve(db: sqlite3.Connection) -> Decision | None:
            now = self._clock()
            rows = {}
            for claim in claims:
                counter = claim.counter
                start, value = _current(db, counter, now)
                if claim.most is not None and value + claim.amount > claim.most:
                    return over_limit(claim, start + counter.seconds - now)
                rows[counter.key] = counter.key, counter.seconds, start, value + claim.amount
            if take:
                db.executemany("INSERT OR REPLACE INTO counters VALUES (?, ?, ?, ?)", rows.values())
            return None

        return await self._database.transaction(reserve)

    async def current(self) -> list[Count]:
        query = "SELECT key, value, start + seconds FROM counters WHERE start + seconds > ? ORDER BY key"
        return await self._database.transaction(lambda db: [Count(*row) for row in db.execute(query, [self._clock()])])


def _current(db: sqlite3.Connection, counter: Counter, now: float) -> tuple[int, int]:
    """The window's start and its count. A clock that is set back does not reopen an earlier window."""
    start = window_start(counter, now)
    query = "SELECT start, value FROM counters WHERE key = ? AND seconds = ? AND start >= ?"
    return db.execute(query, (counter.key, counter.seconds, start)).fetchone() or (start, 0)
