"""Keeps shared counters in Redis. Each reading or charge is one run of `reserve.lua`."""

import math
import re
import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from tmux_mcp.policy.counters import Count, Snapshot
from tmux_mcp.policy.engine import over_limit
from tmux_mcp.policy.model import Claim, Counter, Decision
from tmux_mcp.policy.redis.link import Link, Word

FORMAT_VERSION = 1

_LONGEST_WINDOW_MS = 10**14  # Lua's numbers are doubles, and Redis takes only whole times
_LARGEST_AMOUNT = 2**63
_KEY = re.compile(r"(calendar|sliding):([0-9]+):([^:]*):(.*)", re.DOTALL)


@dataclass(frozen=True)
class _Slot:
    """One counter as `reserve.lua` gets it: the parts of its key, the amount to add and the limit."""

    kind: str
    window_ms: int
    client: str  # empty if all clients share it
    name: str
    amount: int = 0
    most: int | None = None


class RedisCounters:
    """Counters in Redis, shared by every server with the same Redis and key prefix."""

    def __init__(self, link: Link, prefix: str) -> None:
        self._link = link
        self._namespace = f"{prefix}tmux-mcp:v{FORMAT_VERSION}:"
        self._script = Path(__file__).with_name("reserve.lua").read_text()

    def __str__(self) -> str:
        return f"{self._link.dsn}, keys {self._namespace}*"

    async def snapshot(self, counters: Iterable[Counter]) -> Snapshot:
        slots = [_slot(counter) for counter in counters]
        now, _, found = await self._run(slots)
        return Snapshot({slot.name: count for slot, (count, _) in zip(slots, found, strict=True)}, now / 1000)

    async def reserve(self, claims: Sequence[Claim], *, take: bool, client: str = "") -> Decision | None:
        slots = [_slot(claim.counter, client, claim.amount, claim.most) for claim in claims]
        now, full, found = await self._run(slots, take=take)
        return over_limit(claims[full - 1], (found[full - 1][1] - now) / 1000) if full else None

    async def current(self) -> list[Count]:
        parts = filter(None, (_KEY.fullmatch(key.removeprefix(self._namespace)) for key in await self._keys()))
        slots = [_Slot(each[1], int(each[2]), unquote(each[3]), each[4]) for each in parts]
        now, _, found = await self._run(slots)  # even with none, which shows that scripts may run
        counts = [
            Count(slot.name, count, time.time() + (drops_at - now) / 1000, slot.client)
            for slot, (count, drops_at) in zip(slots, found, strict=True)
            if count
        ]
        return sorted(counts, key=lambda count: (count.key, count.client))

    async def _keys(self) -> set[str]:
        pattern = re.sub(r"[\\*?\[\]]", r"\\\g<0>", self._namespace) + "*"
        cursor, keys = "0", set()
        while True:
            cursor, page = await self._link.ask("SCAN", cursor, "MATCH", pattern, "COUNT", 5000)
            keys.update(page)
            if cursor == "0":
                return keys

    async def _run(self, slots: Sequence[_Slot], *, take: bool = False) -> tuple[int, int, list[list[int]]]:
        keys = [f"{self._namespace}{s.kind}:{s.window_ms}:{quote(s.client, safe='')}:{s.name}" for s in slots]
        words: list[Word] = [secrets.token_hex(8) if take else ""]
        for slot in slots:
            words += slot.kind, slot.window_ms, slot.amount, "" if slot.most is None else slot.most
        # The whole script each time, so that nothing depends on what Redis has cached.
        now, full, found = await self._link.ask("EVAL", self._script, len(keys), *keys, *words)
        return now, full, found


def _slot(counter: Counter, client: str = "", amount: int = 0, most: int | None = None) -> _Slot:
    return _Slot(
        "sliding" if counter.sliding else "calendar",
        math.ceil(min(counter.seconds * 1000, _LONGEST_WINDOW_MS)),
        client if counter.per_client else "",
        counter.key,
        min(amount, _LARGEST_AMOUNT),
        most,
    )
