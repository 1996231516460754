"""A short, seeded `make soak`, and what two servers and a killed one must not do."""

import os
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import anyio
import pytest

from benchmarks.private import private_tmux
from benchmarks.soak.run import soak
from tests.support.agent import in_process, over_stdio
from tests.support.tmux import BINARY, until


@pytest.mark.timeout(400)
def test_a_short_soak(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(BINARY).parent}:{os.environ['PATH']}")
    with private_tmux() as private:
        world = anyio.run(soak, private, 480, 4, 1, ["person", "control"])
    assert world.faults == []
    met = ("pane died", "tmux restarted", "call cancelled", "server killed", "server stopped", "stored jobs checked")
    assert min(world.counts[each] for each in met) > 0


def test_two_servers_take_turns_at_one_pane(tmux, pane, home):
    with over_stdio(*tmux.flags) as first, over_stdio(*tmux.flags) as second:
        calls = [
            (number, agent.begin("tmux_run_command", pane_id=pane, command=f"echo {number}; (exit {number})"))
            for number, agent in enumerate([first, second] * 10)
        ]
        assert [call.result().result for _, call in calls] == [(number, str(number)) for number, _ in calls]
        slow = first.begin("tmux_run_command", pane_id=pane, command="echo up; until [ -e go ]; do sleep .02; done")
        tmux.shows(pane, "\nup")
        queued = second.begin("tmux_run_command", pane_id=pane, command="echo after")
        assert second("tmux_capture_pane", pane_id=pane).raw.endswith("up")
        (home / "go").touch()
        assert (slow.result().result, queued.result().result) == ((0, "up"), (0, "after"))


def test_a_killed_server_leaves_no_pipe_and_no_file(tmux, pane, home):
    with over_stdio(*tmux.flags) as agent:
        agent.run(pane, "true")
        tmux.at_prompt(pane)
        found = subprocess.run(["pgrep", "-f", f"tmux_mcp --socket {tmux.socket}"], capture_output=True, text=True)
        os.kill(int(found.stdout), signal.SIGKILL)
        until(lambda: tmux.get(pane, "pane_pipe") == "0" and not list((home.parent / "tmp").iterdir()))


def test_a_closed_pane_is_forgotten(gate, tmux, pane):
    gate = replace(gate, terminal=replace(gate.terminal, hold_seconds=0.01))
    closing = tmux.shell()
    with in_process(gate) as agent:
        agent.run(pane, "true")
        job = agent.run(closing, "echo up; sleep 99", wait_for="up").job
        tmux("kill-pane", "-t", closing)
        until(lambda: list(gate.terminal.watches) == [pane])
        assert agent("tmux_wait", job=job).status == "pane_exited"


def test_a_respawned_pane_is_still_one_pane_to_two_servers(tmux, home):
    sink = tmux.start(f"stty -icanon; exec cat >>{home}/typed")
    with over_stdio(*tmux.flags) as first, over_stdio(*tmux.flags) as second:
        first("tmux_send_keys", pane_id=sink, keys="Enter", literal=True)
        until((home / "typed").exists)
        (home / "typed").unlink()
        tmux("respawn-pane", "-k", "-t", sink)
        until((home / "typed").exists)
        for call in [agent.begin("tmux_send_keys", pane_id=sink, keys="word") for agent in (first, second)]:
            assert not call.result().is_error
        until(lambda: (home / "typed").read_text().count("\n") == 2)
    assert (home / "typed").read_text() == "word\nword\n"
