import dataclasses

import pytest

from tests.support.agent import in_process
from tests.support.tmux import until

pytestmark = pytest.mark.also_over_ssh


def test_output_from_before_the_wait_counts_even_behind_a_flood(agent, pane):
    agent("tmux_send_keys", pane_id=pane, keys="echo needle$?; seq 500000")
    assert agent("tmux_wait", pane_id=pane, pattern="\n500000").status == "matched"
    reply = agent("tmux_wait", pane_id=pane, pattern="needle0", timeout=0)
    assert reply.status == "matched"
    assert int(reply.facts["omitted_lines"]) > 490_000


def test_a_pattern_in_the_middle_of_a_flood(agent, pane):
    agent("tmux_send_keys", pane_id=pane, keys="seq 1000000")
    assert agent("tmux_wait", pane_id=pane, pattern=r"^7{6}$", regex=True).status == "matched"


@pytest.mark.parametrize("padding", ["", "x" * 200])
def test_the_echo_is_not_output(agent, shell, home, padding):
    agent(
        "tmux_send_keys",
        pane_id=shell,
        keys=f"sh -c 'until [ -e go ]; do sleep 0.02; done; echo DONE' {padding}",
    )
    assert agent("tmux_wait", pane_id=shell, pattern="DONE", timeout=0.5).status == "running"
    (home / "go").touch()
    assert agent("tmux_wait", pane_id=shell, pattern="DONE").status == "matched"


def test_the_echo_of_a_line_typed_in_pieces_is_not_output(agent, shell):
    agent("tmux_send_text", pane_id=shell, text="true DO")
    agent("tmux_send_text", pane_id=shell, text="NE")
    assert agent.press(shell, "Enter", wait_for="DONE", timeout=0.4).status == "running"


@pytest.mark.parametrize("modes", ["echo", "-echo"])
def test_an_answer_equal_to_the_input_is_output(agent, tmux, modes):
    pane = tmux.start(f"stty {modes}; exec cat")
    tmux.runs(pane, "cat")
    assert agent.submit(pane, "hello", wait_for="hello").status == "matched"


def test_output_from_before_typing_does_not_count(agent, tmux, pane):
    agent.run(pane, "echo old")
    agent("tmux_send_keys", pane_id=pane, keys="true")
    assert agent("tmux_wait", pane_id=pane, pattern="old", timeout=0.3).status == "running"


def test_without_typing_the_screen_counts_and_so_does_new_output(agent, tmux, pane, home):
    tmux.type(pane, "echo old$?; until [ -e go ]; do sleep 0.02; done; echo new$?; seq 100")
    tmux.shows(pane, "old0")
    reply = agent("tmux_wait", pane_id=pane, pattern="old0", timeout=0)
    assert (reply.status, "old0" in reply.text) == ("matched", True)
    waiting = agent.begin("tmux_wait", session_name="work", pattern="\n100")
    (home / "go").touch()
    assert waiting.result().status == "matched"


def test_idle(agent, pane):
    agent("tmux_send_keys", pane_id=pane, keys="for i in 1 2 3; do echo tick$i; sleep 0.1; done; sleep 99")
    reply = agent("tmux_wait", pane_id=pane, idle=1.5)
    assert (reply.status, reply.text.split("\n")[-1]) == ("idle", "tick3")


def test_with_no_condition_a_wait_ends_at_the_prompt_or_a_question(agent, pane):
    agent("tmux_send_keys", pane_id=pane, keys="sleep 0.5; echo slept$?")
    reply = agent("tmux_wait", pane_id=pane)
    assert (reply.status, "slept0" in reply.text) == ("idle", True)
    agent("tmux_send_keys", pane_id=pane, keys="sleep 0.5; read -p 'go? ' a")
    assert agent("tmux_wait", pane_id=pane).status == "needs_input"


def test_a_new_question_ends_a_wait_for_text(agent, pane):
    assert agent.run(pane, "sleep 0.2; read -p 'go? ' a", wait_for="never").status == "needs_input"
    assert agent("tmux_wait", pane_id=pane, pattern="never", timeout=0.5).status == "running"


def test_a_job_that_fails_ends_a_wait_for_text(agent, pane):
    assert agent.run(pane, "echo crashed; false", wait_for="listening").result == (1, "crashed")


def test_output_of_something_left_in_the_background(agent, pane, home):
    agent.run(pane, "(until [ -e go ]; do sleep 0.02; done; echo listening) &")
    waiting = agent.begin("tmux_wait", pane_id=pane, pattern="listening")
    (home / "go").touch()
    assert waiting.result().status == "matched"


@pytest.mark.parametrize("remain", ["on", "off"])
def test_a_pane_that_exits_ends_any_wait(agent, tmux, pane, remain):
    tmux("set", "-g", "remain-on-exit", remain)
    reply = agent.submit(pane, "echo bye$?; sleep 0.1; exit 3", wait_for="never")
    assert (reply.status, "bye0" in reply.text) == ("pane_exited", True)


def test_a_long_output_is_not_given_twice(agent, pane, home):
    first = agent.run(pane, "seq 1000; until [ -e go ]; do sleep 0.02; done; echo end", wait_for="1000\n")
    (home / "go").touch()
    rest = agent("tmux_wait", job=first.job)
    assert (rest.facts["start_line"], rest.result) == ("1000", (0, "1000\nend"))


def test_a_long_wait_sends_progress(agent, pane):
    seen = []

    async def progress(done, total, message):
        seen.append(done)

    waiting = agent.begin("tmux_wait", on_progress=progress, pane_id=pane, pattern="never")
    until(lambda: len(seen) >= 2)
    waiting.cancel()
    assert seen[0] < seen[1]


def test_the_tap_is_given_back_and_the_scrollback_serves_after(gate, tmux, pane, home):
    brief = dataclasses.replace(gate, terminal=dataclasses.replace(gate.terminal, hold_seconds=0.1))
    with in_process(brief) as agent:
        agent("tmux_send_keys", pane_id=pane, keys="until [ -e go ]; do sleep 0.02; done; echo late; seq 50")
        until(lambda: tmux.get(pane, "pane_pipe") == "0")
        assert agent("tmux_wait", pane_id=pane, pattern="late", timeout=0).status == "running"
        until(lambda: tmux.get(pane, "pane_pipe") == "0")
        (home / "go").touch()
        tmux.shows(pane, "\n50")
        assert agent("tmux_wait", pane_id=pane, pattern="late", timeout=0).status == "matched"


def test_a_restarted_tmux_is_a_new_world(agent, tmux, pane):
    job = agent.run(pane, "sleep 99", timeout=0).job
    tmux.stop_and_wait()
    assert agent("tmux_wait", job=job).status == "pane_exited"
    tmux.shell(session="new")
    assert agent("tmux_run_command", session_name="new", command="echo fresh").result == (0, "fresh")


def test_a_job_already_reported_does_not_answer_for_the_pane(agent, tmux, pane):
    agent.run(pane, "echo old")
    tmux.type(tmux.at_prompt(pane), "sleep 0.5; echo new$?")
    tmux.shows(pane, "sleep")
    reply = agent("tmux_wait", pane_id=pane)
    assert (reply.status, "new0" in reply.text) == ("idle", True)


def test_a_match_comes_with_the_screen_before_it_and_each_line_once(agent, tmux, home):
    pane = tmux.start("echo before; until [ -e go ]; do sleep .02; done; echo between; echo ready; exec sleep 99")
    tmux.shows(pane, "before")
    began = []

    async def note(*progress):
        began.append(progress)

    waiting = agent.begin("tmux_wait", on_progress=note, pane_id=pane, pattern="ready")
    until(lambda: began)
    (home / "go").touch()
    assert (waiting.result().status, waiting.result().text) == ("matched", "before\nbetween\nready")
