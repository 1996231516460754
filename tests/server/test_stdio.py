"""The server as its own process."""

import fcntl
import json
import os
import shlex
import signal
import subprocess
import sys
import termios

import pytest

from tests.support.agent import over_stdio
from tests.support.tmux import until

SERVER = [sys.executable, "-m", "tmux_mcp"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_both_protocol_eras(tmux, mode):
    with over_stdio(*tmux.flags, mode=mode) as agent:
        assert (agent.client.protocol_version == "2026-07-28") == (mode == "auto")
        assert "tmux_run_command" in agent.client.instructions
        assert agent("tmux_run_command", command="echo hi; false").result == (1, "hi")
        assert "not found" in agent.error("tmux_capture_pane", pane_id="%9")


def test_a_client_that_would_share_the_server_is_sent_to_the_older_handshake(tmux):
    abilities, about = {"extensions": {"codex/connection-lease": {}}}, {"name": "codex-mcp-client", "version": "1"}
    meta = {"protocolVersion": "2026-07-28", "clientCapabilities": abilities, "clientInfo": about}
    requests = {
        "server/discover": {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}},
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": abilities, "clientInfo": about},
    }
    with subprocess.Popen([*SERVER, *tmux.flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        for method, params in requests.items():
            server.stdin.write(
                b"%s\n" % json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).encode()
            )
        refused, greeted = (json.loads(server.stdout.readline()) for _ in requests)
    assert (refused["error"]["code"], greeted["result"]["protocolVersion"]) == (-32601, "2025-11-25")


@pytest.mark.parametrize("environment", [{"LC_ALL": "C"}, {"PATH": "/nonexistent", "TERM": "", "SHELL": ""}])
def test_a_c_locale_and_a_bare_environment(tmux, home, environment):
    (home / ".tmux.conf").write_text("set -g default-command 'PATH=/usr/bin:/bin; exec bash'")
    with over_stdio(env={"TMUX_MCP_SOCKET": tmux.socket, **environment}) as agent:
        agent("tmux_create_session", session_name="日本")
        assert agent("tmux_list_sessions").json[0]["name"] == "日本"
        reply = agent("tmux_run_command", session_name="日本", command="echo é; env | grep -c TMUX_MCP")
        assert reply.result == (1, "é\n0")
        agent("tmux_kill_session", session_name="日本")


def fail_on_error(server):
    said = server.stdout.read() or b""
    assert b'"isError":true' not in said, said


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGINT])
def test_nothing_is_left_behind_at_exit(tmux, pane, ending):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    call = {"name": "tmux_run_command", "arguments": {"pane_id": pane, "command": "seq 99999; sleep 99"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    with subprocess.Popen([*SERVER, *tmux.flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages).encode())
        assert server.stdout.readline()  # it has started, however long that took
        os.set_blocking(server.stdout.fileno(), False)
        until(lambda: tmux.get(pane, "pane_current_command") == "sleep" or fail_on_error(server))
        until(lambda: os.listdir(os.environ["TMPDIR"]))  # noqa: PTH208
        server.send_signal(ending) if ending else server.stdin.close()
        until(lambda: server.stdout.read() is not None and server.poll() is not None)
    assert not os.listdir(os.environ["TMPDIR"])  # noqa: PTH208
    assert tmux.get(pane, "pane_current_command") == "sleep"
    tmux("send-keys", "-t", pane, "C-c")
    until(lambda: tmux.get(pane, "pane_pipe") == "0")  # the job was logged to its end


@pytest.mark.parametrize(
    "call",
    [
        "tmux_send_keys pane_id=%0 keys=x",
        "tmux_run_command pane_id=%0 command=true",
        "tmux_kill_pane pane_id=%0",
        "tmux_kill_session session_name=work",
    ],
)
def test_the_agents_own_pane_is_refused_even_without_tmux_variables(tmux, pane, home, call):
    tmux.type(pane, f"env -u TMUX -u TMUX_PANE {shlex.join([*SERVER, *tmux.flags])} call {call} 2>error; touch done")
    until((home / "done").exists)
    assert "hosts this agent" in (home / "error").read_text()


@pytest.mark.parametrize("same_server", [True, False])
def test_the_variables_name_the_agents_pane_on_their_own_server_only(tmux, pane, same_server):
    inside = {"TMUX": f"{tmux.socket}{'' if same_server else '-other'},1,0", "TMUX_PANE": pane}
    with over_stdio(*tmux.flags, env=inside) as agent:
        assert agent.attempt("tmux_send_keys", pane_id=pane, keys="true").is_error == same_server


def test_replies_stay_whole_for_a_client_that_reads_late_and_sends_nonsense(tmux):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        *({"id": number, "method": "tools/list"} for number in range(1, 21)),  # more than a pipe holds
        {"method": "notifications/cancelled", "params": {"requestId": 9}},
        {"id": "bad", "method": 5},
        {"id": "last", "method": "ping"},
    ]
    text = "not JSON\n\n" + "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)
    with subprocess.Popen([*SERVER, *tmux.flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        server.stdin.write(text)
        server.stdin.flush()
        until(lambda: int.from_bytes(fcntl.ioctl(server.stdout, termios.FIONREAD, bytes(4)), sys.byteorder) > 15_000)
        replies, awaited = {}, {*range(21), "bad", "last"} - {9}
        while awaited - replies.keys():
            reply = json.loads(server.stdout.readline())
            replies[reply["id"]] = reply
        server.stdin.close()
        server.stdout.read()
    assert "error" in replies["bad"] and replies[20]["result"] == replies[1]["result"]
    assert server.returncode == 0
