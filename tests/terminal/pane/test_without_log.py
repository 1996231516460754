"""Where the pane's pipe is the person's, or a nested tmux swallows the markers."""

import pytest

from tests.support.tmux import BINARY, Tmux, until
from tmux_mcp.backends.tmux.backend import TmuxBackend
from tmux_mcp.terminal.observer import Observer

pytestmark = pytest.mark.also_over_ssh


@pytest.fixture
def piped(tmux, shell, home):
    tmux("pipe-pane", "-t", shell, f"cat >{home}/own.log")
    return shell


@pytest.fixture
def nested(tmux, home):
    inner = Tmux(home.parent / "inner", home)
    pane = tmux.start(f"env -u TMUX {BINARY} -u -S {inner.socket} new-session ';' set status on")
    tmux.shows(pane, "me@box$")
    yield pane, inner
    inner.stop()


def test_the_persons_pipe_stays_and_the_result_is_exact(agent, tmux, piped, home):
    reply = agent.run(piped, "sh -c 'echo one; printf two; exit 3'")
    assert reply.result == (3, "one\ntwo")
    assert reply.facts["markers"] == "visible"
    assert agent.run(piped, "seq 300").result == (0, "\n".join(map(str, range(1, 301))))
    until(lambda: "299" in (home / "own.log").read_text())
    assert tmux.get(piped, "pane_pipe") == "1"


@pytest.mark.parametrize("shell_name", ["bash"])
def test_output_past_the_scrollback_is_reported_lost(agent, piped):
    reply = agent.run(piped, "seq 5000; false")
    assert reply.result[0] == 1
    assert reply.text.endswith("4999\n5000")
    assert reply.facts["lost"] == "start_of_output_left_the_scrollback"


@pytest.mark.parametrize("shell_name", ["bash"])
def test_waiting_by_polling(agent, piped):
    agent("tmux_send_keys", pane_id=piped, keys="sleep 0.3; echo ready; seq 100")
    reply = agent("tmux_wait", pane_id=piped, pattern="ready")
    assert reply.status == "matched"
    assert "\nready" in reply.text
    job = agent.run(piped, "echo started; sleep 99", wait_for="started").job
    agent.press(piped, "C-c")
    assert agent("tmux_wait", job=job).result[0] == 130


def test_a_pipe_taken_away_during_a_job(agent, reach, tmux, pane, home):
    job = agent.run(pane, "echo early; until [ -e go ]; do sleep 0.02; done; (exit 6)", wait_for="early").job
    tmux("pipe-pane", "-t", pane, f"cat >{home}/own.log")
    (home / "go").touch()
    reply = agent("tmux_wait", job=job)
    if "ssh" in reach:  # the exit code's other way is a private file
        assert (reply.facts["note"], reply.text) == ("ended_without_exit_code", "early")
    else:
        assert reply.result == (6, "early")
    assert reply.facts["lost"] == "output_after_the_pipe_was_taken"
    assert tmux.get(pane, "pane_pipe") == "1"


def test_a_nested_tmux(agent, nested):
    pane, inner = nested
    assert agent.run(pane, "echo inside; false").result == (1, "inside")
    long = agent.run(pane, "seq 200")
    assert long.result[0] == 0
    assert "lost" in long.facts
    inner("split-window", "-h")
    inner.at_prompt("%1")
    assert agent.run(pane, "echo $TMUX_PANE").result == (0, "%1")


def test_an_editor_in_a_nested_tmux_is_refused(agent, tmux, nested):
    pane, inner = nested
    inner.type("%0", "vim -u NONE")
    tmux.shows(pane, "~\n~")
    assert "Nothing was typed" in agent.error("tmux_run_command", pane_id=pane, command="true")


@pytest.mark.parametrize("shell_name", ["bash"])
def test_a_program_that_covers_the_start_marker_and_an_answer_without_the_end_marker(agent, piped):
    assert agent.run(piped, "seq 200 | less").status == "fullscreen"
    assert agent.press(piped, "q").result[0] == 0
    agent.run(piped, "read -p 'Name: ' name; echo hi $name")
    answer = agent.submit(piped, "Ada")
    assert (answer.status, "hi Ada" in answer.text, ":E0>" in answer.text) == ("finished", True, False)


@pytest.mark.parametrize("shell_name", ["bash"])
def test_a_command_that_ends_during_a_look_keeps_its_last_output(agent, tmux, piped, home, monkeypatch):
    job = agent.run(piped, "echo early; until [ -e go ]; do sleep .02; done; echo late", wait_for="early").job
    look = TmuxBackend.look

    async def slow_look(self, *arguments):
        screen = await look(self, *arguments)
        if not (home / "go").exists():
            (home / "go").touch()
            tmux.at_prompt(piped)
        return screen

    monkeypatch.setattr(TmuxBackend, "look", slow_look)
    monkeypatch.setattr(Observer, "quiet_for", 1.0)
    assert agent("tmux_wait", job=job).result == (0, "early\nlate")
