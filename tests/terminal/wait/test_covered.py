"""A wait tells new output from what a reply has covered, and its reply is small and holds the match."""

import os

import pytest

from tests.support.agent import in_process
from tests.support.tmux import until
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings

WATCHERS = {"appends": "", "clears": r"\033[H\033[2J", "full screen": r"\033[?1049h\033[H\033[2Jrun $((n+=1))"}


@pytest.fixture
def watcher(home):
    """Its command. It says `listening` at its start, and at each `restart`."""
    os.mkfifo(home / "changes")

    def command(style="appends"):
        move = r"\033[$((n+2));1H" if style == "full screen" else ""
        says = f'printf "{WATCHERS[style]}{move}listening\\n"'
        (home / "watch").write_text(f"exec 3<>changes; while {says}; do read _ <&3; done")
        return "sh watch"

    return command


@pytest.fixture
def restart(home):
    return lambda: (home / "changes").write_text("\n")


@pytest.mark.parametrize("by", ["job", "pane_id"])
@pytest.mark.parametrize("style", WATCHERS)
def test_only_new_waits_for_the_line_to_come_again(agent, pane, watcher, restart, style, by):
    started = agent.run(pane, watcher(style), wait_for="listening")
    waiting = {by: started.job if by == "job" else pane, "pattern": "listening"}
    assert started.status == "matched" and "note" not in started.facts
    assert agent("tmux_wait", **waiting).facts["note"] == "matched_earlier"
    assert agent("tmux_wait", **waiting, only_new=True, timeout=0.1).status == "running"
    for only_new in (True, False):
        restart()
        if not only_new:
            until(lambda: "note" not in agent("tmux_wait", **waiting).facts)
            continue
        again = agent("tmux_wait", **waiting, only_new=True)
        assert (again.status, again.text.count("listening"), again.facts.get("note")) == ("matched", 1, None)


@pytest.mark.parametrize("piped", [False, True])
def test_only_new_in_the_persons_pane(agent, tmux, pane, watcher, restart, piped):
    if piped:  # so there is no stream
        tmux("pipe-pane", "-t", pane, "cat >/dev/null")
    tmux.type(pane, watcher())
    tmux.shows(pane, "listening")
    waiting = {"pane_id": pane, "pattern": "listening", "only_new": True}
    assert agent("tmux_wait", **waiting, timeout=0.1).status == "running"
    restart()
    assert agent("tmux_wait", **waiting).text == "listening"
    assert agent("tmux_wait", **waiting, timeout=0.1).status == "running"
    assert agent("tmux_wait", pane_id=pane, pattern="listening").facts["note"] == "matched_earlier"


def test_a_capture_covers_what_it_showed_and_no_more(agent, tmux, pane, watcher, restart):
    tmux.type(pane, watcher())
    tmux.shows(pane, "listening")
    agent("tmux_capture_pane", pane_id=pane)
    restart()
    tmux.shows(pane, "listening\nlistening")
    assert agent("tmux_wait", pane_id=pane, pattern="listening", only_new=True, timeout=0).text == "listening"


def test_only_new_after_the_server_has_restarted(agent, reach, pane, watcher):
    with in_process(build_gate(Settings(**reach))) as earlier:
        job = earlier.run(pane, watcher(), wait_for="listening").job
    assert agent("tmux_wait", job=job, pattern="listening", only_new=True, timeout=0.1).status == "running"


def test_a_line_that_a_reply_held_in_part_is_new(agent, pane):
    job = agent.run(pane, "printf liste; read -s; echo ning; read", wait_for="liste").job
    agent("tmux_send_keys", pane_id=pane, keys="Enter", literal=True)
    assert agent("tmux_wait", job=job, pattern="listening", only_new=True).status == "matched"


def test_a_match_far_back_is_in_the_reply(agent, pane):
    noise = "seq -f 'compiling module number %g' 900"
    job = agent.run(pane, f"{noise}; echo warning: old api; {noise}").job
    reply = agent("tmux_wait", job=job, pattern="warning:", max_chars=600)
    assert reply.text.startswith("[matched] warning: old api\n") and len(reply.text) <= 600


def test_a_match_in_a_long_line_is_in_the_reply(agent, pane):
    job = agent.run(pane, "seq -s, 20000").job
    assert ",9999,10000,10001," in agent("tmux_wait", job=job, pattern=r",10{4},", regex=True).text


@pytest.mark.parametrize("max_chars", [1, 100, 1000, 50_000])
def test_max_chars(agent, pane, max_chars):
    reply = agent.run(pane, "seq 20000", max_chars=max_chars)
    assert max_chars * 0.9 <= len(reply.text) <= max_chars and "20000".endswith(reply.text[-5:])
    if omitted := reply.facts.get("omitted_lines"):
        assert int(omitted) + sum(map(str.isdigit, reply.text.split("\n"))) == 20000
    assert len(agent.submit(pane, "seq 20000", max_chars=max_chars).text) <= max_chars


def test_a_running_reply_that_is_cut_keeps_only_its_end(agent, tmux, pane):
    job = agent.run(pane, "sleep 0.2; seq 20000; sleep 100", timeout=0).job
    replies = []
    until(lambda: replies.append(agent("tmux_wait", job=job, timeout=0.5)) or replies[-1].text.endswith("20000"))
    assert replies[-1].status == "running" and len(replies[-1].text) <= 2000 and replies[-1].facts["omitted_lines"]
