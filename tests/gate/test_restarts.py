"""After tmux restarts, an id from before is refused once."""

import json
import re

import anyio.to_thread
import pytest
from mcp.shared.exceptions import MCPError

from tests.support.agent import in_process
from tests.support.logs import lagging_log
from tests.support.tmux import PROMPT, until
from tmux_mcp.backends.tmux.backend import TmuxBackend
from tmux_mcp.cli.build import build_gate, build_tools
from tmux_mcp.cli.settings import Settings
from tmux_mcp.gate.mentions import named_in

EVERYTHING = "core,layout,fleet,cmux,wezterm"
RESTARTED = "tmux restarted"


@pytest.fixture
def connect(reach, home):
    def connected(**settings):
        defaults = {"toolsets": EVERYTHING, "state_dir": str(home / "state")}
        return in_process(build_gate(Settings(**reach, **defaults | settings)))

    return connected


@pytest.fixture
def client(connect):
    with connect() as connected:
        yield connected


@pytest.fixture
def restart(tmux):
    """Leaves the panes %0 and %1, each in its own session, in a new tmux."""

    def again():
        tmux.stop_and_wait()
        assert [tmux.shell(session=name) for name in ("work", "other")] == ["%0", "%1"]

    again()
    return again


def untouched(tmux):
    places = tmux("list-panes", "-a", "-F", "#{session_name} #{window_id} #{pane_id}").splitlines()
    screens = [tmux.screen(pane) for pane in ("%0", "%1")]
    return places == ["other @1 %1", "work @0 %0"] and screens == [PROMPT] * 2 and not tmux("list-buffers")


def refused(client, pane):
    reply = client.attempt("tmux_capture_pane", pane_id=pane)
    assert not reply.is_error or RESTARTED in reply.raw, reply.raw
    return reply.is_error


NAMING = [
    ("tmux_run_command", {"pane_id": "%1", "command": "echo hi"}),
    ("tmux_send_text", {"pane_id": "%1", "text": "hi"}),
    ("tmux_send_keys", {"pane_id": "%1", "keys": "hi"}),
    ("tmux_wait", {"pane_id": "%1", "timeout": 0}),
    ("tmux_wait", {"pane_ids": '["%7", "%1"]', "timeout": 0}),
    ("tmux_kill_pane", {"pane_id": "%1"}),
    ("tmux_kill_window", {"window_id": "@1"}),
    ("tmux_respawn_pane", {"pane_id": "%1"}),
    ("tmux_move_pane", {"pane_id": "%7", "how": "join", "to_pane_id": "%1"}),
    ("tmux_broadcast", {"pane_ids": ["%0", "%1"], "text": "hi"}),
    ("tmux_read_panes", {"pane_ids": ["%1"]}),
    ("write_to_specific_pane", {"pane_id": 1, "command": "hi"}),
    ("cmux_send", {"surface": "Surface:01", "text": "hi"}),
    ("cmux_close_workspace", {"workspace": '["workspace:1"]'}),
    ("cmux_close_window", {"window": "window:1"}),
    ("cmux_orchestrate", {"assignments": [{"surface": "pane:1", "text": "hi"}]}),
    (
        "cmux_batch",
        {
            "steps": [
                {"tool": "cmux_tree", "params": {"all": True}},
                {"tool": "cmux_send", "params": {"surface": "surface:1", "text": "hi"}},
            ],
            "continue_on_error": True,
        },
    ),
]


@pytest.mark.parametrize("policy", [None, "careful"])
def test_every_way_to_name_an_old_id_is_refused_with_nothing_done(connect, tmux, restart, policy):
    with connect(policy=policy) as client:
        for tool, arguments in NAMING:
            client("cmux_tree", all=True)
            restart()
            error = client.error(tool, **arguments)
            assert error.startswith(RESTARTED) and "nothing was done" in error, (tool, error)
            assert untouched(tmux), tool


@pytest.mark.also_over_ssh
def test_each_id_is_refused_once_for_each_restart(client, tmux, restart):
    client.run("%0", "true")
    client.run("%1", "true")
    for _ in range(2):
        restart()
        assert "since you got %1," in client.error("tmux_run_command", pane_id="%1", command="echo hi")
        assert "since you got %0," in client.error("tmux_kill_pane", pane_id="%0")
        assert untouched(tmux)
        assert client.run("%1", "echo hi").result == (0, "hi")


GIVING = [
    ("tmux_list_panes", {}),
    ("tmux_list_windows", {}),
    ("tmux_search", {"pattern": "me@box"}),
    ("tmux_run_command", {"session_name": "other", "command": "true"}),
    ("tmux_send_keys", {"session_name": "other", "keys": "true"}),
    ("tmux_select_pane", {"session_name": "other"}),
    ("tmux_set_status", {"session_name": "other", "status": "busy"}),
    ("tmux_read_panes", {"session_name": "other"}),
    ("tmux_capture_pane", {"session_name": "missing"}),
    ("tmux_capture_pane", {"session_name": "other", "pane_index": 9}),
    ("list_panes", {}),
    ("switch_pane", {"pane_id": 99}),
    ("cmux_read_screen", {"surface": "surface:99"}),
    ("cmux_tree", {"all": True}),
]


@pytest.mark.parametrize(("tool", "arguments"), GIVING)
def test_an_id_that_a_reply_gave_is_old_after_a_restart_until_it_is_given_again(client, restart, tool, arguments):
    client.attempt(tool, **arguments)
    restart()
    assert refused(client, "%1")
    restart()
    client.attempt(tool, **arguments)
    assert not refused(client, "%1")


def test_a_created_pane_is_good_at_once_in_a_tmux_that_we_start(client, tmux, restart):
    client("tmux_list_panes")
    tmux.stop_and_wait()
    assert client("tmux_create_session").json["pane_id"] == "%0"
    assert not refused(client, "%0")
    assert tmux.shell() == "%1"
    assert refused(client, "%1")


def test_an_id_that_the_client_never_had_is_not_refused(client, restart):
    client("tmux_list_panes", session_name="work")
    restart()
    assert (refused(client, "%1"), refused(client, "%0")) == (False, True)


def test_an_old_id_that_names_nothing_now_is_explained_by_the_restart(client, restart):
    pane = client("tmux_create_session").json["pane_id"]
    restart()
    assert RESTARTED in client.error("tmux_kill_pane", pane_id=pane)
    assert "not found" in client.error("tmux_kill_pane", pane_id=pane)


def test_text_that_looks_like_an_id_changes_nothing(client, tmux, restart):
    def read_lookalikes():
        tmux.type("%0", """clear; echo 'Pane %1 pane=%1 surface:1'; echo '{"pane_id":"%1"}'; cat""")
        tmux.runs("%0", "cat")
        tmux("select-pane", "-t", "%0", "-T", "%1")
        assert client("tmux_capture_pane", session_name="work").raw.startswith("Pane %1")
        assert client("tmux_search", pattern="%1", session_name="work").json
        client("tmux_list_panes", session_name="work")
        client("tmux_read_panes", session_name="work")
        client.error("tmux_run_command", session_name="work", command="echo pane %1", timeout=0)
        client("tmux_send_text", session_name="work", text="pane %1", timeout=0)

    read_lookalikes()
    restart()
    assert not refused(client, "%1")
    restart()
    read_lookalikes()
    assert refused(client, "%1")


def test_choices_that_never_reached_the_client_renew_nothing(client, restart):
    client("tmux_capture_pane", pane_id="%1")
    restart()
    assert "pane=%7 error=not_found" in client("tmux_wait", pane_ids=["%0", "%7"], timeout=0).text
    assert refused(client, "%1")


def test_an_old_job_still_answers_and_does_not_renew_its_pane(client, restart):
    job = client.run("%1", "sleep 99", timeout=0).job
    restart()
    assert client("tmux_wait", job=job).facts["pane"] == "%1"
    assert refused(client, "%1")


def test_an_id_that_named_nothing_is_not_refused_later(client, tmux, restart):
    client.error("tmux_capture_pane", pane_id="%2")
    restart()
    assert not refused(client, tmux.shell())


def test_a_wait_does_not_go_on_in_the_pane_that_took_its_id(client, tmux, restart, monkeypatch):
    look, looks = TmuxBackend.look, []

    async def restarting(*given):
        looks.append(given)
        if len(looks) == 2:
            await anyio.to_thread.run_sync(restart)
        return await look(*given)

    monkeypatch.setattr(TmuxBackend, "look", restarting)
    assert "tmux restarted during this call" in client.error("tmux_wait", pane_id="%1", pattern=PROMPT)


def test_an_id_counts_as_used_by_a_call_that_was_cancelled(client, tmux, restart, home):
    waiting = client.begin("tmux_wait", pane_id="%1", pattern="never")
    until(lambda: tmux.get("%1", "pane_pipe") == "1")
    waiting.cancel()
    until(lambda: list((home / "state").glob("ids-*")))
    restart()
    assert refused(client, "%1")


def test_a_resource_is_refused_too(client, restart):
    client.read("tmux://panes")
    restart()
    with pytest.raises(MCPError, match=RESTARTED):
        client.read("tmux://panes/1")
    assert client.read("tmux://panes/1") == PROMPT


@pytest.mark.also_over_ssh
@pytest.mark.parametrize("keys", ["hi", "C-Space"])
def test_nothing_is_typed_while_the_stream_has_not_noticed(client, tmux, restart, monkeypatch, keys):
    client("tmux_send_keys", pane_id="%1", keys="true")
    monkeypatch.setattr("tmux_mcp.terminal.timing.LOG_PATIENCE", 0.2)
    with lagging_log(tmux, "%1"):
        restart()
        assert RESTARTED in client.error("tmux_send_keys", pane_id="%1", keys=keys)
        assert untouched(tmux)
    assert client.run("%1", "echo hi").result == (0, "hi")


@pytest.mark.also_over_ssh
@pytest.mark.parametrize(
    ("method", "tool", "arguments"),
    [
        ("kill_pane", "tmux_kill_pane", {"pane_id": "%1"}),
        ("kill_session", "tmux_kill_session", {"session_name": "other"}),
        ("paste_many", "tmux_send_keys", {"session_name": "other", "keys": "hi"}),
    ],
)
def test_a_restart_between_the_look_and_the_act(client, tmux, restart, monkeypatch, method, tool, arguments):
    act = getattr(TmuxBackend, method)

    async def too_late(*given):
        await anyio.to_thread.run_sync(restart)
        return await act(*given)

    monkeypatch.setattr(TmuxBackend, method, too_late)
    assert "tmux restarted during this call" in client.error(tool, **arguments)
    assert untouched(tmux)


@pytest.mark.also_over_ssh
def test_ids_are_remembered_across_our_own_restarts(connect, tmux, restart):
    with connect() as first:
        first("tmux_list_panes")
    restart()
    with connect() as second:
        assert RESTARTED in second.error("tmux_kill_pane", pane_id="%1")
    with connect() as third:
        assert (refused(third, "%1"), refused(third, "%0")) == (False, True)


def test_and_across_calls_from_a_shell_for_each_folder(cli, restart, home, monkeypatch):
    def call():
        return cli("call", "tmux_capture_pane", "pane_id=%1")

    assert call().exit_code == 0
    (file,) = (home / "state").glob("ids-*")
    written = file.stat().st_ino, file.stat().st_mtime_ns
    assert call().exit_code == 0
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == written
    restart()
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(home / "state")
        assert call().exit_code == 0
    assert RESTARTED in call().output
    assert call().exit_code == 0


@pytest.mark.parametrize(
    "content", ["", "[1", "[]", '{"version": 1, "ids": {"%1": "}\'\\nkill-server"}}', '{"version": 2, "ids": 5}', None]
)
def test_a_bad_file_stops_no_call(connect, restart, home, content):
    with connect() as first:
        first("tmux_list_panes")
    (file,) = (home / "state").glob("ids-*")
    if content is None:
        file.unlink()
        file.parent.rmdir()
        file.parent.touch()
    else:
        file.write_text(content)
    with connect() as second:
        assert not refused(second, "%1")
        restart()
        assert refused(second, "%1")
    if content is not None:
        assert json.loads(file.read_text())["version"] == (2 if '"version": 2' in content else 1)


def test_every_argument_that_takes_an_id_is_checked(reach):
    taking_ids = {
        name
        for tool in build_tools(Settings(**reach, toolsets=EVERYTHING)).values()
        for name, schema in tool.arguments.model_json_schema().get("properties", {}).items()
        if re.search(r"(?i)\brefs?\b|\b(pane|window) id", schema.get("description", "")) or name.endswith("pane_id")
    }
    assert len(taking_ids) > 10
    assert {name for name in taking_ids if not named_in({name: "%1"})} == set()
