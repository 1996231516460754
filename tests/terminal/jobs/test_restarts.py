"""Jobs outlive the server that ran them, however it ends, and any server can take them up."""

import os
import signal
from pathlib import Path

import pytest

from tests.support.agent import in_process
from tests.support.logs import flags_of, log_folder, server_process, stopped
from tests.support.needs import needs_proc
from tests.support.tmux import BINARY, until
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings

pytestmark = pytest.mark.also_over_ssh

HELD = "echo early; until [ -e go ]; do sleep .02; done; seq 3000; (exit 7)"
WHOLE = "\n".join(["early", *map(str, range(1, 3001))])


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("ends", ["with no server", "under the next server"])
def test_a_job_is_whole_after_a_restart(reach, restart, tmux, pane, home, ending, ends):
    other = tmux.shell()
    with server_process(*flags_of(reach)) as first:
        assert first.run(pane, HELD, wait_for="early").job == 1
        os.kill(first.pid, ending)
    if ends == "with no server":
        (home / "go").touch()
        until(lambda: tmux.get(pane, "pane_pipe") == "0")
        tmux.type(tmux.at_prompt(pane), "echo afterwards")
    with restart() as second:
        assert second.run(other, "true").job == 2
        (home / "go").touch()
        reply = second("tmux_wait", job=1)
        assert (reply.result, "lost" in reply.facts) == ((7, WHOLE), False)
    until(lambda: not list(home.glob(".local/state/tmux-mcp/output/pane-*")))
    with restart() as third:
        assert third("tmux_read_output", job=1, start_line=3000).result == (7, "2999\n3000")
        assert [(each["job"], each["exit_code"]) for each in third("tmux_list_jobs").json] == [(1, 7), (2, 0)]


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_a_pane_s_job_is_taken_up_by_the_next_call_there(restart, shell):
    with restart() as first:
        job = first.run(shell, "sh -c 'echo up; exec sleep 99'", wait_for="up").job
    with restart() as second:
        assert f"(job {job})" in second.error("tmux_run_command", pane_id=shell, command="true")
        assert "up" in second("tmux_capture_pane", job=job).raw
        second("tmux_press_keys", job=job, keys=["C-c"])
        assert second("tmux_wait", job=job).result[0] == 130


def test_a_wait_or_a_key_in_the_pane_reports_an_earlier_server_s_job(restart, tmux, pane, home):
    other = tmux.shell()
    with restart() as first:
        first.run(pane, HELD, wait_for="early")
        first.run(other, "sh -c 'echo up; exec sleep 99'", wait_for="up")
    with restart() as second:
        assert second.press(other, "C-c").result[0] == 130
        began = []

        async def note(*progress):
            began.append(progress)

        waiting = second.begin("tmux_wait", on_progress=note, pane_id=pane)
        until(lambda: began)
        (home / "go").touch()
        assert waiting.result().result == (7, WHOLE)


def test_a_job_with_marks_on_the_screen_is_taken_up_too(restart, tmux, pane, home):
    tmux("pipe-pane", "-t", pane, f"cat >{home}/own.log")
    with restart() as first:
        job = first.run(
            pane, "echo a; until [ -e go ]; do sleep .02; done; echo b; (exit 7)", wait_for="a\n", timeout=1
        ).job
    (home / "go").touch()
    with restart() as second:
        assert second("tmux_wait", job=job).result == (7, "a\nb")
    assert tmux.get(pane, "pane_pipe") == "1"


@pytest.mark.parametrize("finished", [True, False])
def test_a_job_outlives_tmux_too(restart, tmux, pane, home, finished):
    with restart() as first:
        job = first.run(pane, HELD, wait_for="early").job
    log = log_folder(tmux, pane)
    if finished:
        (home / "go").touch()
        tmux.at_prompt(pane)
    tmux.stop_and_wait()
    until(lambda: not (log / "alive").exists())
    stranger = tmux.shell()
    with restart() as second:
        reply = second("tmux_wait", job=job)
        assert (reply.status, reply.text) == (("finished", WHOLE) if finished else ("pane_exited", "early"))
        assert second("tmux_list_jobs").json[0]["pane_id"] is None
    assert tmux.get(stranger, "pane_pipe") == "0"


def test_a_second_server_is_exact_in_a_pane_that_the_first_has_used(restart, tmux, pane, home):
    with restart() as first, restart() as second:
        first.run(pane, "true")
        reply = second.run(pane, "seq 5000")
        assert not {"markers", "lost"} & reply.facts.keys()
        assert first("tmux_read_output", job=reply.job, pattern="^(1|5000)$").text == "1:1\n5000:5000"
        job = first.run(pane, HELD, wait_for="early").job
        waits = [agent.begin("tmux_wait", job=job, pattern="3000") for agent in (first, second)]
        (home / "go").touch()
        assert [each.result().text.endswith("\n3000") for each in waits] == [True, True]
        assert second("tmux_wait", job=job).result[0] == 7


@needs_proc
def test_a_stopped_server_costs_tmux_nothing_and_keeps_nobody_out(reach, agent, tmux, pane):
    def tmux_megabytes():
        return int(Path(f"/proc/{tmux.get(pane, 'pid')}/statm").read_text().split()[1]) * 4096 / 1e6

    with server_process(*flags_of(reach)) as first:
        first.run(pane, "true")
        before = tmux_megabytes()
        with stopped(first.pid):
            tmux.type(tmux.at_prompt(pane), f"yes {'x' * 70} | head -c 20000000; echo; echo over$?")
            tmux.shows(pane, "over0")
            reply = agent.run(pane, "echo free")
            assert (reply.result, "markers" in reply.facts) == ((0, "free"), False)
            assert tmux_megabytes() < before + 10
        assert first.run(pane, "echo back").result == (0, "back")


def test_with_no_server_the_log_stays_bounded_and_the_reply_says_what_went(tmux, pane, home):
    def restart():
        return in_process(build_gate(Settings(socket=tmux.socket, tmux=BINARY)))

    with restart() as first:
        flood = f"until [ -e go ]; do sleep .02; done; yes {'x' * 70} | head -n 1200000; echo last; (exit 3)"
        job, log = first.run(pane, flood, timeout=0).job, log_folder(tmux, pane)
    (home / "go").touch()
    until(lambda: tmux.get(pane, "pane_pipe") == "0", 150)
    assert sum(path.stat().st_size for path in log.iterdir()) < 84e6
    with restart() as second:
        reply = second("tmux_wait", job=job)
        assert (reply.result[0], reply.facts["lost"], reply.text[-5:]) == (3, "output_that_outran_the_log", "\nlast")


def test_output_that_spans_the_log_s_files_is_exact(agent, restart, pane):
    reply = agent.run(pane, "seq -f '%070.0f' 200000", timeout=50)
    while reply.status == "running":
        reply = agent("tmux_wait", job=reply.job)
    with restart() as second:
        page = second("tmux_read_output", job=reply.job, pattern="^0*[0-9]*00000$")
    assert (page.facts["total_lines"], page.text) == ("200000", f"100000:{100000:070}\n200000:{200000:070}")


def test_a_server_killed_before_it_typed_leaves_a_job_that_never_started(gate, agent, restart, pane, monkeypatch):
    async def killed(*arguments):
        raise SystemError

    async def leave_it(*arguments):
        pass

    agent.run(pane, "true")
    with monkeypatch.context() as patch:
        patch.setattr("tmux_mcp.terminal.run.attempt.Attempt.paste", killed)
        patch.setattr("tmux_mcp.terminal.pane.watch.Watch.abandon", leave_it)
        agent.error("tmux_run_command", pane_id=pane, command="touch ran")
    with restart() as second:
        assert second.run(pane, "ls ran 2>/dev/null").text == ""
        monkeypatch.setattr("tmux_mcp.terminal.timing.COMMAND_START", 0.1)
        assert second("tmux_wait", job=2).facts["note"] == "never_started"
