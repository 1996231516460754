"""Counts calls for rate limits. Limits are exact: a call takes from all of its counters or from none."""

from tmux_mcp.policy.counters.clients import ClientCounters
from tmux_mcp.policy.counters.ledger import Ledger
from tmux_mcp.policy.counters.sqlite import SharedCounters
from tmux_mcp.policy.counters.store import Clock, Count, CounterStore, Outage, Snapshot

__all__ = ["ClientCounters", "Clock", "Count", "CounterStore", "Ledger", "Outage", "SharedCounters", "Snapshot"]
