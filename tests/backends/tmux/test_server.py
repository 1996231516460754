import os
import signal
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.agent import in_process, over_stdio
from tests.support.tmux import BINARY, until
from tmux_mcp.backends.tmux import script, server
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings
from tmux_mcp.errors import TmuxMcpError

shares_one_tmux = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)


@pytest.fixture
def connection(tmux, pane):
    return server.TmuxServer(tmux.socket, binary=BINARY)


@shares_one_tmux
@given(st.binary(min_size=1).filter(lambda data: b"\0" not in data))
def test_any_bytes_survive_quoting(connection, home, data):
    connection.batch([["set-buffer", "-b", "b", "--", data], ["save-buffer", "-b", "b", str(home / "b")]], check=True)
    assert (home / "b").read_bytes() == data


@shares_one_tmux
@given(st.text("#{}[](),S;a", min_size=1))
def test_literal_text_is_not_expanded(connection, pane, text):
    (shown,) = connection.batch([["display-message", "-p", "--", script.literal(text)]], check=True)
    assert shown == text + "\n"


@pytest.mark.parametrize(
    ("stub", "cause"),
    [
        (None, "was not found"),
        ("echo tmux 3.1c", "too old"),
        ("echo something else", "not a working tmux"),
        ("sleep 99", "did not answer"),
        ('[ "$1" = -V ] && echo tmux 3.4 || sleep 99', "did not answer"),
        ('[ "$1" = -V ] && echo tmux 3.4 || echo protocol version mismatch >&2', "version mismatch"),
    ],
)
def test_a_broken_tmux_is_an_error_and_the_server_goes_on(tmux, home, monkeypatch, stub, cause):
    monkeypatch.setattr(server, "DEADLINE", 1)
    if stub:
        (home / "tmux").write_text(f"#!/bin/sh\n{stub}\n")
        (home / "tmux").chmod(0o755)
    with in_process(build_gate(Settings(socket=tmux.socket, tmux=str(home / "tmux")))) as agent:
        assert cause in agent.error("tmux_list_sessions")
        assert len(agent.tools()) >= 16


def test_pings_are_answered_while_tmux_hangs(tmux, home):
    (home / "tmux").write_text("#!/bin/sh\ntouch began; until [ -e go ]; do sleep 0.02; done\n")
    (home / "tmux").chmod(0o755)
    with over_stdio("--socket", tmux.socket, "--tmux", str(home / "tmux")) as agent:
        listing = agent.begin("tmux_list_sessions")
        until((home / "began").exists)
        agent.portal.call(agent.client.session.send_ping)
        assert not listing.done()
        (home / "go").touch()
        assert listing.result().is_error


def test_a_stopped_server_is_an_error_until_it_resumes(agent, tmux, pane, monkeypatch):
    pid = int(tmux.get(pane, "pid"))
    agent("tmux_list_panes")
    with monkeypatch.context() as patch:
        patch.setattr(server, "DEADLINE", 0.3)
        os.kill(pid, signal.SIGSTOP)
        try:
            assert "hung" in agent.error("tmux_kill_session", session_name="work")
        finally:
            os.kill(pid, signal.SIGCONT)
    assert agent.run(pane, "echo back").result == (0, "back")


def test_we_are_unseen_and_do_not_keep_tmux_alive(agent, tmux, pane):
    agent.run(pane, "true")
    assert (tmux("list-clients"), tmux.get(pane, "session_attached")) == ("", "0")
    tmux("kill-session", "-t", pane)
    until(lambda: tmux("display-message", "-p", "#{pid}", check=False) == "", seconds=10)


def test_a_session_is_made_while_the_old_server_is_on_its_way_out(tmux, pane, home):
    with subprocess.Popen([*tmux.argv, "set", "-g", "@held", "yes", ";", "wait-for", "never"]) as holder:
        until(lambda: tmux.get(pane, "@held"))
        holder.send_signal(signal.SIGSTOP)  # the server lingers until this client has left
        try:
            tmux.stop()
            let_go = f'case "$*" in *start-server*) kill -CONT {holder.pid} 2>&-; esac'
            (home / "tmux").write_text(f'#!/bin/sh\n{BINARY} "$@"\n{let_go}\n')
            (home / "tmux").chmod(0o755)
            with in_process(build_gate(Settings(socket=tmux.socket, tmux=str(home / "tmux")))) as agent:
                agent("tmux_create_session", session_name="next")
        finally:
            holder.kill()
    assert tmux.sessions() == ["next"]


def test_many_screens_at_once_equal_each_alone(gate, agent, tmux):
    panes = [tmux.shell(size=(width, 9)) for width in (20, 21, 33)]
    for pane in panes:
        agent.run(pane, f"seq 12; echo {'x' * 40}; echo a{'日本' * 12} é")
        tmux.at_prompt(pane)
    backend = gate.terminal.backend
    together = agent.portal.call(backend.look_at_many, [*panes, "%99"], 20)
    assert together == [agent.portal.call(backend.look, pane, 20) for pane in panes]


def test_a_paste_that_takes_no_screen_still_tells_a_dead_or_missing_pane(gate, agent, tmux, pane):
    tmux("set", "-g", "remain-on-exit", "on")
    dead, paste = tmux.start("true"), gate.terminal.backend.paste_unseen
    until(lambda: tmux.get(dead, "pane_dead") == "1")
    agent.portal.call(paste, pane, b"a")
    agent.portal.call(paste, pane, "é".encode())
    tmux.shows(pane, "aé")
    for target, cause in ((dead, "is dead"), ("%99", "not found")):
        with pytest.raises(TmuxMcpError, match=cause):
            agent.portal.call(paste, target, b"x")
    assert tmux("list-buffers") == ""


def test_a_look_at_what_is_missing_leaves_tmux_running(agent, tmux, pane):
    """Run it with TEST_TMUX on 3.2a too."""
    assert "not found" in agent.error("tmux_capture_pane", pane_id="%99")
    assert "not found" in agent.error("tmux_capture_pane", session_name="missing")
    assert tmux.sessions() == ["work"]
