"""The borrowed names on tmux, seen from tmux itself, and under a policy."""

import json
import shlex
import sys

import pytest

from tests.support.agent import over_stdio
from tests.support.needs import shared_data
from tests.support.person import Person
from tests.support.tmux import PROMPT, until


@pytest.fixture
def terminal():
    return "tmux"


def pane_id(ref):
    return "%" + ref.partition(":")[2]


def test_the_catalogues_limit_for_write_to_terminal(tmux, pane, home):
    policy = shared_data("policies/catalogue/write_to_terminal.yaml")
    with over_stdio(*tmux.flags, "--toolsets", "wezterm", "--policy", str(policy)) as agent:
        replies = [agent.attempt("write_to_terminal", command="echo x >>count") for _ in range(33)]
        assert [reply.is_error for reply in replies] == [False] * 30 + [True] * 3
        assert replies[-1].raw.startswith("[POLICY DENIED] Rate limit of 30 per minute")
    tmux.type(pane, "wc -l count")
    tmux.shows(pane, "30 count")


def test_the_catalogues_limit_for_send_panel(tmux, pane):
    policy = shared_data("policies/catalogue/cmux_send_panel.json")
    with over_stdio(*tmux.flags, "--toolsets", "all", "--policy", str(policy)) as agent:
        for tool in agent.tools():
            assert tool.name == "cmux_send_panel" or "(default deny)" in agent.denial(tool.name)
        # Its window is the calendar minute, which may turn once.
        passed = [not agent.attempt("cmux_send_panel", panel="surface:0", text="x").is_error for _ in range(21)]
        assert passed[:10] == [True] * 10 and not passed[20]
    tmux.shows(pane, f"{PROMPT} {'x' * sum(passed)}")


def test_a_rule_sees_wezterms_pane_as_a_number(client):
    other = int(client.split().partition(":")[2])
    agent = client.connect(
        "write_to_specific_pane: {require: [{conditions: [{path: args.pane_id, op: eq, value: 0}]}]}"
    )
    agent("write_to_specific_pane", command="true", pane_id=0)
    agent.denial("write_to_specific_pane", command="true", pane_id=other)


def test_the_default_is_the_active_pane_of_the_session_used_last(client, tmux):
    agent = client.connect()
    tmux.shell(session="later")
    active = tmux("split-window", "-t", "later", "-P", "-F", "#{pane_id}")
    assert pane_id(agent("cmux_identify").json["focused"]["surface_ref"]) == active
    assert client("identify").json["focused"]["surface_ref"] == client.surface
    hidden = client.connect("sessions: {deny: [later]}")
    assert hidden("cmux_identify").json["focused"]["surface_ref"] == client.surface


def test_the_agents_own_pane_is_never_the_default(tmux, pane, home):
    other = tmux.at_prompt(tmux("split-window", "-d", "-t", pane, "-P", "-F", "#{pane_id}"))
    call = shlex.join([sys.executable, "-m", "tmux_mcp", *tmux.flags, "--toolsets", "all", "call"])
    calls = ["write_to_terminal command=x", "cmux_close_surface", "cmux_close_all", "cmux_broadcast text=:shared"]
    (home / "calls").write_text("".join(f"{call} {each}\n" for each in calls))
    tmux.type(pane, "sh calls >out 2>&1; echo done$?")
    tmux.shows(pane, "done0")
    lines = (home / "out").read_text().splitlines()
    assert ["hosts this agent" in line for line in lines[:2]] == [True, True]
    assert "tmux_" not in "".join(lines[:2]), "the advice names a tool that this caller lacks"
    assert (json.loads(lines[2])["skipped"], json.loads(lines[3])["sent_to"]) == (1, 1)
    tmux.shows(other, ":shared")


def test_a_denied_session_is_absent_and_a_read_only_one_unchanged(client, tmux, home):
    secret, logs = (f"surface:{tmux.shell(session=name)[1:]}" for name in ("prod", "logs"))
    tmux("rename-window", "-t", "prod", "prod-window")
    client("notify", title="prod is down", surface=secret)
    agent = client.connect("sessions: {deny: [prod], read_only: [logs]}")
    shown = [
        agent(tool, **arguments).raw
        for tool, arguments in {
            "list_panes": {},
            "cmux_status": {},
            "cmux_tree": {"all": True},
            "cmux_list_windows": {},
            "cmux_find": {"query": "me@box", "content": True},
            "cmux_list_notifications": {},
            "cmux_session_save": {},
            "cmux_session_reconcile": {},
        }.items()
    ]
    shown += [
        agent.error("cmux_send", text="x", surface="surface:99"),
        (home / ".cmux-agent-mcp/session.json").read_text(),
    ]
    assert [text for text in shown if "prod" in text or secret in text] == []
    agent.denial("cmux_read_screen", surface=secret)
    agent.denial("cmux_tree", workspace="workspace:1")
    assert agent("cmux_read_screen", surface=logs).raw == PROMPT
    for barred, number in ((secret, 1), (logs, 2)):
        agent.denial("write_to_specific_pane", command="x", pane_id=number)
        agent.denial("cmux_send_submit_some", surface_refs=[client.surface, barred], text="x")
        agent.denial("cmux_swap_pane", pane=client.surface, target_pane=barred)
        agent.denial("cmux_move_surface", surface=client.surface, window=f"window:{number}")
        agent.denial("cmux_move_workspace_to_window", workspace=f"workspace:{number}", window=client.window)
        agent.denial("cmux_close_workspace", workspace=[client.workspace, f"workspace:{number}"])
        agent.denial("cmux_close_window", window=f"window:{number}")
    agent.denial("cmux_new_workspace")  # the session used last is the read-only one
    assert [tmux.screen(each) for each in tmux("list-panes", "-a", "-F", "#{pane_id}").split()] == [PROMPT] * 3


def test_the_person_sees_status_notifications_and_focus(client, tmux, pane, person):
    client("focus_window", window=client.window)
    assert tmux("list-clients", "-F", "#{session_id}") == "$" + client.window.partition(":")[2]
    client("set_status", key="build", value="#{pid} passing")
    client("set_progress", progress=0.5, label="half")
    person.reads("build: #{pid} passing | half [=====     ] 50%")
    client("notify", title="Done", body="100% #(touch ran)")
    person.reads("Done: 100% #(touch ran)")
    client("clear_status", key="build")
    client("clear_progress")
    assert tmux("show-options", "-w", "-t", pane_id(client.surface)) == ""


def test_an_empty_tmux(governed, tmux):
    agent = governed("version: 1", toolsets="wezterm,cmux")
    assert (agent("cmux_status").json["running"], agent("cmux_list_workspaces").json) == (False, {"workspaces": []})
    assert "no panes" in agent.error("write_to_terminal", command="x")
    assert "nothing to save" in agent.error("cmux_session_save")
    assert agent("cmux_start").json == {"started": True}
    agent("cmux_close_window", window="window:0")
    until(lambda: not tmux.sessions())
    assert len(agent("cmux_launch_grid", rows=1, cols=2).json["surfaces"]) == 2


def test_the_largest_grid_is_even(client, tmux):
    panes = [pane_id(each) for each in client("launch_grid", rows=10, cols=3).json["surfaces"]]
    places = [
        tuple(int(tmux.get(each, f"pane_{name}")) for name in ("top", "left", "height", "width")) for each in panes
    ]
    assert places == sorted(places) and len({place[0] for place in places}) == 10
    assert all(abs(height - 24) <= 2 and abs(width - 80) <= 2 for _, _, height, width in places)


def test_a_dead_pane_makes_a_broadcast_an_error(client, tmux):
    dead = client.split()
    tmux("set", "-g", "remain-on-exit", "on")
    client("send_submit", surface=dead, text="exit")
    until(lambda: tmux.get(pane_id(dead), "pane_dead") == "1")
    reply = json.loads(client.error("broadcast", text="true"))
    assert (reply["sent_to"], reply["total"], reply["failures"][0]["surface"]) == (1, 2, dead)


def test_a_deep_read_answers_no_question(client, home):
    for surface, command in ((client.surface, "read -p 'Delete all? [y/n] '"), (client.split(), "read -sp Password:")):
        client("send_submit", surface=surface, text=f"clear; {command}")
        until(lambda surface=surface: client.screen(surface).startswith(("Delete", "Password")))
    half_typed = client.split("down")
    client("send", surface=half_typed, text="echo ")
    client.shows(half_typed, "echo")
    assert [row["queried"] for row in client("read_all_deep", query="y").json["panes"]] == [False] * 3


@pytest.mark.parametrize("which", ["wezterm", "cmux"])
def test_an_absent_terminal_is_never_replaced_by_tmux(tmux, pane, home, which):
    env = {"CMUX_SOCKET_PATH": str(home / "none"), "WEZTERM_UNIX_SOCKET": str(home / "none")}
    flags = ["--terminal", which, "--wezterm", str(home / "none")]
    with over_stdio(*tmux.flags, *flags, "--toolsets", "core,wezterm,cmux", env=env) as agent:
        setting = {"wezterm": "--wezterm", "cmux": "CMUX_SOCKET_PATH"}[which]
        assert setting in agent.error("write_to_terminal", command="x")
        assert setting in agent.error("cmux_send_panel", panel="surface:0", text="x")
        assert agent("tmux_capture_pane", pane_id=pane).raw == PROMPT


def test_an_attached_session_stays_the_default_and_a_shared_window_is_seen_from_it(governed, tmux, pane):
    second = tmux("new-window", "-d", "-t", "work:", "-P", "-F", "#{window_id}")
    tmux("new-session", "-d", "-s", "zgroup", "-t", "work")
    person, agent = Person(tmux), governed("version: 1", toolsets="cmux")
    try:
        agent("cmux_new_window")
        assert agent("cmux_current_window").json["window_ref"] == "window:1"
        agent("cmux_select_workspace", workspace=second)
        assert (tmux.get("zgroup:", "window_id"), tmux.get("work:", "window_id")) == (second, "@0")
        agent("cmux_move_workspace_to_window", workspace=second, window="window:0")
        assert len(tmux("list-windows", "-t", "work").splitlines()) == 2
    finally:
        person.leave()


def test_layout_calls_do_what_they_say_or_refuse(client, tmux):
    assert "window of its own" in client.error("break_pane")
    second, third = client.split(), client.split("down")
    client("move_surface", surface=third, pane=second)
    assert client.surfaces() == [client.surface, second, third]
    tmux("resize-pane", "-Z", "-t", pane_id(client.surface))
    assert [tmux.get(pane_id(each), "pane_width") for each in (client.split(), client.surface)] == ["19", "20"]
    assert "not installed" in client.error("respawn_pane", command="no-such-program")
    assert "No saved session" in client.error("session_recover", manifest_path="~nobody-here/x")


def test_a_denied_sessions_notifications_are_neither_shown_nor_cleared(client, tmux):
    tmux.shell(session="prod")
    closing = tmux("new-window", "-t", "prod:", "-P", "-F", "#{pane_id}")
    client("notify", title="secret", surface=closing)
    tmux("kill-pane", "-t", closing)
    agent = client.connect("sessions: {deny: [prod]}")
    assert agent("cmux_list_notifications").json == {"notifications": []}
    agent.denial("cmux_clear_notifications")
