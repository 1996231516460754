import json
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest

from tests.support.agent import over_stdio
from tests.support.tmux import until
from tmux_mcp.policy.audit import AuditLog, generations


def test_one_line_for_every_call(governed, audited, tmux, pane, home, cli):
    agent = governed("tmux_kill_pane: {rules: [{name: keep, action: deny}]}")
    agent("tmux_run_command", session_name="work", command="echo 'a\n\x1b[2J'")
    agent.denial("tmux_kill_pane", pane_id=pane)
    agent.error("tmux_wait", pane_id="%9")
    agent.error("no_such_tool")
    waiting = agent.begin("tmux_run_command", pane_id=pane, command="sleep 99")
    tmux.runs(pane, "sleep")
    waiting.cancel()
    until(lambda: len(audited()) == 5)

    lines = audited()
    assert [(line["tool"], line["pane"], line["verdict"], line["rule"], line["outcome"]) for line in lines] == [
        ("tmux_run_command", pane, "allow", None, "ok"),
        ("tmux_kill_pane", pane, "deny", "keep", "denied"),
        ("tmux_wait", None, None, None, "error"),
        ("no_such_tool", None, None, None, "error"),
        ("tmux_run_command", pane, "allow", None, "cancelled"),
    ]
    assert lines[0]["arguments"] == {"session_name": "work", "command": "echo 'a\n\x1b[2J'"}
    assert (lines[0]["version"], lines[0]["client"]) == (1, "mcp")
    assert lines[0]["duration_ms"] > 0 and datetime.fromisoformat(lines[0]["time"]).tzinfo
    assert stat.S_IMODE((home / "state/audit.jsonl").stat().st_mode) == 0o600

    assert len(cli("audit", color=True).output.splitlines()) == 5
    assert "\x1b" not in cli("audit", color=True).output
    assert json.loads(cli("audit", "--verdict", "deny", "--json").output) == lines[1]
    assert json.loads(cli("audit", "--tool", "tmux_run_command", "-n1", "--json").output) == lines[4]


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_what_is_typed_at_a_password_prompt_is_never_stored(governed, shell, home):
    agent = governed("tmux_send_keys: {rules: [{action: require_approval}]}")
    job = agent.run(shell, "read -s -p Password: p; echo; echo ${#p}").job
    agent.denial("tmux_send_keys", pane_id=shell, keys="hunter2")
    agent.error("tmux_run_command", pane_id=shell, command="hunter2")
    agent.error("tmux_send_text", pane_id=shell, txt="hunter2")
    agent.error("tmux_send_text", pane_id="%99", text="hunter2")
    agent.press(shell, "é", timeout=0)
    agent.submit(shell, "hunter2")
    assert agent("tmux_wait", job=job).text.endswith("8")
    stored = b"".join(path.read_bytes() for path in (home / "state").rglob("*") if path.is_file())
    assert b"hunter2" not in stored and b"u00e9" not in stored


def test_audit_without_a_policy(tmux, home):
    with over_stdio(*tmux.flags, "--audit", str(home / "calls.jsonl")) as agent:
        agent("tmux_list_sessions")
    assert json.loads((home / "calls.jsonl").read_text())["tool"] == "tmux_list_sessions"


def test_a_log_that_cannot_be_written_stops_calls(governed, home):
    agent = governed("recommended")
    (home / "state/audit.jsonl").unlink()
    (home / "state/audit.jsonl").mkdir()
    assert "audit log" in agent.denial("tmux_create_session")


def test_rotation_under_concurrent_writers_loses_no_line(home):
    def write(writer):
        log = AuditLog(home / "log", rotate_at=100_000)
        for number in range(100):
            log.append({"id": [writer, number], "padding": "x" * 1000})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    files = [path for path in generations(home / "log") if path.exists()]
    ids = [json.loads(line)["id"] for path in files for line in path.read_text().splitlines()]
    assert sorted(ids) == [[writer, number] for writer in range(4) for number in range(100)]
    assert max(path.stat().st_size for path in files) <= 100_000


def test_following_across_a_rotation(home):
    log = AuditLog(home / "log", rotate_at=35)
    log.append({"tool": "first"})
    command = [sys.executable, "-m", "tmux_mcp", "audit", "--audit", log.path, "--follow", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as follower:
        try:
            assert json.loads(follower.stdout.readline()) == {"tool": "first"}
            for name in ("second", "third"):
                log.append({"tool": name})
                assert json.loads(follower.stdout.readline()) == {"tool": name}
        finally:
            follower.kill()


def serving(tmux, home):
    """A server as its own process, which writes its id to a file."""
    start = ("/bin/sh", "-c", 'echo $$ >pid; exec "$0" -m tmux_mcp "$@"', sys.executable)
    return over_stdio(*tmux.flags, "--policy", "careful", "--state-dir", str(home / "state"), command=start)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_call_is_on_record_once_though_the_server_is_killed(tmux, pane, home, audited, cli, ending):
    with serving(tmux, home) as agent:
        agent("tmux_list_panes")
        agent.begin("tmux_run_command", pane_id=pane, command="sleep 99")
        tmux.runs(pane, "sleep")
        os.kill(int((home / "pid").read_text()), ending)
        until(lambda: len(audited()) > 1)
    assert len(cli("audit").output.splitlines()) == 2
    assert (audited()[1]["arguments"]["command"], audited()[1]["outcome"]) == ("sleep 99", "interrupted")


def test_a_line_that_a_crash_of_the_machine_left_is_added_once(home, cli):
    left = home / "state/.audit.jsonl.running/left"
    left.mkdir(parents=True)
    (left / "owner.lock").touch()
    (left / "000000000001.v1").write_text('{"tool": "tmux_send_text", "outcome": "interrupted"}\n')
    assert [len(cli("audit", "--json").output.splitlines()) for _ in range(2)] == [1, 1]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_the_first_call_is_denied_if_the_disk_is_full(tmux, pane, home, cli):
    (home / "log").symlink_to("/dev/full")
    called = cli("--audit", home / "log", "call", "tmux_run_command", f"pane_id={pane}", "command=touch ran")
    assert "audit log" in called.stderr and "No space left" in called.stderr
    assert "touch" not in tmux.screen(pane)
