import json
import sys
from pathlib import Path

import pytest

from tests.support.needs import needs_proc
from tests.support.tmux import PROMPT, until

pytestmark = pytest.mark.also_over_ssh


BURST_TUI = Path(__file__).parents[1] / "support/burst_tui.py"


def geometry(tmux, session):
    fields = "#I #{window_active} #P #{pane_active} #{pane_left},#{pane_top} "
    fields += "#{pane_width}x#{pane_height} #{pane_current_path}"
    return tmux("list-panes", "-s", "-t", session, "-F", fields)


def test_twelve_programs_from_launch_to_restore(full, tmux, home):
    for number in range(12):
        (home / f"d{number}").mkdir()
    specs = [
        {"command": f"{sys.executable} -q", "prompt": f"print('task', {n} * 100, 'ok'.upper())", "title": f"t{n}"}
        | {"start_directory": f"d{n}"}
        for n in range(12)
    ]
    launched = full("tmux_launch", session_name="fleet", panes=json.dumps(specs)).json
    ids = [each["pane_id"] for each in launched]
    assert [each["prompt"] for each in launched] == ["sent"] * 12
    assert ids == tmux("list-panes", "-t", "fleet", "-F", "#{pane_id}").split()
    assert full("tmux_wait", pane_ids=ids, pattern="OK").status == "matched"
    for n, read in enumerate(full("tmux_read_panes", session_name="fleet").json):
        assert (read["title"], read["status"]) == (f"t{n}", "needs_input")
        assert read["text"].startswith(f"{PROMPT} {sys.executable} -q\n") and f"\ntask {n * 100} OK\n" in read["text"]

    side = full("tmux_create_window", session_name="fleet", window_name="side", start_directory="/usr").json["pane_id"]
    full("tmux_split_window", pane_id=side, vertical=False)
    full("tmux_resize", pane_id=side, height=7)
    full("tmux_move_window", window_id=tmux.get(side, "window_id"), index=4)
    full("tmux_move_pane", pane_id=ids[0], how="swap", to_pane_id=ids[5])
    full("tmux_select_pane", pane_id=side)
    before = geometry(tmux, "fleet")
    full("tmux_save_workspace", session_name="fleet", name="my fleet")
    assert "already exists" in full.error("tmux_restore_workspace", name="my fleet")
    tmux.stop_and_wait()

    restored = full("tmux_restore_workspace", name="my fleet").json
    until(lambda: geometry(tmux, "fleet") == before)
    assert (restored["started"], tmux.get("fleet:4", "window_name")) == ([], "side")
    again = full("tmux_restore_workspace", name="my fleet", session_name="again", run_commands=True).json
    assert full("tmux_wait", pane_ids=again["panes"][:12], pattern=">>>").status == "matched"
    assert [each["title"] for each in full("tmux_read_panes", session_name="again").json[:2]] == ["t5", "t1"]


def test_fifty_panes(full, tmux):
    launched = full("tmux_launch", session_name="many", panes=[{"command": f"echo n{n}"} for n in range(50)]).json
    assert full("tmux_wait", pane_ids=[each["pane_id"] for each in launched]).facts["panes"] == "50"
    assert [each["text"].split("\n")[1] for each in full("tmux_read_panes", session_name="many").json] == [
        f"n{n}" for n in range(50)
    ]


def fake_agent(home, body):
    (home / "bin").mkdir()
    (home / "bin/claude").write_text(f'#!/bin/sh\necho "$#" >arguments\n{body}\n')
    (home / "bin/claude").chmod(0o755)
    with (home / ".bashrc").open("a") as start_up:
        start_up.write(f"PATH={home}/bin:/usr/bin:/bin\n")


@needs_proc
def test_an_agent_gets_its_prompt_once_it_is_ready_and_no_flags(full, tmux, home):
    fake_agent(home, f"echo loading; sleep 1.5; exec {sys.executable} {BURST_TUI}")
    panes = [{"agent": "claude", "prompt": "fix $HOME; now"}, {"agent": "mine", "prompt": "hello"}]
    claude, mine = (each["pane_id"] for each in full("tmux_launch", session_name="a", panes=panes).json)
    tmux.shows(claude, "submitted b'fix $HOME; now'")
    tmux.shows(mine, "     1")
    assert (home / "arguments").read_text() == "0\n"


@pytest.mark.parametrize(
    ("body", "obstacle"),
    [("printf 'Do you trust this folder?\\n> 1. Yes '; read x", "person's to answer"), ("exit 3", "ended")],
)
def test_a_prompt_answers_no_permission_question_and_reaches_no_shell(full, tmux, home, body, obstacle):
    fake_agent(home, body)
    (result,) = full("tmux_launch", session_name="a", panes=[{"agent": "claude", "prompt": "touch ran"}]).json
    assert obstacle in result["prompt"]
    assert "touch" not in tmux.screen(result["pane_id"])


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"agent": "goose"}, "goose is not installed"),
        ({"command": "A=1 no-such-program x"}, "no-such-program is not installed"),
        ({"agent": "nobody"}, "Unknown agent"),
        ({"command": "true", "start_directory": "missing"}, "does not exist"),
        ({}, "give command or agent"),
    ],
)
def test_a_launch_starts_all_or_nothing(full, tmux, pane, home, second, cause):
    assert cause in full.error("tmux_launch", session_name="a", panes=[{"command": "touch ran"}, second])
    assert (tmux.sessions(), (home / "ran").exists()) == (["work"], False)


@needs_proc
def test_launch_broadcast_and_restore_are_judged_whole(full, governed, tmux, pane, home):
    agent, other = governed("commands: {rules: [{match: touch, action: deny}]}", toolsets="fleet"), tmux.shell()
    for bad in ({"command": "touch x"}, {"command": "bash", "prompt": "touch x"}):
        agent.denial("tmux_launch", session_name="a", panes=[{"command": "echo >first"}, bad])
    agent("tmux_broadcast", pane_ids=[pane, other], texts=["", "tou"])
    agent.denial("tmux_broadcast", pane_ids=[pane, other], texts=["echo >first", "ch x"], enter=True)
    full("tmux_launch", session_name="b", panes=[{"command": "touch y"}])
    full("tmux_save_workspace", session_name="b", name="b")
    agent.denial("tmux_restore_workspace", name="b", session_name="a", run_commands=True)
    assert "a" not in tmux.sessions() and not (home / "first").exists()
    assert tmux.at_prompt(other)
    assert (
        agent("tmux_launch", session_name="a", panes=[{"command": "cat", "prompt": "it's fine"}]).json[0]["prompt"]
        == "sent"
    )


def test_one_dead_pane_does_not_fail_the_rest(full, tmux, pane):
    tmux("set", "-g", "remain-on-exit", "on")
    dead, tui = tmux.start("true"), tmux.start(f"exec {sys.executable} {BURST_TUI}")
    until(lambda: tmux.get(dead, "pane_dead") == "1")
    tmux.shows(tui, "chat>")
    ids = [pane, dead, "%99", tui]
    sent = full("tmux_broadcast", pane_ids=ids, text="echo a$?", enter=True).json
    assert [each["status"] for each in sent] == ["sent", "error", "error", "sent"]
    assert full("tmux_wait", pane_id=pane, pattern="a0").status == "matched"
    tmux.shows(tui, "submitted b'echo a$?'")
    tmux.at_prompt(pane)
    read = full("tmux_read_panes", pane_ids=ids, lines=2).json
    assert [each.get("status") for each in read] == ["idle", "pane_exited", None, "needs_input"]
    assert read[0]["text"] == f"a0\n{PROMPT}"
    assert "3 texts for 4 panes" in full.error("tmux_broadcast", pane_ids=ids, texts=["a", "b", "c"])
    assert tmux("list-buffers") == ""


def test_waiting_for_any_or_all(full, tmux, pane):
    slow = tmux.shell()
    full("tmux_broadcast", pane_ids=[slow, pane], texts=["sleep 99 # done", "echo done"], enter=True)
    first = full("tmux_wait", pane_ids=[slow, pane], mode="any", pattern="done")
    assert (first.status, first.facts["pane"]) == ("matched", pane)
    both = full("tmux_wait", pane_ids=[slow, pane, "%99"], pattern="done", timeout=0.5)
    assert (both.status, both.facts["still_running"], "pane=%99 error" in both.text) == ("running", slow, True)


def test_a_long_read_says_what_it_left_out(full, pane):
    full.run(pane, "seq -f %020g 1500")
    (read,) = full("tmux_read_panes", pane_ids=[pane], lines=1000).json
    assert read["omitted_lines"] + read["text"].count("\n") + 1 == 1000


def test_nobody_attached_is_said(full, pane):
    assert full("tmux_notify", message="hello").raw.startswith("Not shown")


def test_the_person_sees_messages_and_status(full, tmux, pane, person):
    options = tmux("show", "-w", "-t", pane)
    full("tmux_notify", message="100%d#{pid}#[fg=red]#(true)")
    person.reads("100%d#{pid}#[fg=red]#(true)")
    person.presses("\x01")
    full("tmux_set_status", pane_id=pane, status="building#{pid}", progress=0.4)
    assert "40%" in person.reads("40%").partition("building#{pid}")[2]
    full("tmux_set_status", pane_id=pane)
    assert tmux("show", "-w", "-t", pane) == options


@pytest.mark.parametrize("name", ["../x", "/tmp/x", ".hidden", "a/b", ".."])
def test_a_workspace_name_stays_in_its_folder(full, pane, name):
    assert "no workspace name" in full.error("tmux_save_workspace", session_name="work", name=name)
    assert "no workspace name" in full.error("tmux_restore_workspace", name=name)


@pytest.mark.parametrize("damage", [lambda text: text[:40], lambda text: text.replace('"version": 1', '"version": 2')])
def test_a_damaged_workspace_is_reported_and_kept(full, pane, home, damage):
    full("tmux_save_workspace", session_name="work", name="w")
    path = home / "state/workspaces/w.json"
    path.write_text(damaged := damage(path.read_text()))
    assert "damaged" in full.error("tmux_restore_workspace", name="w")
    assert "damaged" in full.error("tmux_save_workspace", session_name="work", name="w")
    assert (path.read_text(), list(path.parent.iterdir())) == (damaged, [path])
    assert "Saved workspaces: w" in full.error("tmux_restore_workspace", name="other")


def test_names_zoom_and_passing_titles_come_back_as_they_were(full, tmux, home):
    made = full("tmux_create_session", session_name="a\\b $x").json
    other = full("tmux_split_window", pane_id=made["pane_id"]).json["pane_id"]
    full("tmux_resize", pane_id=other, zoom=True)
    tmux("select-pane", "-t", other, "-T", "vim notes")
    full("tmux_save_workspace", session_name=made["session"], name="w")
    tmux.stop_and_wait()
    restored = full("tmux_restore_workspace", name="w").json
    assert restored["session"] == made["session"]
    facts = ("window_zoomed_flag", "automatic-rename", "pane_active", "@tmux-mcp-title")
    assert [tmux.get(restored["panes"][1], fact) for fact in facts] == ["1", "1", "1", ""]


def test_a_deleted_folder_is_reported_when_saving(full, pane, home):
    full.run(pane, "mkdir gone; cd gone; rmdir ../gone")
    assert full("tmux_save_workspace", session_name="work", name="w").json["missing_folders"] == [f"{home}/gone"]


def test_an_agents_prompt_is_prose_but_its_shell_escape_is_not(governed, tmux, home):
    fake_agent(home, f"exec {sys.executable} {BURST_TUI}")
    agent = governed("careful", toolsets="all")
    (result,) = agent(
        "tmux_launch", session_name="a", panes=[{"agent": "claude", "prompt": "kill the flaky test"}]
    ).json
    tmux.shows(result["pane_id"], "submitted")
    agent.denial("tmux_launch", session_name="b", panes=[{"agent": "claude", "prompt": "!rm -rf data"}])


def test_a_wait_on_many_leads_with_the_pane_that_needs_attention(full, tmux, pane):
    other = tmux.shell()
    full("tmux_broadcast", pane_ids=[pane, other], texts=["true", "read -s -p Password:"], enter=True)
    assert full("tmux_wait", pane_ids=[pane, other]).status == "needs_secret"
