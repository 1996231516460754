"""Jobs that go on, or end without a mark, while no server is there to see it."""

import os
import signal

import pytest

from tests.support.logs import children
from tests.support.tmux import PROMPT, until
from tmux_mcp.backends.logs.local import LocalLogFiles

HELD = "echo up; until [ -e go ]; do sleep .02; done; echo ERROR"


def test_a_long_job_is_logged_to_its_end(restart, tmux, pane):
    """It outlasts the writer's check that it began, and prints the code of its own end mark on the way."""
    with restart() as first:
        job = first.run(pane, "declare -f; sleep 16; echo ERROR; false", timeout=0).job
    until(lambda: tmux.get(pane, "pane_pipe") == "0")
    with restart() as second:
        reply = second("tmux_wait", job=job)
    assert (reply.result[0], reply.text[-6:], "lost" in reply.facts) == (1, "\nERROR", False)


def test_a_job_inside_a_relay_ends_with_the_relay(restart, tmux, pane):
    with restart() as first:
        outer = first.run(pane, "script -qc bash /dev/null").job
        inner = first.run(pane, "echo up; sleep 99", wait_for="up").job
    os.kill(int(children(tmux.get(pane, "pane_pid"), "script")[0]), signal.SIGKILL)
    tmux.type(tmux.at_prompt(pane), "echo person$?")
    tmux.shows(pane, "person137")
    with restart() as second:
        assert second("tmux_wait", job=outer).result[0] == 137
        reply = second("tmux_wait", job=inner)
    assert (reply.facts["note"], "person" in reply.text) == ("ended_without_exit_code", False)


@pytest.mark.parametrize("how", ["exec", "respawn"])
def test_output_that_may_be_a_later_command_s_is_marked(restart, tmux, pane, home, how):
    with restart() as first:
        job = first.run(pane, f"{HELD}; exec bash", wait_for="up").job
    (home / "go").touch() if how == "exec" else tmux("respawn-pane", "-k", "-t", pane)
    tmux.type(tmux.at_prompt(pane), "echo person$?")
    tmux.shows(pane, f"person0\n{PROMPT}")
    with restart() as second:
        assert second("tmux_wait", job=job).facts["extra"] == "may_include_later_output"


def test_a_job_that_replaced_its_shell_does_not_take_in_the_next_job(restart, tmux, pane, home):
    with restart() as first, restart() as second:
        second.run(pane, "true")
        job = first.run(pane, f"{HELD}; exec bash", wait_for="up").job
        (home / "go").touch()
        tmux.shows(pane, f"ERROR\n{PROMPT}")
        second.run(pane, "echo next$?")
        assert "next0" not in first("tmux_wait", job=job).text


@pytest.mark.parametrize("server", ["runs", "has gone"])
def test_the_end_of_a_pane_does_not_erase_a_loss(restart, tmux, pane, home, server):
    tmux.shell()
    with restart() as first:
        agent = first if server == "runs" else None
        with restart() as brief:
            job = (agent or brief).run(pane, f"{HELD}; sleep 99", wait_for="up").job
        tmux("pipe-pane", "-t", pane, f"cat >{home}/own.log")
        until(lambda: not list(home.glob(".local/state/tmux-mcp/output/*/alive")))
        (home / "go").touch()
        tmux.shows(pane, "\nERROR")
        tmux("kill-pane", "-t", pane)
        reply = first("tmux_wait", job=job)
    assert (reply.status, reply.facts["lost"]) == ("pane_exited", "output_after_the_pipe_was_taken")


def test_a_stretch_that_no_reader_got_stays_reported(restart, tmux, pane, home, monkeypatch):
    async def no_log(*arguments):
        return None

    with restart() as first:
        job = first.run(pane, f"{HELD}; until [ -e end ]; do sleep .02; done", wait_for="up").job
    with restart() as second:
        with monkeypatch.context() as few_descriptors:
            few_descriptors.setattr(LocalLogFiles, "create", no_log)
            second("tmux_wait", job=job, timeout=0)
        (home / "go").touch()
        tmux.shows(pane, "\nERROR")
        second("tmux_wait", pane_id=pane, timeout=0)
        (home / "end").touch()
        reply = second("tmux_wait", job=job)
    assert (reply.result[0], "ERROR" in reply.text or "lost" in reply.facts) == (0, True)


def test_marks_that_were_cleared_off_the_screen(restart, tmux, pane, home, monkeypatch):
    tmux("pipe-pane", "-t", pane, f"cat >{home}/own.log")
    with restart() as first:
        job = first.run(pane, HELD, wait_for="up").job
    (home / "go").touch()
    tmux.type(tmux.at_prompt(pane), "clear")
    until(lambda: tmux.screen(pane) == PROMPT)
    tmux("clear-history", "-t", pane)
    monkeypatch.setattr("tmux_mcp.terminal.timing.COMMAND_START", 0.1)
    with restart() as second:
        assert second("tmux_wait", job=job).facts["lost"] == "start_of_output_left_the_scrollback"
