import pytest

from tests.support.tmux import PROMPT, until

pytestmark = pytest.mark.also_over_ssh


def test_windows_are_listed_selected_moved_and_killed(full, tmux, pane):
    made = full("tmux_create_window", session_name="work", window_name="logs").json
    window, other = made["window_id"], tmux.shell(session="other")
    listed = full("tmux_list_windows", session_name="work").json
    assert [(each["index"], each["active"], each["panes"]) for each in listed] == [
        (0, True, [pane]),
        (1, False, [made["pane_id"]]),
    ]
    full("tmux_select_window", window_id=window)
    assert tmux.get("work:", "window_name") == "logs"
    moved = full("tmux_move_window", window_id=window, to_session="other", index=5).json
    assert (moved["session"], moved["window"], tmux.get("other:", "pane_id")) == ("other", 5, other)
    assert "index in use" in full.error("tmux_move_window", window_id=window, index=0)
    full("tmux_kill_window", window_id=window)
    assert "tmux_list_windows" in full.error("tmux_kill_window", window_id=window)


@pytest.mark.parametrize("name", ["#(touch x) #{pid}", "-n 日本;"])
def test_renaming(full, tmux, pane, name):
    for what, key in [("session", "session"), ("window", "window_name"), ("pane", "title")]:
        assert full("tmux_rename", pane_id=pane, what=what, name=name).json[key] == name
    assert tmux.get(pane, "pane_title") == name


def test_sizes_and_layouts(full, tmux, pane):
    other = full("tmux_split_window", pane_id=pane).json["pane_id"]
    assert full("tmux_resize", pane_id=pane, width=20).json["size"] == "20x24"
    layout = full("tmux_list_windows").json[0]["layout"]
    for zoom, size in [(True, "80x24"), (True, "80x24"), (False, "20x24")]:
        assert full("tmux_resize", pane_id=pane, zoom=zoom).json["size"] == size
    assert full("tmux_apply_layout", pane_id=other, layout="even-vertical").json["size"].startswith("80x")
    assert full("tmux_apply_layout", pane_id=pane, layout=layout).json["size"] == "20x24"
    for bad in ("grid", layout[:-1], "0000" + layout[4:]):
        assert "no layout" in full.error("tmux_apply_layout", pane_id=pane, layout=bad)
    full("tmux_resize", window_id="@0", width=120, height=40)
    assert tmux.get(pane, "window_width") == "120"


def test_moving_panes(full, tmux, pane):
    other = full("tmux_split_window", pane_id=pane).json["pane_id"]
    assert full("tmux_move_pane", pane_id=pane, how="swap", to_pane_id=other).json["index"] == 1
    assert full("tmux_move_pane", pane_id=pane, how="break").json["window"] == 1
    joined = full("tmux_move_pane", pane_id=pane, how="join", to_pane_id=other, vertical=False).json
    assert (joined["window"], joined["size"][:3]) == (0, "80x")


def test_respawning_and_clearing(full, tmux, pane, home):
    full.run(pane, "seq 100")
    full("tmux_clear_history", pane_id=pane)
    assert tmux.get(pane, "history_size") == "0"
    job = full.run(pane, "sleep 99", timeout=0).job
    full("tmux_respawn_pane", pane_id=pane, start_directory="/usr")
    assert full("tmux_wait", job=job).status == "pane_exited"
    assert full.run(pane, "pwd").result == (0, "/usr")


@pytest.mark.parametrize("rule", ["deny", "read_only"])
def test_nothing_moves_or_is_renamed_across_a_sessions_rule(governed, tmux, pane, rule):
    kept = tmux.shell(session="prod")
    agent = governed(f"sessions: {{{rule}: [prod*]}}", toolsets="all")
    before = tmux("list-panes", "-a")
    for tool, arguments in [
        ("tmux_rename", {"pane_id": kept, "what": "session", "name": "free"}),
        ("tmux_rename", {"pane_id": pane, "what": "session", "name": "prod2"}),
        ("tmux_move_pane", {"pane_id": kept, "how": "join", "to_pane_id": pane}),
        ("tmux_move_pane", {"pane_id": pane, "how": "swap", "to_pane_id": kept}),
        ("tmux_move_window", {"window_id": "@1", "to_session": "work"}),
        ("tmux_move_window", {"window_id": "@0", "to_session": "prod"}),
        ("tmux_kill_window", {"window_id": "@1"}),
        ("tmux_broadcast", {"pane_ids": [pane, kept], "text": "x"}),
        ("tmux_set", {"name": "after-select-pane", "value": "kill-session -t prod"}),
    ]:
        agent.denial(tool, **arguments)
    for tool in ("tmux_read_panes", "tmux_wait"):
        assert agent.attempt(tool, pane_ids=[pane, kept]).is_error == (rule == "deny")
    assert (tmux("list-panes", "-a"), tmux.screen(pane)) == (before, PROMPT)


def test_options_environment_and_hooks(full, tmux, pane):
    full("tmux_set", name="history-limit", value="77")
    full("tmux_set", session_name="work", name="@note", value="#{pid}; -x")
    full("tmux_set", session_name="work", kind="environment", name="GREETING", value="a b")
    assert (tmux("show", "-gv", "history-limit"), tmux("show", "-v", "@note")) == ("77", "#{pid}; -x")
    assert "77" in full("tmux_show", session_name="work", name="history-limit").raw
    assert full("tmux_show", session_name="work", kind="environment", name="GREETING").raw == "GREETING=a b"
    assert full.run(full("tmux_split_window", pane_id=pane).json["pane_id"], "echo $GREETING").text == "a b"
    full("tmux_set", session_name="work", name="@note")
    assert "@note" not in full("tmux_show", session_name="work").raw
    tmux("set-hook", "-g", "pane-died", "display hi")
    tmux("set-hook", "-g", "session-renamed", "display hi")
    assert "session-renamed[0] display-message hi" in full("tmux_show", kind="hooks").raw
    assert "invalid option" in full.error("tmux_set", name="no-such", value="1")


def test_setting_is_judged_by_what_it_could_run(governed, pane):
    agent = governed("commands: {rules: [{match: touch, action: deny, reason: Hands off}]}", toolsets="layout")
    agent("tmux_set", name="mouse", value="on")
    agent("tmux_set", kind="environment", name="COLOUR", value="blue")
    for name, value in [("status-right", "#(touch x)"), ("default-command", "touch x"), ("pane-died", "run 'touch x'")]:
        assert "Hands off" in agent.denial("tmux_set", name=name, value=value)
    assert "Hands off" in agent.denial("tmux_set", kind="environment", name="PROMPT_COMMAND", value="touch x")
    assert "approve" in agent.denial("tmux_set", name="destroy-unattached", value="on")


def test_buffers_and_pasting(full, governed, tmux, pane, home):
    full("tmux_write_buffer", name="-b;", text="touch x\n")
    assert full("tmux_read_buffer").json == [{"name": "-b;", "size": 8}]
    assert full("tmux_read_buffer", name="-b;").raw == "touch x\n"
    guarded = governed("commands: {rules: [{match: touch, action: deny}]}", toolsets="all")
    guarded.denial("tmux_paste", pane_id=pane, buffer="-b;")

    full.run(pane, "true")
    full("tmux_paste", pane_id=tmux.at_prompt(pane), text="printf %s 'a\tb' >y\n")
    assert not (home / "y").exists()  # bash holds a bracketed paste until Enter
    full.press(pane, "Enter")
    until(lambda: (home / "y").read_text() == "a\tb")
    full("tmux_write_buffer", name="-b;")
    assert "not found" in full.error("tmux_paste", pane_id=pane, buffer="-b;")


def test_a_bracketed_paste_is_judged_like_any_input(governed, tmux, pane, home):
    agent = governed("commands: {rules: [{match: touch, action: deny}]}", toolsets="all")
    agent.run(pane, "true")
    agent.denial("tmux_paste", pane_id=tmux.at_prompt(pane), text="touch x\necho a")
    for text in ("echo a\ntouch x", "echo 'a\n'; touch x"):
        agent("tmux_paste", pane_id=tmux.at_prompt(pane), text=text)
        agent.denial("tmux_press_keys", pane_id=pane, keys=["Enter"])
    agent.submit(tmux.at_prompt(pane), "echo >y")
    assert ((home / "x").exists(), (home / "y").exists()) == (False, True)


def test_manual_window_sizes_cannot_crash_tmux(full, tmux, pane):
    assert "crash" in full.error("tmux_set", name="window-size", value="manual")
    assert "invalid option" in full.error("tmux_set", name="window-si", value="manual")
    tmux("set", "-g", "window-size", "manual")
    full.attempt("tmux_create_window", session_name="work")
    full.attempt("tmux_create_session")
    full.attempt("tmux_launch", session_name="a", panes=[{"command": "true"}])
    assert "work" in tmux.sessions()


def test_an_option_is_set_only_as_widely_as_asked(full, tmux, pane):
    assert "server, global" in full.error("tmux_set", pane_id=pane, name="escape-time", value="7")
    full("tmux_set", pane_id=pane, name="remain-on-exit", value="on")
    assert (tmux("show", "-pv", "remain-on-exit"), tmux("show", "-sv", "escape-time") == "7") == ("on", False)


@pytest.mark.parametrize("policy", [None, "careful"])
def test_in_a_session_group_the_named_session_is_meant(full, governed, tmux, pane, policy):
    agent = governed(policy, toolsets="all") if policy else full
    tmux("new-window", "-d", "-t", "work:")
    tmux("new-session", "-d", "-s", "view", "-t", "work")
    agent("tmux_select_window", session_name="work", window_id="@1")
    assert (tmux.get("work:", "window_id"), tmux.get("view:", "window_id")) == ("@1", "@0")
    assert agent("tmux_rename", session_name="work", what="session", name="job").json["session"] == "job"
    assert tmux.sessions() == ["job", "view"]


def test_a_move_keeps_the_persons_focus_and_session(full, tmux, pane, person):
    elsewhere = tmux.shell(session="other")
    assert "detach" in full.error("tmux_move_pane", pane_id=pane, how="join", to_pane_id=elsewhere)
    assert "detach" in full.error("tmux_move_window", window_id="@0", to_session="other")
    joined = full("tmux_move_pane", pane_id=elsewhere, how="join", to_pane_id=pane).json
    assert joined["closed_empty_session"] == "other"
    for first, second in [(pane, elsewhere), (elsewhere, pane)]:
        full("tmux_move_pane", pane_id=first, how="swap", to_pane_id=second)
        assert tmux.get("work:", "pane_id") == pane


def test_respawning_is_judged_by_what_would_run(governed, tmux, pane):
    agent = governed("commands: {rules: [{match: touch, action: deny}]}", toolsets="layout")
    agent.denial("tmux_respawn_pane", pane_id=tmux.start('echo "$HOME"; touch x; exec bash'))
    agent("tmux_respawn_pane", pane_id=pane)
