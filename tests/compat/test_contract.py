"""What the borrowed names do, on all three terminals."""

import json

from tests.support.tmux import until

AWKWARD = "-x $(touch ran) `touch ran` #{pid} #(touch ran); 'é\\n\" 漢"


def number(ref):
    return int(ref.partition(":")[2])


def written(path):
    return until(lambda: path.exists() and path.read_text().endswith("\n") and path.read_text())


def test_wezterms_tools(client, home):
    agent, other = client.agent, client.split()
    reply = agent("write_to_terminal", command="echo one$((1+1))").raw
    assert reply.startswith("Command sent to WezTerm: echo one$((1+1))\n\nCurrent panes:\nWINID TABID PANEID WORKSPACE")
    until(lambda: "\none2\n" in agent("read_terminal_output").raw)
    assert reply.partition("Current panes:\n")[2].split()[:7] == agent("list_panes").raw.split()[:7]
    assert {number(client.surface), number(other)} <= {
        int(row.split()[2]) for row in agent("list_panes").raw.split("\n")[1:]
    }

    sent = agent("write_to_specific_pane", command="echo up; cat; echo stopped", pane_id=number(other)).raw
    assert sent == f"Command sent to pane {number(other)}: echo up; cat; echo stopped"
    assert agent("switch_pane", pane_id=number(other)).raw == f"Switched to pane {number(other)}"
    until(lambda: "\nup" in agent("read_terminal_output", lines=-1).raw)
    assert agent("send_control_character", character="D").raw == "Sent control character: Ctrl+D"
    client.shows(other, "\nstopped")
    assert "one of" in agent.error("send_control_character", character="cd")
    assert "one2" not in client.screen(other)


def test_reading_scrollback(client):
    client("send_submit", text="seq 1000 1200; echo the$((1))end")
    client.shows(client.surface, "the1end")
    assert "\n1000\n" not in client("capture_pane").raw
    assert "\n1000\n1001\n" in client("read_screen", scrollback=True).raw
    until(lambda: client("read_screen", lines=3).raw.split("\n")[:2] == ["1200", "the1end"])
    screen, more = (client.agent("read_terminal_output", lines=lines).raw.split("\n") for lines in (-1, 0))
    assert more[50:] == screen


def test_text_stays_text(client, home):
    client("send_submit", text=f"echo up; cat >{home}/got")
    client.shows(client.surface, "\nup")
    assert client("send", text=AWKWARD).raw == f"OK {client.surface} {client.workspace}"
    client("send_panel", panel=client.pane_of(client.surface), text="\r\nenter!")
    for key in ("Backspace", "ENTER", "ctrl+d"):
        client("send_key", key=key)
    until(lambda: written(home / "got") == f"{AWKWARD}\nenter\n")
    client("rename_workspace", title=AWKWARD.replace("\\", "").replace("$", ""))
    assert client("current_workspace").json["workspace"]["title"] == AWKWARD.replace("\\", "").replace("$", "")
    assert "none was pressed" in client.error("send_key", key="cmd+k")
    assert not (home / "ran").exists()


def test_a_stale_ref_reaches_nothing(client):
    gone = client.split()
    gone_pane = client.pane_of(gone)
    client("close_surface", surface=gone)
    before = client.screen(client.surface)
    calls = [
        ("send_submit", {"text": "x", "surface": gone}),
        ("send_submit", {"text": "x", "workspace": "workspace:999"}),
        ("send_panel", {"text": "x", "panel": gone_pane}),
        ("send_submit_some", {"text": "x", "surface_refs": [client.surface, gone]}),
        ("orchestrate", {"assignments": [{"surface": each, "text": "x"} for each in (client.surface, gone)]}),
        ("close_surface", {"surface": gone}),
        ("close_workspace", {"workspace": [client.workspace, "workspace:999"]}),
        ("close_all", {"except": ["workspace:999"]}),
        ("close_window", {"window": "window:999"}),
        ("new_split", {"direction": "down", "surface": gone}),
    ]
    for tool, arguments in calls:
        assert "not found" in client.error(tool, **arguments)
    for name in ("", "0", client.workspace, "surface:x"):
        client.error("close_surface", surface=name)
    assert "not found" in client.agent.error("write_to_specific_pane", command="x", pane_id=number(gone))
    assert (client.surfaces(), client.screen(client.surface)) == ([client.surface], before)


def test_the_chosen_pane_is_not_replaced_when_it_dies(client):
    other = client.split()
    client("focus_pane", pane=client.pane_of(other))
    assert client("identify").json["focused"]["surface_ref"] == other
    client("send_submit", text="exit")
    until(lambda: client.surfaces() == [client.surface])
    assert "chose last has closed" in client.error("send", text="x")
    assert "switch_pane" in client.agent.error("write_to_terminal", command="x")
    client("focus_pane", pane=client.pane_of(client.split()))
    client("close_surface")
    assert client("send", text="x").raw.split()[1] == client.surface


def test_typing_into_many(client, home):
    both = [client.surface, client.split()]
    assert client("send_each", texts=["N=a", "N=b"]).json == {"sent_to": 2, "total": 2}
    assert client("broadcast", text="echo all$N").json == {"sent_to": 2, "total": 2, "text": "echo all$N"}
    assert client("send_submit_some", surface_refs=json.dumps(both[1:]), text="echo some$N").json["sent_to"] == 1
    steps = [{"surface": both[0], "text": "M=1"}, {"surface": both[0], "text": "echo own$M"}]
    reply = client("orchestrate", assignments=steps, delay_ms=0).json
    assert (reply["total"], reply["sent"], reply["failed"]) == (2, 2, 0)
    client.shows(both[0], "own1")
    client.shows(both[1], "someb")
    read = client("read_all").json
    assert (read["total"], [row["surface"] for row in read["panes"]]) == (2, both)
    assert ["\nalla\n" in read["panes"][0]["output"], "\nallb\n" in read["panes"][1]["output"]] == [True, True]
    for surface in both:
        client("send", surface=surface, text="echo key$N")
    assert client("send_key_all", key="enter").json == {"sent_to": 2, "total": 2, "key": "enter"}
    until(lambda: "\nkeya" in client.screen(both[0]) and "\nkeyb" in client.screen(both[1]))
    assert "3 texts for 2" in client.error("send_each", texts=["a", "b", "c"])
    assert list(client("workspace_snapshot").json) == ["tree", "sidebar", "total_panes", "panes"]


def test_listings_agree(client):
    other = client.split("down")
    (window,) = client("tree").json["windows"]
    (workspace,) = window["workspaces"]
    assert (window["ref"], workspace["ref"]) == (client.window, client.workspace)
    assert [[row["ref"] for row in pane["surfaces"]] for pane in workspace["panes"]] == [[client.surface], [other]]
    panes = client("list_panes").json["panes"]
    assert [(row["surface_refs"], row["focused"]) for row in panes] == [([client.surface], True), ([other], False)]
    assert client("list_panels").json["surfaces"][1]["pane_ref"] == panes[1]["ref"]
    assert client("current_window").json["window_ref"] == client.window
    assert [row["ref"] for row in client("list_windows").json["windows"] if row["key"]] == [client.window]
    assert client("identify", surface=client.rows()[1]["id"]).json["caller"]["surface_ref"] == other
    status = client("status").json
    assert (status["installed"], status["running"], status["tree"]["active"]["surface_ref"]) == (
        True,
        True,
        client.surface,
    )
    assert not client.needs("start") or client("start").json == {"already_running": True}

    client("send_submit", surface=other, text="echo Needle$((6*7))")
    client.shows(other, "Needle42")
    assert client("find", query="needle42").json["matches"] == []
    assert client("find", query="needle42", content=True, select=True).json["selected"] == other
    assert client("identify").json["focused"]["surface_ref"] == other


def test_workspaces(client, home):
    (home / "a b").mkdir()
    made = [client("new_workspace", cwd=str(home / "a b"), command=f"pwd >{home}/where").json["workspace_ref"]]
    made += [client("new_workspace").json["workspace_ref"] for _ in range(3)]
    assert written(home / "where") == f"{home}/a b\n"
    assert client("current_workspace").json["workspace_ref"] == client.workspace
    assert sorted(client.workspaces()) == sorted([client.workspace, *made])
    assert "not a folder" in client.error("new_workspace", cwd=str(home / "none"))
    client("select_workspace", workspace=made[0])
    assert [row["ref"] for row in client("list_workspaces").json["workspaces"] if row["selected"]] == made[:1]
    if client.needs("reorder_workspace"):
        order = client.workspaces()
        client("reorder_workspace", workspace=order[3], index=0)
        client("reorder_workspace", workspace=order[0], after=order[2])
        client("reorder_workspace", workspace=order[4], before=order[0])
        assert client.workspaces() == [order[at] for at in (3, 1, 2, 4, 0)]
        assert [row["ref"] for row in client("list_workspaces").json["workspaces"] if row["selected"]] == made[:1]
    assert client("close_workspace", workspace=made[0]).raw == f"OK {made[0]}"
    assert client("close_workspace", workspace=made[1:2]).json["closed"] == 1
    closed = client("close_all", **{"except": [client.workspace]}).json
    assert (closed["closed"], closed["total"], closed["skipped"], client.workspaces()) == (2, 3, 1, [client.workspace])


def test_windows(client):
    second, moved = client("new_window").json["window_ref"], client("new_workspace").json["workspace_ref"]
    if client.needs("move_workspace_to_window"):
        assert client("move_workspace_to_window", workspace=moved, window=second).raw == f"OK {moved} {second}"
        assert client.workspaces() == [client.workspace]
    client("close_window", window=second)
    assert second not in [row["ref"] for row in client("list_windows").json["windows"]]
    client("rename_window", title="renamed")
    assert '"renamed"' in client("tree").raw


def test_arranging_panes(client, terminal):
    first, second = client.surface, client.split()
    width = client("list_panes").json["panes"][0]["columns"]
    client("resize_pane", pane=client.pane_of(first), direction="R", amount=3)
    assert client("list_panes").json["panes"][0]["columns"] == width + 3
    if client.needs("swap_pane"):
        client("swap_pane", pane=client.pane_of(first), target_pane=client.pane_of(second))
        assert client.surfaces() == [second, first]
    away = client("break_pane", surface=second).raw.split()[2]
    assert (client.surfaces(), client.surfaces(away)) == ([first], [second])
    assert (
        client("join_pane", surface=second, target_pane=client.pane_of(first)).raw == f"OK {second} {client.workspace}"
    )
    third = client("new_surface").json["surface"]
    assert sorted(client.surfaces()) == sorted([first, second, third])
    if client.needs("reorder_surface"):
        client("reorder_surface", surface=third, index=0)
        client("reorder_surface", surface=first, after=second)
        assert client.surfaces() == [third, second, first]
        other = client("new_workspace").json
        client("move_surface", surface=third, before=other["surface"], focus=True)
        assert client.surfaces(other["workspace_ref"]) == [third, other["surface"]]
        assert client("identify").json["focused"]["surface_ref"] == third
        client("drag_surface_to_split", surface=second, direction="down")
        assert (client.surfaces(), len(client("list_panes", workspace=client.workspace).json["panes"])) == (
            [first, second],
            2,
        )
    count = len(client("list_panes", workspace=client.workspace).json["panes"])
    assert client("new_pane", direction="up", workspace=client.workspace).json["pane_count"] == count + 1
    if terminal != "wezterm":
        client("rename_tab", tab=first, title="#[fg=red] one")
        assert "#[fg=red] one" in [row["title"] for row in client.rows()]


def test_respawning(client, home):
    if client.needs("respawn_pane"):
        client("send_submit", text="OLD=yes; echo up; cat")
        client.shows(client.surface, "\nup")
        client("respawn_pane", command=f"echo old=$OLD >{home}/state.txt")
        assert written(home / "state.txt") == "old=\n"
        assert client("send", text="x").raw.split()[1] == client.surface


def test_the_sidebar_and_notifications(client, home):
    if not client.needs("set_status"):
        assert "cannot show status" in client.error("launch_agents", cli="claude", count=1, progress=0.5)
        return
    assert client("list_status").raw == "No status entries"
    client("set_status", key="build", value=AWKWARD, icon="hammer", color="#ff0000")
    client("set_status", key="two", value="a\nclear_status build")
    client("set_progress", progress=0.5, label="half way")
    client("log", message="--tab=x went well", level="success", source="ci")
    assert f"build={AWKWARD} icon=hammer color=#ff0000" in client("list_status").raw
    state = client("sidebar_state").raw
    assert [
        text for text in ("progress=0.50 half way", "status_count=2", "--tab=x went well") if text not in state
    ] == []
    for key in ("build", "two"):
        client("clear_status", key=key)
    client("clear_progress")
    assert (client("list_status").raw, "progress=none" in client("sidebar_state").raw) == ("No status entries", True)

    client("notify", title=AWKWARD, body="two\nlines")
    (row,) = [row for row in client("list_notifications").json["notifications"] if row["title"] == AWKWARD]
    assert (row["body"], row["workspace_ref"]) == ("two\nlines", client.workspace)
    client("clear_notifications")
    assert (client("list_notifications").json, (home / "ran").exists()) == ({"notifications": []}, False)


def test_launching_agents(client, home):
    before = {path for path in home.iterdir() if "history" not in path.name}
    reply = client(
        "launch_agents", cli="claude", count=2, prompt="both", assignments=["own"], workspace_name="team"
    ).json
    assert (reply["workspace"], reply["grid"], reply["launched"]) == ("team", "1x2", 2)
    assert (reply["command"], reply["surfaces"]) == (f"{home}/bin/claude", client.surfaces(reply["workspace_ref"]))
    for surface, prompt in zip(reply["surfaces"], ("own", "both"), strict=True):
        client.shows(surface, f"heard {prompt}")
    assert {path for path in home.iterdir() if "history" not in path.name} == before

    shell = client.ready(client("new_pane", workspace=reply["workspace_ref"], direction="down").json["surface"])
    deep = {row["surface"]: row for row in client("read_all_deep", workspace=reply["workspace_ref"]).json["panes"]}
    assert deep.pop(shell)["queried"] is False
    assert [(row["queried"], "heard In a few" in row["output"]) for row in deep.values()] == [(True, True)] * 2
    client("send", surface=reply["surfaces"][0], text="half a line")
    client.shows(reply["surfaces"][0], "half a line")
    assert client("read_all_deep", workspace=reply["workspace_ref"]).json["panes"][0]["queried"] is False
    assert "\n42\n" in client("read_all_deep", query="echo $((6*7))").json["panes"][0]["output"]


def test_the_other_launchers(client, home):
    grid = client("launch_grid", rows=2, cols=2, command=f"echo x >>{home}/count").json
    assert (grid["grid"], grid["total"], len(set(grid["surfaces"]))) == ("2x2", 4, 4)
    until(lambda: written(home / "count") == "x\n" * 4)
    opened = client("open_cli", cli="codex", workspace=client.workspace, prompt="hello").json
    assert (opened["cwd"], client.surfaces()) == (str(home), [client.surface, opened["surface"]])
    client.shows(opened["surface"], "heard hello")
    workspaces = client.workspaces()
    assert "not installed" in client.error("launch_mixed", agents=[{"cli": "claude"}, {"cli": "goose"}])
    assert client.workspaces() == workspaces
    (row,) = client("launch_mixed", agents=[{"cli": "codex"}]).json["launched"]
    assert (row["cli"], row["label"]) == ("codex", "codex")
    client.shows(row["surface"], "ask>")


def test_saving_and_recovering(client, home):
    client("send_submit", text=f"{home}/bin/claude --resume abc-123")
    client.shows(client.surface, "ask>")
    assert client("session_reconcile").json["has_manifest"] is False
    saved = client("session_save").json
    assert (saved["path"], saved["sessions_captured"]) == (f"{home}/.cmux-agent-mcp/session.json", 1)
    assert client("session_reconcile").json["in_sync"] is True
    new = client.split()
    assert [row["surface_ref"] for row in client("session_reconcile").json["appeared"]] == [new]

    whole = json.loads((home / ".cmux-agent-mcp/session.json").read_text())
    own = [each for each in whole["workspaces"] if each["workspace_ref"] == client.workspace]
    (home / "own.json").write_text(json.dumps(whole | {"workspaces": own}))
    (row,) = client("session_recover", manifest_path=str(home / "own.json")).json["details"]
    client.shows(row["surface"], "ready --resume abc-123")


def test_commands_rules_hold(client, home):
    (home / "keep").mkdir()
    agent, command = client.connect("commands: {destructive: deny}"), f"rm -rf {home}/keep"
    agent("cmux_focus_window", window=client.window)
    calls = {
        "write_to_terminal": {"command": command},
        "write_to_specific_pane": {"command": command, "pane_id": number(client.surface)},
        "cmux_send": {"text": f"{command}\n"},
        "cmux_send_panel": {"text": f"{command}\r", "panel": client.surface},
        "cmux_send_submit": {"text": command},
        "cmux_broadcast": {"text": command},
        "cmux_send_each": {"texts": [command]},
        "cmux_send_submit_some": {"text": command, "surface_refs": [client.surface]},
        "cmux_orchestrate": {"assignments": [{"surface": client.surface, "text": command}]},
        "cmux_read_all_deep": {"query": command},
        "cmux_new_workspace": {"command": command},
        "cmux_launch_grid": {"command": command, "rows": 1, "cols": 1},
    } | ({"cmux_respawn_pane": {"command": command}} if client.needs("respawn_pane") else {})
    for tool, arguments in calls.items():
        assert "commands.destructive" in agent.denial(tool, **arguments)
    for enter in ("cmux_send_key", "cmux_send_key_all"):
        agent("cmux_send", text=command[:4])
        agent("cmux_send", text=command[4:])
        assert "commands.destructive" in agent.denial(enter, key="enter")
    agent("cmux_send_submit", text="echo fine$((1))")
    client.shows(client.surface, "\nfine1")
    assert (home / "keep").exists()
