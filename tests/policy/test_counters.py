import sqlite3
import tempfile
from collections import Counter
from pathlib import Path

import anyio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.agent import over_stdio
from tmux_mcp.cli.settings import Settings
from tmux_mcp.cli.state import build_guard
from tmux_mcp.model import Risk
from tmux_mcp.policy.model import Action, Verdict


class Servers:
    """Guards that share a state folder and a clock."""

    def __init__(self, policy, count=1):
        folder = Path(tempfile.mkdtemp())
        (folder / "p.yaml").write_text(policy)
        self.now = 86400.0
        chosen = Settings(policy=str(folder / "p.yaml"), state_dir=str(folder))
        self.guards = [build_guard(chosen, {"t": ["n"], "u": []}, clock=lambda: self.now) for _ in range(count)]

    async def charge(self, server=0, client="a", tool="t", **arguments):
        return await self.guards[server].decide(client, Action(tool, Risk.READ, arguments), charge=True)

    def call(self, **options):
        return anyio.run(lambda: self.charge(**options))

    def admitted(self, calls, **options):
        return sum(self.call(**options).verdict is Verdict.ALLOW for _ in range(calls))


def test_the_short_form_slides_for_each_client():
    servers = Servers("t: {rules: [{rate_limit: {max: 3, window: 60}}]}")
    servers.now += 50
    assert servers.admitted(1) == 1
    servers.now += 20
    assert (servers.admitted(5), servers.admitted(5, client="b")) == (2, 3)
    assert servers.call().reason == "Rate limit of 3 per minute reached. Retry in 40 s"
    servers.now += 40
    assert servers.admitted(5) == 1


@pytest.mark.parametrize(
    ("entry", "for_another_client"),
    [
        ("rules: [{rate_limit: 3/minute}]", 0),
        ("rules: [{conditions: [{path: state.t.n, op: lt, value: 4}], state: {counter: n, window: minute}}]", 0),
        ("limits: [{counter: n, window: minute, max: 3}]", 0),
        ("limits: [{counter: n, window: minute, max: 3, scope: grant}]", 3),
    ],
)
def test_calendar_windows(entry, for_another_client):
    servers = Servers(f"t: {{{entry}}}")
    servers.now += 50
    assert (servers.admitted(5), servers.admitted(5, client="b")) == (3, for_another_client)
    assert servers.call().reason.endswith("Retry in 10 s")
    servers.now += 10
    assert servers.admitted(5) == 3


def test_an_amount_from_an_argument():
    servers = Servers("t: {limits: [{counter: c, window: day, max: 10, increment_from: args.n}]}")
    assert [servers.admitted(1, n=n) for n in (7, -5, "1", 4, 3, 1)] == [1, 0, 0, 0, 1, 0]


def test_a_refusal_by_one_counter_costs_nothing_in_another():
    servers = Servers(
        "t: {rules: [{rate_limit: 1/day}]}\n'*': {rules: [{rate_limit: 3/day}, {rate_limit: {max: 3, window: 9}}]}"
    )
    assert (servers.admitted(5), servers.admitted(5, tool="u")) == (1, 2)


bursts = st.lists(
    st.tuples(
        st.sampled_from([0, 1, 7, 31]), st.lists(st.tuples(st.integers(0, 2), st.sampled_from("ab")), max_size=8)
    ),
    max_size=12,
)


@settings(max_examples=40)
@given(bursts)
def test_no_interleaving_passes_a_limit_or_falls_short_of_it(schedule):
    servers = Servers("t: {rules: [{rate_limit: 7/minute}, {rate_limit: {max: 2, window: 10}}]}", count=3)
    admitted = []

    async def attempt(server, client):
        if (await servers.charge(server, client)).verdict is Verdict.ALLOW:
            admitted.append((servers.now, (server, client)))

    async def play():
        for pause, calls in schedule:
            servers.now += pause
            async with anyio.create_task_group() as group:
                for call in calls:
                    group.start_soon(attempt, *call)
            this_minute = sum(at // 60 == servers.now // 60 for at, _ in admitted)
            recent = Counter(who for at, who in admitted if at > servers.now - 10)
            assert this_minute <= 7 and max(recent.values(), default=0) <= 2
            for who, tries in Counter(calls).items():
                assert admitted.count((servers.now, who)) >= tries or this_minute == 7 or recent[who] == 2

    anyio.run(play)


def test_a_shared_limit_is_exact_across_processes_and_restarts(tmux, home, cli):
    (home / "p.yaml").write_text("tmux_list_sessions: {rules: [{rate_limit: 25/day}]}")
    flags = [*tmux.flags, "-c", str(home / "p.yaml"), "--state-dir", str(home / "state")]
    with over_stdio(*flags) as first, over_stdio(*flags) as second, over_stdio(*flags) as third:
        calls = [agent.begin("tmux_list_sessions") for _ in range(20) for agent in (first, second, third)]
        assert sum(not call.result().is_error for call in calls) == 25
    assert "Rate limit of 25 per day" in cli("-c", home / "p.yaml", "call", "tmux_list_sessions").stderr
    assert "tmux_list_sessions._rate_day  25" in cli("status").output
    assert len(cli("audit", "--json").output.splitlines()) == 61


@pytest.mark.parametrize("damage", ["garbage", "newer"])
def test_a_failing_store_denies(governed, home, damage):
    agent = governed("tmux_list_sessions: {rules: [{rate_limit: 25/day}]}")
    path = home / "state/state.sqlite3"
    if damage == "garbage":
        path.write_bytes(b"not a database" * 100)
    else:
        sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    assert "cannot be used" in agent.denial("tmux_list_sessions")
    path.unlink()
    assert agent("tmux_list_sessions").json == []
