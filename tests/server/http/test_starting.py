"""Starting and stopping."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from tests.support.served import ALICE, BOB, HELLO, SERVER, TOKENS
from tests.support.tmux import until
from tmux_mcp.server.http import address, serving


@pytest.fixture
def refusal(cli):
    def start(*flags, env=TOKENS):
        done = cli(*flags, env=env)
        assert (done.exit_code, done.stderr.startswith("Error: ")) == (1, True), done.output
        return done.stderr

    return start


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({}, "needs a bearer token. Put one in TMUX_MCP_TOKEN"),
        ({"TMUX_MCP_TOKEN": " \n", "TMUX_MCP_TOKENS": ","}, "needs a bearer token"),
        ({"TMUX_MCP_TOKEN": f"{ALICE}\n{BOB}"}, "control character"),
        *(({"TMUX_MCP_TOKENS": f"alice={ALICE}{gap}bob={BOB}"}, "by commas only") for gap in (";", "; ", " ", "\n")),
        ({"TMUX_MCP_TOKENS": f"alice={ALICE};"}, "semicolon"),
        ({"TMUX_MCP_TOKENS": f"alice={ALICE},bob='{BOB}'"}, "Entry 2 of TMUX_MCP_TOKENS is in quotes"),
        ({"TMUX_MCP_TOKENS": f'"alice={ALICE},bob={BOB}"'}, "is in quotes"),
        ({"TMUX_MCP_TOKEN": f'"{ALICE}"'}, "is in quotes"),
        ({"TMUX_MCP_TOKEN": f"Bearer {ALICE}"}, "starts with Bearer"),
        ({"TMUX_MCP_TOKEN": f"\ufeff{ALICE}"}, "invisible character"),
        ({"TMUX_MCP_TOKENS": ALICE}, "Entry 1 of TMUX_MCP_TOKENS is not NAME=TOKEN"),
        ({"TMUX_MCP_TOKENS": f"{ALICE}=="}, "is not NAME=TOKEN"),
        ({"TMUX_MCP_TOKENS": f"={ALICE}"}, "is not NAME=TOKEN"),
        ({"TMUX_MCP_TOKENS": f"alice={ALICE},bob="}, "Entry 2"),
        ({"TMUX_MCP_TOKENS": f"alice={ALICE},alice={BOB}"}, "repeats an earlier name"),
        ({"TMUX_MCP_TOKEN": ALICE, "TMUX_MCP_TOKENS": f"bob={ALICE}"}, "repeats an earlier token"),
    ],
)
def test_it_does_not_start_without_usable_tokens_and_quotes_none(refusal, env, cause):
    error = refusal("--http", "0", env=env)
    assert (cause in error, ALICE in error, BOB in error) == (True, False, False), error


@pytest.mark.parametrize("text", ["localhost", "65536", "-1", ":80", "::1:80", "[::1]", "http://localhost:80", "٨٠"])
def test_a_bad_address(refusal, text):
    assert "is not [HOST:]PORT" in refusal("--http", text)


def test_a_host_that_cannot_be_found(refusal):
    assert "Cannot find the host a..b" in refusal("--http", "a..b:80")


@pytest.mark.parametrize("flags", [("--http-hosts", "*"), ("--http-origins", "*"), ("--http-origins", "app.example")])
def test_no_wildcard_turns_a_check_off(refusal, flags):
    assert f"{flags[0]} cannot take" in refusal("--http", "0", *flags)


def test_a_port_in_use(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"127.0.0.1:{port}: Address already in use. Stop" in refusal("--http", port)


def test_it_listens_on_loopback_and_warns_only_of_a_short_token(serve):
    served = serve(env=TOKENS | {"TMUX_MCP_TOKEN": "s3cr3t"})
    with served.agent("s3cr3t") as agent:
        assert agent("tmux_list_sessions").json == []
    warning, ready = served.log.read_text().splitlines()
    assert warning.startswith("Warning: the token named default has under 16") and "s3cr3t" not in warning
    assert ready.startswith("Serving MCP at http://127.0.0.1:") and ready.endswith("/mcp for: default, alice, bob")


def test_an_ipv6_literal(serve):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        assert address.Address.parse("[::1]:80").url == "http://[::1]:80/mcp"  # all that can be seen without IPv6
        return
    served = serve(address="[::1]:0")
    with served.agent() as agent:
        assert agent("tmux_list_sessions").json == []
    assert served.log.read_text().startswith("Serving MCP at http://[::1]:")


def test_an_address_beyond_loopback_draws_a_warning(cli, monkeypatch):
    async def stop_at_once(*_):
        return signal.SIGTERM

    monkeypatch.setattr(address.Address, "listen", lambda _: socket.socket())  # unbound, it reads as 0.0.0.0
    monkeypatch.setattr(serving, "serve_http", stop_at_once)
    assert "there is no TLS" in cli("--http", "0.0.0.0:8765", env=TOKENS).stderr


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_tidies_up_although_streams_are_open(serve, tmux, pane, audited, ending):
    served = serve()
    other = tmux.shell()

    def run(pane_id, **more):
        arguments = {"pane_id": pane_id, "command": "seq 99999; sleep 99"}
        return HELLO | {"method": "tools/call", "params": {"name": "tmux_run_command", "arguments": arguments, **more}}

    stateless = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "tmux_run_command"}
    meta = {
        "progressToken": 1,
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    with served.client() as client:
        session = {"Mcp-Session-Id": client.post(served.url, json=HELLO).headers["mcp-session-id"]}
        with (
            client.stream("GET", served.url, headers=session),
            client.stream("POST", served.url, json=run(pane), headers=session),
            client.stream("POST", served.url, json=run(other, _meta=meta), headers=stateless),
        ):
            tmux.runs(pane, "sleep")
            tmux.runs(other, "sleep")
            until(lambda: os.listdir(os.environ["TMPDIR"]))  # noqa: PTH208
            served.process.send_signal(ending)
            assert served.process.wait(10) == 128 + ending
    assert not os.listdir(os.environ["TMPDIR"])  # noqa: PTH208
    for each in (pane, other):
        assert tmux.get(each, "pane_current_command") == "sleep"
        tmux("send-keys", "-t", each, "C-c")
    until(lambda: tmux.get(pane, "pane_pipe") == tmux.get(other, "pane_pipe") == "0")
    assert [line["outcome"] for line in audited()] == ["cancelled"] * 2
    assert "Traceback" not in served.log.read_text()
    assert serve(address=served.url.split("/")[2]).url == served.url


def test_under_nohup_it_outlives_its_terminal(serve):
    served = serve(command=["nohup", *SERVER])
    served.process.send_signal(signal.SIGHUP)
    with served.agent() as agent:
        assert agent("tmux_list_sessions").json == []
    served.process.terminate()
    assert served.process.wait(10) == 128 + signal.SIGTERM


def test_a_broken_policy_edit_is_reported_with_no_call(serve, home):
    served = serve("version: 1")
    (home / "policy.yaml").write_text("tools: 3")
    assert until(lambda: "last good" in served.log.read_text())


def test_stdio_loads_none_of_it(tmux):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *SERVER[1:], *tmux.flags], input="", capture_output=True, text=True
    )
    assert "tmux_mcp.server.stdio" in done.stderr and "tmux_mcp.server.http" not in done.stderr


@pytest.mark.parametrize(("where", "loopback"), [("8765", True), ("[::1]:8765", True), ("0.0.0.0:8765", False)])
def test_the_record_tells_the_posture(cli, where, loopback):
    posture = json.loads(cli("record", "--json", "--http", where).stdout)["posture"]
    assert (posture["transport"], posture["loopbackOnly"], posture["tls"]) == ("streamable-http", loopback, False)
    assert "Auth: bearer token" in cli("record", "--http", where).stdout
