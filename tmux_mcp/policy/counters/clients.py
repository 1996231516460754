"""Keeps per-client counters in memory."""

from collections import defaultdict, deque
from collections.abc import Sequence

from tmux_mcp.policy.counters.store import Clock
from tmux_mcp.policy.engine import over_limit, window_start
from tmux_mcp.policy.model import Claim, Counter, Decision


class ClientCounters:
    """The counters of limits that apply to each client session, kept in this process's memory."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._spent: dict[tuple[str, Counter], deque[tuple[float, int]]] = defaultdict(deque)  # expiry, amount
        self._totals: dict[tuple[str, Counter], int] = defaultdict(int)

    def refusal(self, client: str, claims: Sequence[Claim]) -> Decision | None:
        now = self._clock()
        for claim in claims:
            key = client, claim.counter
            spent = self._spent[key]
            while spent and spent[0][0] <= now:
                self._totals[key] -= spent.popleft()[1]
            if claim.most is not None and (excess := self._totals[key] + claim.amount - claim.most) > 0:
                free_at = _expiry(claim.counter, now)
                for expiry, amount in spent:
                    if (excess := excess - amount) <= 0:
                        free_at = expiry
                        break
                return over_limit(claim, free_at - now)
        return None

    def take(self, client: str, claims: Sequence[Claim]) -> None:
        for charge in self.charges(claims):
            self.add(client, *charge)

    def charges(self, claims: Sequence[Claim]) -> list[tuple[Counter, float, int]]:
        """Each counter, with the time until which the call counts there, and its amount."""
        amounts = {claim.counter: claim.amount for claim in claims}
        return [(counter, _expiry(counter, self._clock()), amount) for counter, amount in amounts.items()]

    def add(self, client: str, counter: Counter, expiry: float, amount: int) -> None:
        self._spent[client, counter].append((expiry, amount))
        self._totals[client, counter] += amount


def _expiry(counter: Counter, now: float) -> float:
    return (now if counter.sliding else window_start(counter, now)) + counter.seconds
