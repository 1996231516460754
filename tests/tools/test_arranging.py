from datetime import datetime

import pytest

from tests.support.agent import in_process
from tests.support.tmux import until

pytestmark = pytest.mark.also_over_ssh


HOSTILE = [
    "#(touch pwned)",
    "#{pane_id}",
    "a;",
    "-x",
    'it\'s "q"',
    "日本 語",
    "~",
    "#[fg=red]",
    "$1",
    "*",
    "=a",
    "%0",
]


def test_with_no_server_lists_are_empty(agent, tmux):
    assert agent("tmux_list_sessions").json == agent("tmux_list_panes").json == []
    assert agent("tmux_search", pattern="x").json == []
    assert "tmux_create_session" in agent.error("tmux_capture_pane", pane_id="%0")
    assert tmux.sessions() == []


def test_listings(agent, tmux, pane, home):
    (session,) = agent("tmux_list_sessions").json
    assert datetime.fromisoformat(session.pop("created")).timestamp() == int(tmux.get(pane, "session_created"))
    assert session == {"name": "work", "windows": 1, "attached": False}
    tmux("rename-window", "-t", pane, "editor")
    (listed,) = agent("tmux_list_panes", session_name="work").json
    assert (
        abs(datetime.fromisoformat(listed.pop("last_activity")).timestamp() - int(tmux.get(pane, "window_activity")))
        <= 8
    )
    assert listed == (
        {"pane_id": pane, "session": "work", "window": 0, "window_name": "editor", "index": 0, "size": "80x24"}
        | {"active": True, "visible": False, "command": "bash", "cwd": str(home), "hosts_agent": False}
    )


@pytest.mark.parametrize("name", HOSTILE)
def test_names_and_paths_stay_text(agent, tmux, pane, home, name):
    folder = home / name
    folder.mkdir()
    made = agent("tmux_create_session", session_name=name, start_directory=str(folder)).json
    assert made["session"] == name
    assert agent("tmux_run_command", session_name=name, command="pwd").result == (0, str(folder))
    window = agent("tmux_create_window", session_name=name, window_name=name).json
    assert tmux.get(window["pane_id"], "window_name") == name
    split = agent("tmux_split_window", session_name=name).json
    assert agent.run(split["pane_id"], "pwd").result == (0, str(folder))
    agent("tmux_kill_session", session_name=name)
    assert tmux.sessions() == ["work"]
    assert not list(home.rglob("pwned"))


def test_the_real_session_name_is_reported(agent, tmux):
    assert [agent("tmux_create_session", session_name="a.b:c").json["session"]] == tmux.sessions()
    assert "already exists" in agent.error("tmux_create_session", session_name="a_b_c")
    assert "already exists" in agent.error("tmux_create_session", session_name="a.b.c")


@pytest.mark.parametrize("name", ["dev", "dev*", "$0", "dev2:", "%0"])
def test_a_session_is_never_guessed(agent, tmux, name):
    tmux.start(session="dev2")
    assert "not found" in agent.error("tmux_kill_session", session_name=name)
    assert "not found" in agent.error("tmux_send_keys", session_name=name, keys="x")
    assert tmux.sessions() == ["dev2"]


def test_focus_and_indexes_from_one(agent, tmux, home):
    with (home / ".tmux.conf").open("a") as config:
        config.write("set -g base-index 1\nset -g pane-base-index 1\n")
    first = agent("tmux_create_session", session_name="work").json["pane_id"]
    window = agent("tmux_create_window", session_name="work").json
    assert (window["window"], tmux.get("work:", "pane_id")) == (2, first)
    beside = agent("tmux_split_window", session_name="work").json["pane_id"]
    assert (tmux.get("work:", "pane_id"), tmux.get(beside, "pane_height")) == (beside, "24")
    below = agent("tmux_split_window", pane_id=window["pane_id"], vertical=False).json["pane_id"]
    assert (tmux.get("work:", "pane_id"), tmux.get(below, "pane_width")) == (beside, "80")

    agent.run(first, "echo first")
    assert "first" in agent("tmux_capture_pane", session_name="work", pane_index="1").raw
    assert "1 (%0)" in agent.error("tmux_capture_pane", session_name="work", pane_index=0)
    agent("tmux_select_pane", session_name="work", pane_index=1)
    assert tmux.get("work:", "pane_id") == first
    agent("tmux_select_pane", pane_id=below)
    assert tmux.get("work:", "pane_id") == below
    agent("tmux_kill_pane", pane_id=below)
    assert below not in agent("tmux_list_panes").raw


def test_a_missing_folder_creates_nothing(agent, tmux, pane):
    for tool, name in [
        ("tmux_create_session", "new"),
        ("tmux_create_window", "work"),
        ("tmux_split_window", "work"),
    ]:
        assert "does not exist" in agent.error(tool, session_name=name, start_directory="~/missing")
    assert len(agent("tmux_list_panes").json) == 1


def test_buffers_options_and_pipes_are_left_alone(gate, tmux, pane):
    def everything():
        listings = (
            "list-buffers",
            "show -g",
            "show -gw",
            "show -s",
            "show -p",
            "show-hooks -g",
            "list-clients",
        )
        return [tmux(*listing.split()) for listing in listings] + [tmux.get(pane, "pane_pipe")]

    tmux("set-buffer", "mine")
    before = everything()
    with in_process(gate) as agent:
        agent.run(pane, "true")
        agent.submit(pane, "true")
    until(lambda: everything() == before)
    assert tmux.get(pane, "window_bell_flag") == "0"
