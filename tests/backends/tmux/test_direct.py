"""Batches go straight to tmux's socket, and to a client process only where they must."""

import os
import re
import signal
import socket
import threading
import time

import anyio
import pytest

from tests.support.agent import in_process
from tests.support.tmux import BINARY, PROMPT, Tmux, until
from tmux_mcp.backends.tmux import direct, server, wire
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings
from tmux_mcp.errors import BackendFailure


@pytest.fixture
def wrapper(home):
    """A tmux that notes each time it is run."""
    path = home / "wrapper"
    path.write_text(f'#!/bin/sh\necho >>{home}/runs\nexec {BINARY} "$@"\n')
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def processes(home):
    return lambda: len((home / "runs").read_text())


@pytest.fixture
def connection(tmux, pane, wrapper):
    introduced = server.TmuxServer(tmux.socket, binary=wrapper)
    introduced.batch([])
    return introduced


@pytest.fixture(params=["blocking", "async"])
def batch(request, connection):
    return connection.batch if request.param == "blocking" else lambda each: anyio.run(connection.batch_async, each)


@pytest.mark.parametrize("named_by", ["path", "name", "variable"])
def test_only_the_first_call_starts_a_process(home, wrapper, processes, monkeypatch, named_by):
    folder = home.parent / f"sockets/tmux-{os.getuid()}"
    folder.mkdir(0o700)
    tmux = Tmux(folder / "mine", home)
    try:
        pane = tmux.shell()
        if named_by == "variable":
            monkeypatch.setenv("TMUX", f"{tmux.socket},1,0")
        settings = {"path": {"socket": tmux.socket}, "name": {"socket_name": "mine"}}.get(named_by, {})
        with in_process(build_gate(Settings(tmux=wrapper, **settings))) as agent:
            agent("tmux_list_panes")
            before = processes()
            assert agent.run(pane, "echo hé").result == (0, "hé")
            agent("tmux_create_window", session_name="0")
            assert "hé" in agent("tmux_capture_pane", pane_id=pane).raw
            assert processes() == before
            assert (tmux("list-clients"), tmux.get(pane, "session_attached")) == ("", "0")
    finally:
        tmux.stop()


def test_much_text_goes_there_and_back(batch, processes):
    before, texts = processes(), [f"{number} é{'x' * 3000}" for number in range(300)]
    assert batch([["display-message", "-p", text] for text in texts]) == [f"{text}\n" for text in texts]
    assert processes() == before


def test_an_error_is_told_from_output(connection, pane):
    assert connection.batch([["kill-pane", "-t", "%99"], ["display-message", "-p", "on"]]) == ["", "on\n"]
    with pytest.raises(BackendFailure, match="invalid option"):
        connection.batch([["set-option", "-g", "no-option", "1"]], check=True)


def test_the_persons_hooks_can_read_and_write_files(batch, tmux, pane, home):
    (home / "more.conf").write_text("set -g @sourced yes\n" * 2000 + "set -g @sourced last\n")
    (home / "saved").write_text("something longer")
    tmux("set-buffer", "-b", "theirs", "kept")
    hook = f"source-file {home}/more.conf ; save-buffer -b theirs {home}/saved ; save-buffer -ab theirs {home}/saved"
    tmux("set-hook", "-g", "after-capture-pane", f"{hook} ; load-buffer {home}/missing")
    assert batch([["capture-pane", "-p", "-t", pane]])[0].strip() == PROMPT
    assert (tmux.get(pane, "@sourced"), (home / "saved").read_text()) == ("last", "keptkept")


def test_a_new_session_gets_the_clients_variables_and_folder(tmux, pane, home, monkeypatch):
    monkeypatch.setenv("SSH_AUTH_SOCK", "/ours")
    connection = server.TmuxServer(tmux.socket, binary=BINARY)
    connection.batch([])
    monkeypatch.chdir(home / ".config")
    connection.batch([["new-session", "-d", "-s", "made", "cat"]], check=True)
    assert tmux("show-environment", "-t", "made", "SSH_AUTH_SOCK") == "SSH_AUTH_SOCK=/ours"
    assert tmux.get("made:", "session_path") == str(home / ".config")


def test_each_new_server_is_introduced_by_a_process(batch, tmux, processes):
    ask = [["display-message", "-p", "#{pid}"]]
    tmux.stop_and_wait()
    assert batch(ask) == [""]
    pid, before = tmux.get(tmux.start("cat"), "pid"), processes()
    assert [batch(ask) for _ in range(3)] == [[f"{pid}\n"]] * 3
    assert processes() == before + 1


def test_a_release_that_was_not_tried_is_not_spoken_to(tmux, pane, wrapper, processes, monkeypatch):
    monkeypatch.setattr(direct, "_TRIED_RELEASES", re.compile("none"))
    monkeypatch.setattr(wire, "Exchange", None)
    with in_process(build_gate(Settings(socket=tmux.socket, tmux=wrapper))) as agent:
        assert agent.run(pane, "echo once >>ran; cat ran").result == (0, "once")


def test_a_server_that_refuses_the_protocol_gets_the_input_once(batch, connection, tmux, pane, monkeypatch):
    monkeypatch.setattr(wire, "_PROTOCOL", 7)
    monkeypatch.setattr(connection.host.transport, "_identity", wire.identity({}))
    batch([["set-option", "-ga", "@typed", "x"]])
    assert tmux.get(pane, "@typed") == "x"


def test_a_tmux_that_leads_elsewhere_is_followed(tmux, pane, home):
    other = Tmux(home.parent / "other", home)
    try:
        other.start("cat", session="elsewhere")
        (home / "tmux").write_text(f'#!/bin/sh\n[ "$1" = -V ] || shift 3\nexec {BINARY} -S {other.socket} "$@"\n')
        (home / "tmux").chmod(0o755)
        connection = server.TmuxServer(tmux.socket, binary=str(home / "tmux"))
        assert [connection.batch([["list-sessions", "-F", "#S"]]) for _ in range(2)] == [["elsewhere\n"]] * 2
    finally:
        other.stop()


def test_input_is_not_sent_again_when_its_answer_is_lost(batch, tmux, pane, processes):
    pid, before = int(tmux.get(pane, "pid")), processes()
    killer = threading.Thread(target=lambda: until(lambda: tmux.get(pane, "@typed")) and os.kill(pid, signal.SIGKILL))
    killer.start()
    assert batch([["set-option", "-ga", "@typed", "x"], ["wait-for", "never"]]) == ["", ""]
    killer.join()
    assert processes() == before


def test_a_stopped_server_never_runs_what_timed_out(batch, tmux, pane, monkeypatch):
    pid = int(tmux.get(pane, "pid"))
    monkeypatch.setattr(server, "DEADLINE", 0.1)
    os.kill(pid, signal.SIGSTOP)
    try:
        with pytest.raises(BackendFailure, match="hung"):
            batch([["set-option", "-g", "@typed", "x"]])
    finally:
        os.kill(pid, signal.SIGCONT)
    assert [tmux.get(pane, "@typed") for _ in range(2)] == ["", ""]


def test_a_busy_event_loop_is_not_taken_for_a_hung_tmux(connection, tmux, monkeypatch):
    monkeypatch.setattr(server, "DEADLINE", 0.1)

    async def hold_up_the_loop():
        while True:
            time.sleep(0.15)
            tmux("list-sessions")  # so it has had time to answer
            await anyio.sleep(0)

    async def ask():
        async with anyio.create_task_group() as group:
            group.start_soon(hold_up_the_loop)
            answer = await connection.batch_async([["display-message", "-p", "here"]])
            group.cancel_scope.cancel()
        return answer

    assert anyio.run(ask) == ["here\n"]


@pytest.mark.parametrize("answer", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n", bytes(40)])
def test_what_is_no_tmux_is_not_given_the_script(answer):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.setblocking(False)
        theirs.sendall(answer)
        theirs.shutdown(socket.SHUT_WR)
        assert wire.Exchange(ours, b"", b"secret").run(30) is None
        assert b"secret" not in theirs.recv(1 << 16)
