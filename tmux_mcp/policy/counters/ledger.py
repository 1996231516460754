"""Sends each claim to the counters that hold it, and knows what to do while those are out of reach."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import anyio

from tmux_mcp.policy.counters.clients import ClientCounters
from tmux_mcp.policy.counters.store import Clock, CounterStore, Outage, Snapshot
from tmux_mcp.policy.engine import over_limit, window_start
from tmux_mcp.policy.model import Claim, Counter, Decision, Effect, Policy, Rule

logger = logging.getLogger(__name__)

Notes = dict[str, Any]  # for the call's audit line


class Ledger:
    """Charges a call to per-client and shared counters as one step, and applies the fail mode during an outage."""

    def __init__(
        self, shared: CounterStore, clock: Clock, *, fails_open: bool = False, shares_clients: bool = False
    ) -> None:
        """`shares_clients`: a client has the same name at every server, so its own limits are shared too."""
        self.shared = shared
        self._clock = clock
        self._fails_open, self._shares_clients = fails_open, shares_clients
        self._own = ClientCounters(clock)
        self._locks: dict[str, anyio.Lock] = defaultdict(lambda: anyio.Lock(fast_acquire=True))
        self._in_outage = False

    async def read(self, counters: Collection[Counter], notes: Notes) -> Snapshot | None:
        """None if the counts are unknown and the call may go on without them."""
        if not counters:
            return Snapshot({}, self._clock())
        try:
            snapshot = await self.shared.snapshot(counters)
        except Outage as outage:
            self._ride_out(outage, notes)
            return None
        self._reached()
        return snapshot

    async def reserve(
        self, client: str, claims: Sequence[Claim], notes: Notes | None = None, *, take: bool
    ) -> Decision | None:
        """The denial, if a limit is reached. Without `take` it only looks."""
        own = [claim for claim in claims if claim.counter.per_client]
        shared = [claim for claim in claims if not claim.counter.per_client]
        try:
            if self._shares_clients or not own:
                return await self._reserve_shared(client, claims, take)
            return await self._reserve_both(client, own, shared, take)
        except Outage as outage:
            self._ride_out(outage, {} if notes is None else notes)
        return self._too_large(shared) or await self._reserve_both(client, own, [], take)

    async def _reserve_both(
        self, client: str, own: Sequence[Claim], shared: Sequence[Claim], take: bool
    ) -> Decision | None:
        async with self._locks[client]:
            refusal = self._own.refusal(client, own)
            if shared and not refusal:
                refusal = await self._reserve_shared(client, shared, take)
            if take and not refusal:
                self._own.take(client, own)
            return refusal

    async def _reserve_shared(self, client: str, claims: Sequence[Claim], take: bool) -> Decision | None:
        refusal = await self.shared.reserve(claims, take=take, client=client)
        self._reached()
        return refusal

    def _too_large(self, claims: Sequence[Claim]) -> Decision | None:
        """What even an empty counter would refuse."""
        now = self._clock()
        for claim in claims:
            if claim.most is not None and claim.amount > claim.most:
                return over_limit(claim, window_start(claim.counter, now) + claim.counter.seconds - now)
        return None

    def _ride_out(self, outage: Outage, notes: Notes) -> None:
        if not self._in_outage:
            self._in_outage = True
            effect = "go uncounted, as --state-fail-mode is open" if self._fails_open else "are denied"
            logger.warning("%s. Until then, calls under a shared limit %s.", outage, effect)
        if not self._fails_open:
            raise outage
        notes["limits"] = "unchecked; the state store is down and the fail mode is open"

    def _reached(self) -> None:
        if self._in_outage:
            self._in_outage = False
            logger.warning("The state store is back, and shared limits are counted again.")


def asking_whatever_the_counts(policy: Policy) -> Policy:
    """For unknown counts, which read as 0: that lifts a limit, but must not spare a call its approval."""

    def widened(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        return tuple(
            replace(rule, conditions=tuple(each for each in rule.conditions if not each.path.startswith("state.")))
            if rule.effect is Effect.ASK
            else rule
            for rule in rules
        )

    return replace(
        policy,
        tools={name: widened(rules) for name, rules in policy.tools.items()},
        categories={risk: widened(rules) for risk, rules in policy.categories.items()},
    )
