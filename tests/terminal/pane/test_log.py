"""A pane's log, as a server follows it."""

from tests.support.tmux import until
from tmux_mcp.backends.logs.changes import FolderChanges


def test_it_is_polled_where_the_system_reports_no_changes(agent, tmux, pane, monkeypatch):
    monkeypatch.setattr(FolderChanges, "listen", lambda *arguments: None)
    reply = agent.run(pane, "echo a; sleep 0.3; seq 100000 | tail -n 2; false")
    assert (reply.result, "markers" in reply.facts) == ((1, "a\n99999\n100000"), False)
    job = agent.run(pane, "echo up; sleep 99", wait_for="up").job
    tmux("kill-pane", "-t", pane)
    reply = agent("tmux_wait", job=job)
    assert (reply.status, reply.text, "lost" in reply.facts) == ("pane_exited", "up", False)


def test_an_option_that_names_some_other_folder_is_not_taken_for_a_log(agent, tmux, pane, home):
    tmux("pipe-pane", "-t", pane, f"cat >{home}/own.log")
    tmux("set", "-p", "-t", pane, "@tmux-mcp-log", str(home).encode().hex())
    assert agent.run(pane, "echo text").facts["markers"] == "visible"
    until(lambda: "text" in (home / "own.log").read_text())


def test_a_wait_finds_its_text_in_a_frame_that_was_replaced_at_once(agent, pane):
    job = agent.run(pane, r"printf '\033[H\033[2Jready\n\033[H\033[2Jnext\n'; sleep 99", wait_for="next").job
    reply = agent("tmux_wait", job=job, pattern="ready")
    assert (reply.status, reply.text, reply.facts["dropped_frames"]) == ("matched", "[matched] ready\nnext", "1")


def test_a_frame_is_given_whole_after_an_earlier_one_was_reported(agent, pane, home):
    frames = "clear; seq 1000; until [ -e go ]; do sleep .02; done; clear; seq 2001 3100"
    job = agent.run(pane, frames, wait_for="1000").job
    (home / "go").touch()
    assert agent("tmux_wait", job=job).result == (0, "\n".join(map(str, range(2001, 3101))))
