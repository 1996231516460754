import os
import time
from datetime import datetime

from tests.support.agent import in_process
from tests.support.tmux import BINARY
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings


def having(agent, field):
    return {each["pane_id"] for each in agent("tmux_list_panes").json if each[field]}


def test_visible_follows_the_person(agent, tmux, pane, person):
    beside = tmux("split-window", "-d", "-t", pane, "-P", "-F", "#{pane_id}", "cat")
    behind = tmux("new-window", "-d", "-t", "work:", "-P", "-F", "#{pane_id}", "cat")
    tmux.start("cat", session="detached")
    assert having(agent, "visible") == {pane, beside}
    tmux("resize-pane", "-Z", "-t", beside)
    assert having(agent, "visible") == {beside}
    tmux("select-window", "-t", behind)
    assert having(agent, "visible") == {behind}


def test_panes_of_one_window_have_their_own_last_activity(agent, tmux, pane):
    quiet = tmux("split-window", "-d", "-t", pane, "-P", "-F", "#{pane_id}", "exec sleep 600")
    tmux.runs(quiet, "sleep")
    began = int(time.time())
    os.utime(tmux.get(quiet, "pane_tty"), (began - 3600, began - 3600))
    agent.run(pane, "echo hello")
    times = {each["pane_id"]: datetime.fromisoformat(each["last_activity"]) for each in agent("tmux_list_panes").json}
    assert times[quiet].timestamp() == began - 3600
    assert began <= times[pane].timestamp() <= time.time()


def test_the_pane_that_hosts_the_agent_is_marked(tmux, pane, monkeypatch):
    tmux.start("cat")
    monkeypatch.setenv("TMUX", f"{tmux.socket},1,0")
    monkeypatch.setenv("TMUX_PANE", pane)
    with in_process(build_gate(Settings(socket=tmux.socket, tmux=BINARY))) as agent:
        assert having(agent, "hosts_agent") == {pane}
