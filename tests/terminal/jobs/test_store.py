"""What is kept of jobs, for how long, and who sees it."""

import json
import sqlite3
import stat
from contextlib import closing

import anyio
import pytest

from tests.support.agent import in_process
from tests.support.tmux import until
from tmux_mcp import BadInput, Caller, NotFound, Settings, build_gate
from tmux_mcp.terminal.pane import history


@pytest.fixture
def state(home):
    return home / "state"


@pytest.fixture
def start(reach, state):
    return lambda **options: in_process(build_gate(Settings(**reach | options, state_dir=str(state))))


def files_with(text, *folders):
    def holds(path):
        try:
            return path.is_file() and text.encode() in path.read_bytes()
        except FileNotFoundError:
            return False

    try:
        return [path for folder in folders for path in folder.rglob("*") if holds(path)]
    except FileNotFoundError:  # a log went as it was listed
        return files_with(text, *folders)


def test_listing(agent, tmux, pane, home):
    other = tmux.shell(session="other")
    for where, command in ((pane, "true"), (other, "(exit 3)"), (pane, "false")):
        agent.run(where, command)
    agent.run(other, "sleep 99", timeout=0)

    def listed(**arguments):
        return [each["job"] for each in agent("tmux_list_jobs", **arguments).json]

    assert (listed(), listed(limit=2), listed(pane_id=pane), listed(session_name="other")) == (
        [1, 2, 3, 4],
        [3, 4],
        [1, 3],
        [2, 4],
    )
    assert (listed(failed=True), listed(running=True), listed(failed=True, limit=1)) == ([2, 3], [4], [3])
    _, failed, _, running = agent("tmux_list_jobs").json
    assert failed | {"started": 0, "seconds": 0} == {
        "job": 2,
        "pane_id": other,
        "by": "agent",
        "command": "(exit 3)",
        "cwd": str(home),
        "status": "finished",
        "exit_code": 3,
        "started": 0,
        "seconds": 0,
    }
    assert (running["status"], running["exit_code"], running["seconds"] >= 0) == ("running", None, True)


def test_a_list_fits_a_reply_and_says_so(agent, pane):
    for number in range(50):
        agent.run(pane, f": {number} {'x' * 400}")
    listed = agent("tmux_list_jobs", limit=50)
    assert (len(listed.raw) < 16_100, listed.json[0]["omitted_earlier"], listed.json[-1]["job"]) == (True, True, 50)


def test_files_are_private(start, state, pane):
    with start() as agent:
        agent.run(pane, "echo text")
        agent("tmux_list_jobs")
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (state, *state.rglob("*"))} == {0}


def test_the_command_line_lists_and_forgets_and_ids_are_not_reused(start, cli, state, pane):
    with start() as agent:
        agent.run(pane, "echo private-words; false")
    assert cli("jobs").output.split("\n")[1].split()[::4][:2] == ["1", "finished"]
    assert json.loads(cli("jobs", "--json").output)["command"] == "echo private-words; false"
    assert cli("call", "tmux_read_output", "job=1").output.endswith("\nprivate-words\n")
    with start() as agent:
        assert agent("tmux_read_output", job=1).text == "private-words"
        assert "Removed 1" in cli("jobs", "--forget").output
        until(lambda: not files_with("private-words", state))
        assert "not found" in agent.error("tmux_read_output", job=1)
        assert agent.run(pane, "true").job == 2


def test_keeping_nothing(start, state, home, pane):
    with start(keep_output="0") as agent:
        job = agent.run(pane, "echo private-words; seq 9000; (exit 2)").job
        agent("tmux_list_jobs")
        assert agent("tmux_read_output", job=job, max_lines=1).text == "private-words"
        agent.run(pane, "echo private-words; sleep 99", wait_for="words")
    until(lambda: not files_with("private-words", state, home.parent / "tmp"))
    with start() as agent:
        reply = agent("tmux_wait", job=job)
        assert (reply.result, reply.facts["lost_lines"]) == ((2, ""), "9001")


def test_a_job_goes_when_its_time_is_up(start, state, pane):
    with start(keep_output="1s") as agent:
        job = agent.run(pane, "echo private-words").job
        until(lambda: agent.attempt("tmux_read_output", job=job).is_error)
        until(lambda: not files_with("private-words", state / "jobs.sqlite3") and not list(state.glob("output/job-*")))


@pytest.mark.parametrize(
    ("given", "seconds"), [("0", 0), ("90", 90), ("30m", 1800), (" 1.5 Hours", 5400), ("7d", 604_800)]
)
def test_durations(given, seconds):
    assert Settings(keep_output=given).keep_seconds == seconds


@pytest.mark.parametrize("given", ["", "-1", "soon", "1w", "5ms"])
def test_bad_durations(given):
    with pytest.raises(BadInput, match="--keep-output"):
        build_gate(Settings(keep_output=given))


def test_the_oldest_output_makes_room(start, state, pane, monkeypatch):
    monkeypatch.setattr(history, "_ALL_OUTPUT_BYTES", 1)
    with start() as agent:
        old, new = (agent.run(pane, "seq 100; false").job for _ in range(2))
        agent("tmux_list_jobs")
        gone, kept = (agent("tmux_read_output", job=job) for job in (old, new))
    assert (gone.result, gone.facts["lost_lines"], kept.text[-3:]) == ((1, ""), "100", "100")
    assert len(list(state.glob("output/job-*"))) == 1


@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_a_store_that_cannot_be_used_is_reported_and_left_alone(start, state, pane, cli, fault, caplog):
    state.mkdir()
    path = state / "jobs.sqlite3"
    if fault == "damaged":
        path.write_bytes(b"not a database" * 500)
    else:
        with closing(sqlite3.connect(path)) as newer:
            newer.execute("PRAGMA user_version = 2")
    before, ids = path.read_bytes(), []
    for _ in range(2):
        with start() as agent:
            reply = agent.run(pane, "echo runs; false")
            assert (reply.result, reply.facts["stored"]) == ((1, "runs"), "no")
            assert agent("tmux_read_output", job=reply.job).text == "runs"
            assert str(path) in agent.error("tmux_list_jobs")
            ids.append(reply.job)
    assert str(path) in cli("jobs", "--forget").output
    assert (path.read_bytes(), ids[0] < ids[1], str(path) in caplog.text) == (before, True, True)


def test_a_version_1_store_opens(start, state, reach):
    """As the first release wrote it."""
    (state / "output").mkdir(parents=True)
    (state / "output/job-5-00000000.txt").write_text("one\ntwo\n")
    with closing(sqlite3.connect(state / "jobs.sqlite3")) as old, old:
        old.executescript(
            "PRAGMA user_version = 1; CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, owner, place, pane_id,"
            " session, server_pid, server_started, pane_pid, shell_pid, command, cwd, started, nonce, ending, prompt,"
            " alternate_screen, log, log_offset, receipt, keep, later_sessions, status, exit_code, ended, has_run,"
            " overran, lost, dropped_frames, lost_lines, lost_bytes, lines, bytes, output, expires, note,"
            " outer_prompt)"
        )
        old.execute(
            "INSERT INTO jobs VALUES (5, '', ?, '%1', 'work', 1, 1, 2, 2, 'make', '/', 1e9, 'abcd', 'NONE', '$ ', 0,"
            " '/x', 0, NULL, 60, '', 'finished', 2, 1e9, 1, 0, NULL, 0, 0, 0, 2, 8, 'job-5-00000000.txt', 1e11,"
            " NULL, '')",
            [reach["socket"]],
        )
    with start() as agent:
        assert agent("tmux_wait", job=5).result == (2, "one\ntwo")


def test_another_tmux_s_jobs_and_another_token_s_are_not_shown(start, reach, state, pane, home):
    async def as_token(name, tool, **arguments):
        gate = build_gate(Settings(**reach, state_dir=str(state)))
        try:
            return await gate.call(Caller(f"token:{name}", name), tool, arguments)
        finally:
            await gate.close()

    with start() as agent:
        agent.run(pane, "echo mine")
    anyio.run(lambda: as_token("a", "tmux_run_command", pane_id=pane, command="echo theirs"))
    assert anyio.run(lambda: as_token("a", "tmux_read_output", job=2)).endswith("theirs")
    assert anyio.run(lambda: as_token("b", "tmux_list_jobs")) == "[]"
    for job in (1, 2):
        with pytest.raises(NotFound):
            anyio.run(lambda job=job: as_token("b", "tmux_wait", job=job))
    with start(socket=str(home / "elsewhere")) as agent:
        assert (agent("tmux_list_jobs").json, agent.attempt("tmux_wait", job=1).is_error) == ([], True)


def test_a_policy_hides_sessions_and_secrets_in_stored_jobs(start, governed, tmux, pane):
    hidden, closed = tmux.shell(session="prod"), tmux.shell(session="prod2")
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
    with start() as agent:
        for where in (hidden, closed, pane):
            agent.run(where, f"echo {secret}")
    tmux("kill-pane", "-t", closed)
    agent = governed("sessions: {deny: [prod*]}\nredact: true")
    listed = agent("tmux_list_jobs")
    assert ([each["job"] for each in listed.json], secret in listed.raw) == ([3], False)
    assert secret not in agent("tmux_read_output", job=3).raw
    for job in (1, 2):
        agent.denial("tmux_read_output", job=job)
        agent.denial("tmux_wait", job=job)
    agent.denial("tmux_list_jobs", session_name="prod")


@pytest.mark.also_over_ssh
def test_the_folder_is_given_at_first_and_when_it_changes(agent, shell, home):
    (home / "a b%é").mkdir()
    commands = ("true", "true", "cd a*", "true", "cd /; exit 1", "cd ..")
    told = [agent.run(shell, command).facts.get("cwd") for command in commands]
    assert told == [str(home), None, f"{home}/a%20b%25é", None, None, str(home)]


def test_a_folder_s_name_cannot_break_out_of_its_mark(agent, pane, home):
    (home / "a\x07b\nc").mkdir()
    reply = agent.run(pane, "cd a?b?c")
    assert (reply.result, reply.facts["cwd"].startswith(f"{home}/a")) == ((0, ""), True)


@pytest.mark.parametrize("then", ["respawn-pane", "kill-pane"])
def test_a_job_stays_hidden_once_its_pane_was_in_a_hidden_session(governed, tmux, pane, then):
    tmux.shell()
    agent = governed("sessions: {deny: [prod*]}")
    job = agent.run(pane, "echo up; cat", wait_for="up").job
    tmux("rename-session", "-t", "work", "prod")
    if then == "kill-pane":
        agent.denial("tmux_read_output", job=job)
    tmux(then, *["-k"] * (then == "respawn-pane"), "-t", pane)
    for each in (agent, governed("sessions: {deny: [prod*]}")):
        each.denial("tmux_read_output", job=job)
        assert each("tmux_list_jobs").json == []


def test_a_job_is_kept_as_the_server_that_began_it_said(start, state, pane, home):
    with start(keep_output="0") as private, start() as other:
        job = private.run(pane, "echo up; until [ -e go ]; do sleep .02; done; echo private-words", wait_for="up").job
        other("tmux_list_jobs")
        (home / "go").touch()
        assert [each("tmux_wait", job=job).result[0] for each in (private, other)] == [0, 0]
    until(lambda: not files_with("private-words", state))


def test_an_id_keeps_its_meaning_when_the_store_is_removed(start, state, tmux, pane):
    with start() as first:
        old = first.run(pane, "echo old; (exit 7)").job
        first("tmux_list_jobs")
        for path in state.glob("jobs.sqlite3*"):
            path.unlink()
        with start() as second:
            assert second.run(tmux.shell(), "echo new").job == old
        assert "not found" in first.error("tmux_wait", job=old)
        assert first.run(pane, "true").job > old
