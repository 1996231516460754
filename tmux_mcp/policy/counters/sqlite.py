"""Keeps shared counters in the state folder's SQLite database."""

import sqlite3
from collections.abc import Iterable, Sequence

from tmux_mcp.policy.counters.clients import ClientCounters
from tmux_mcp.policy.counters.store import Clock, Count, Snapshot
from tmux_mcp.policy.engine import over_limit, window_start
from tmux_mcp.policy.model import Claim, Counter, Decision
from tmux_mcp.store.database import Database

# Made on first use, and of no concern to a release that does not know it.
_SPENT = "CREATE TABLE IF NOT EXISTS spent (client TEXT, key TEXT, seconds REAL, expires REAL, amount INTEGER)"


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
                if (counter := claim.counter).per_client:
                    continue
                start, value = _current(db, counter, now)
                if claim.most is not None and value + claim.amount > claim.most:
                    return over_limit(claim, start + counter.seconds - now)
                rows[counter.key] = counter.key, counter.seconds, start, value + claim.amount
            own = [claim for claim in claims if claim.counter.per_client]
            if own and (refusal := self._reserve_own(db, client, own, take)):
                return refusal
            if take:
                db.executemany("INSERT OR REPLACE INTO counters VALUES (?, ?, ?, ?)", rows.values())
            return None

        return await self._database.transaction(reserve)

    def _reserve_own(self, db: sqlite3.Connection, client: str, claims: list[Claim], take: bool) -> Decision | None:
        """For a client session that outlasts its process, as that of a hook does."""
        db.execute(_SPENT)
        db.execute("DELETE FROM spent WHERE expires <= ?", [self._clock()])
        counters = ClientCounters(self._clock)
        query = "SELECT expires, amount FROM spent WHERE client = ? AND key = ? AND seconds = ? ORDER BY expires"
        for counter in {claim.counter for claim in claims}:
            for expiry, amount in db.execute(query, [client, counter.key, counter.seconds]):
                counters.add(client, counter, expiry, amount)
        refusal = counters.refusal(client, claims)
        if take and not refusal:
            rows = [(client, counter.key, counter.seconds, *rest) for counter, *rest in counters.charges(claims)]
            db.executemany("INSERT INTO spent VALUES (?, ?, ?, ?, ?)", rows)
        return refusal

    async def current(self) -> list[Count]:
        query = "SELECT key, value, start + seconds FROM counters WHERE start + seconds > ? ORDER BY key"
        return await self._database.transaction(lambda db: [Count(*row) for row in db.execute(query, [self._clock()])])


def _current(db: sqlite3.Connection, counter: Counter, now: float) -> tuple[int, int]:
    """The window's start and its count. A clock that is set back does not reopen an earlier window."""
    start = window_start(counter, now)
    query = "SELECT start, value FROM counters WHERE key = ? AND seconds = ? AND start >= ?"
    return db.execute(query, (counter.key, counter.seconds, start)).fetchone() or (start, 0)
