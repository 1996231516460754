"""Which client gets which pane."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.agent import in_process
from tests.support.served import ALICE, BOB, serving
from tests.support.tmux import until
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings


def run(agent, command, **arguments):
    return agent("tmux_run_command", command=command, **arguments)


def pane_of(agent, **arguments):
    return run(agent, "true", **arguments).facts["pane"]


def kill(agent):
    os.kill(agent.pid, signal.SIGKILL)
    state = ["ps", "-o", "stat=", "-p", str(agent.pid)]
    until(lambda: subprocess.run(state, capture_output=True, text=True).stdout.strip()[:1] in ("", "Z"))


def test_each_project_has_its_folder_and_variables(serve_in, tmux, home):
    agents = {name: serve_in(name, PROJECT=name) for name in ("shop", "blog")}
    for name, agent in agents.items():
        reply = run(agent, 'echo "$PWD $PROJECT"')
        assert reply.result == (0, f"{home / name} {name}")
        assert tmux.get(reply.facts["pane"], "window_name") == name
    assert tmux.sessions() == ["agent"]


@pytest.mark.also_over_ssh
@pytest.mark.parametrize("target", [{}, {"session_name": "agent"}])
def test_servers_that_start_together_in_one_folder_do_not_share(serve_in, tmux, target):
    agents = [serve_in() for _ in range(3)]
    calls = [agent.begin("tmux_run_command", command="echo hi", **target) for agent in agents]
    replies = [call.result() for call in calls]
    assert [reply.result for reply in replies] == [(0, "hi")] * 3
    panes = [reply.facts["pane"] for reply in replies]
    assert sorted(panes) == sorted(tmux("list-panes", "-a", "-F", "#{pane_id}").split())
    assert [pane_of(agent, **target) for agent in agents] == panes


def test_parallel_first_calls_of_one_client_make_one_pane(agent, tmux):
    calls = [agent.begin("tmux_run_command", command=f"echo {n}") for n in range(3)]
    assert [call.result().result for call in calls] == [(0, str(n)) for n in range(3)]
    assert len(tmux("list-panes", "-a").splitlines()) == 1


def test_a_stopped_server_keeps_its_pane(serve_in):
    first, second = serve_in(), serve_in()
    pane = pane_of(first)
    os.kill(first.pid, signal.SIGSTOP)
    try:
        assert pane_of(second) != pane
    finally:
        os.kill(first.pid, signal.SIGCONT)


@pytest.mark.also_over_ssh
def test_only_the_same_folder_takes_over_from_a_killed_server(serve_in):
    first = serve_in()
    pane, named = run(first, "kept=yes").facts["pane"], pane_of(first, name="dev")
    kill(first)
    assert pane_of(serve_in("blog")) not in (pane, named)
    later = serve_in()
    assert run(later, "echo $kept").result == (0, "yes")
    assert (pane_of(later), pane_of(later, name="dev")) == (pane, named)


def test_state_lasts_across_calls_from_a_shell(tmux):
    def call(*words):
        command = [sys.executable, "-m", "tmux_mcp", *tmux.flags, "call", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    call("tmux_run_command", "command=kept=yes")
    assert call("tmux_run_command", "command=echo is-$kept").endswith("\nis-yes\n")
    assert "is-yes" in call("tmux_capture_pane")


def test_a_closed_gate_leaves_its_pane_to_the_next(reach):
    panes = []
    for _ in range(2):
        with in_process(build_gate(Settings(**reach))) as agent:
            panes.append(pane_of(agent))
    assert panes[0] == panes[1]


@pytest.mark.parametrize("shell", ["bash", "fish"])
def test_a_pane_that_is_taken_over_gets_the_new_variables(serve_in, tmux, home, shell):
    (home / ".tmux.conf").write_text(f"set -g default-command {shell}\n")
    first = serve_in(URL="old", GONE="here", SAME="same")
    pane = run(first, "export SAME=mine").facts["pane"]
    first.leave()
    later = serve_in(URL="it's \\ $new", SAME="same")
    reply = run(later, 'printf "%s|" "$URL" "$GONE" "$SAME"')
    assert reply.result == (0, "it's \\ $new||mine|")
    assert (reply.facts["pane"], reply.facts["variables"]) == (pane, "updated")
    assert "variables" not in run(later, "true").facts


def test_a_later_server_leaves_a_running_server_alone(serve_in, tmux):
    first = serve_in()
    pane = run(first, "echo up; sleep 600", wait_for="up").facts["pane"]
    kill(first)
    reply = run(serve_in(), "echo hi")
    assert (reply.result, reply.facts["previous_pane"]) == ((0, "hi"), pane)
    assert tmux.get(pane, "pane_current_command") == "sleep"


def test_a_dead_pane_is_not_handed_out(serve_in, tmux):
    first = serve_in()
    pane = pane_of(first)
    first.leave()
    tmux("set", "-g", "remain-on-exit", "on")
    tmux.type(pane, "exit")
    until(lambda: tmux.get(pane, "pane_dead") == "1")
    reply = run(serve_in(), "echo hi")
    assert (reply.result, reply.facts["new_pane"]) == ((0, "hi"), "previous_exited")


def test_a_token_never_inherits_another_tokens_pane(tmux):
    with serving(*tmux.flags) as served, served.agent(ALICE) as alice:
        hers = pane_of(alice)
    with serving(*tmux.flags) as served, served.agent(ALICE) as alice, served.agent(BOB) as bob:
        assert pane_of(bob, session_name="agent") != hers
        assert pane_of(alice) == hers


def test_a_pane_with_the_same_id_in_a_new_tmux_is_not_ours(agent, tmux):
    ours = pane_of(agent)
    tmux.stop_and_wait()
    assert tmux.shell(session="work") == ours
    assert "has closed" in agent.error("tmux_send_keys", keys="touch typed")
    assert pane_of(agent) != ours
    assert "touch" not in tmux.screen(ours)


def test_the_persons_agent_session_is_used_when_named_and_otherwise_unharmed(agent, tmux):
    theirs = tmux.shell(session="agent")
    assert pane_of(agent, session_name="agent") == theirs
    ours = pane_of(agent)
    assert ours != theirs == tmux.get("agent:", "pane_id")
    assert pane_of(agent, session_name="agent") == ours
    window = agent("tmux_create_window", session_name="agent").json["pane_id"]
    assert f"{ours}, {window}" in agent("tmux_kill_session", session_name="agent").raw
    assert tmux("list-panes", "-a", "-F", "#{pane_id} #{window_width}") == f"{theirs} 80"
    assert "has closed" in agent.error("tmux_press_keys", session_name="agent", keys=["C-c"])


def test_the_agent_session_never_means_another_clients_pane(agent, full, tmux):
    first = pane_of(agent)
    assert "another client's" in full.error("tmux_send_keys", session_name="agent", keys="x")
    assert "other clients'" in full.error("tmux_kill_session", session_name="agent")
    assert "other clients'" in full.error("tmux_broadcast", session_name="agent", text="x")
    second = pane_of(full)
    assert [each["pane_id"] for each in full("tmux_broadcast", session_name="agent", text="").json] == [second]
    assert full("tmux_rename", session_name="agent", what="pane", name="mine").json["pane_id"] == second
    assert full("tmux_paste", session_name="agent", text="# pasted").facts["pane"] == second
    full("tmux_kill_session", session_name="agent")
    assert tmux("list-panes", "-a", "-F", "#{pane_id}") == first
    assert "Killed session" in agent("tmux_kill_session", session_name="agent").raw
