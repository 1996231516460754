"""Each agent as a program that a client launches, prompts and reads."""

import os
import re
import subprocess
import threading

import pytest

from tests.support import agent_screens
from tests.support.mock_model import Say, Shell
from tests.support.tmux import until
from tmux_mcp.programs import lookup

pytestmark = pytest.mark.timeout(1800)

ROUNDS = int(os.environ.get("TEST_ROUNDS", "6"))
PROMPTS = ["{}", "{} and\nmore\n\nlines", "{} " + "word " * 400 + "end", "{} ends in \\", "{} see @proj", "{} é 日本"]
RECORD = os.environ.get("TEST_RECORD")


@pytest.fixture
def launch(boss, name, home):
    def start(prompt, folder="project", session="fleet"):
        panes = [{"agent": name, "prompt": prompt, "start_directory": str(home / folder)}]
        return boss("tmux_launch", session_name=session, panes=panes, timeout=50).json[0]

    return start


@pytest.fixture
def started(boss, name, home, model):
    """A pane whose agent is ready. Claude Code first offers its auto mode."""
    panes = [{"agent": name, "start_directory": str(home / "project")}]
    pane = boss("tmux_launch", session_name="first", panes=panes).json[0]["pane_id"]
    if settled(boss, pane).facts["agent_state"] == "asking":
        boss.press(pane, "Escape")
    assert settled(boss, pane).facts["agent_state"] == "ready"
    return pane


def settled(boss, pane):
    return until(lambda: (reply := boss("tmux_wait", pane_id=pane)).status != "running" and reply, 300)


def numbered(count):
    return [f"line {number} of the answer" for number in range(1, count + 1)]


def lines_in(reply):
    return re.findall(r"line \d+ of the answer", reply.text)


def test_states_and_dialogs(boss, name, model, started, home, tmux):
    def check(state, label):
        (read,) = boss("tmux_read_panes", pane_ids=[started]).json
        assert (read["agent"], read.get("agent_state")) == (name, state), read["text"]
        if RECORD:
            agent_screens.record(tmux, started, name, label, state)

    check("ready", "new")
    thinking, writing = threading.Event(), threading.Event()
    first = model.script(Say("so far\n\nso good\n\n", thinking, writing))
    assert boss.submit(started, f"one {first}", timeout=3).facts["agent_state"] == "working"
    check("working", "thinking")
    thinking.set()
    tmux.shows(started, "so far")
    assert boss("tmux_wait", pane_id=started, timeout=4).status == "running"
    check("working", "writing")
    second = model.script(Shell("touch made"), Say("Use esc to interrupt.\n\nDo you want to proceed?\n\n1. Yes"))
    assert boss("tmux_broadcast", pane_ids=[started], text=f"two {second}", enter=True).json[0]["status"] == "sent"
    writing.set()

    asked = settled(boss, started)
    assert (asked.status, asked.facts["agent_state"], "touch made" in asked.text) == ("needs_input", "asking", True)
    check("asking", "permission")
    for text in ("what is your status?", "y", "1", ""):
        (held,) = boss("tmux_broadcast", pane_ids=[started], text=text, enter=True).json
        assert "is asking" in held["error"]
    assert "is asking" in boss.error("tmux_send_text", pane_id=started, text="yes, what is it?", enter=True)
    assert "is asking" in boss.error("tmux_send_keys", pane_id=started, keys="yes, what is it?")
    assert not (home / "project/made").exists()

    answered = boss.press(started, "Enter", timeout=50)
    assert (answered.status, answered.facts["agent_state"]) == ("idle", "ready"), answered.raw
    assert "want to proceed" in answered.text and (home / "project/made").exists()
    check("ready", "answer that quotes a dialog")
    tmux.type(started, "the person's", enter=False)
    tmux.shows(started, "the person's")
    check("ready", "draft")
    assert "not empty" in boss.error("tmux_send_text", pane_id=started, text="mine", enter=True)


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode"], indirect=True)
def test_the_key_that_queues_approves_nothing(boss, name, model, started, home, tmux):
    """As when a dialog opens just before it arrives."""
    script = model.script(Shell("touch made"), Say("done"))
    boss.submit(started, f"go {script}", timeout=0)
    assert settled(boss, started).facts["agent_state"] == "asking"
    tmux("send-keys", "-t", started, "-H", *lookup.running_as([name]).face.queue_key.hex(" ").split())
    if name != "opencode":
        boss.press(started, "Escape")
    until(lambda: settled(boss, started).facts["agent_state"] == "ready", 60)
    assert not (home / "project/made").exists()


def test_a_working_agent_queues_each_kind_of_prompt(boss, name, model, started):
    def broadcast(text):
        return boss("tmux_broadcast", pane_ids=[started], text=text, enter=True).json[0]

    for number, kind in enumerate([*PROMPTS, "{}" + "\nrow" * 4, "{}" + "\nrow" * 5]):
        thinking = threading.Event()
        first, queued = model.script(Say("first", thinking)), model.script(Say(f"answer {number}."))
        boss.submit(started, f"go {first}", timeout=0)
        until(lambda: first.requests, 60)  # noqa: B023
        result = broadcast(text := kind.format(queued))
        thinking.set()
        if name == "gemini" and (len(text) > 500 or text.count("\n") >= 5):
            assert "placeholder instead of a text this long. Nothing was typed" in result["error"]
            settled(boss, started)
            result = broadcast(text)
        assert result["status"] == "sent", result
        until(lambda: f"answer {number}." in settled(boss, started).text, 60)  # noqa: B023
        assert queued.prompt.count(text) == 1


@pytest.mark.parametrize("name", ["gemini"], indirect=True)
def test_a_placeholder_in_the_box_is_not_queued(boss, model, started):
    thinking = threading.Event()
    first, queued = model.script(Say("first", thinking)), model.script(Say("second"))
    boss.submit(started, f"go {first}", timeout=0)
    until(lambda: first.requests, 60)
    boss("tmux_send_text", pane_id=started, text=(text := f"{queued}" + "\nrow" * 9), timeout=0)
    assert "still in its input box" in boss.error("tmux_send_text", pane_id=started, text=" end", enter=True)
    thinking.set()
    settled(boss, started)
    boss.press(started, "Enter")
    assert f"{text} end" in until(lambda: queued.requests and queued.prompt)


@pytest.mark.parametrize("size", [("80", "24"), ("200", "50")], ids="x".join)
def test_the_whole_answer_comes_back(boss, model, started, tmux, size):
    tmux("resize-window", "-t", started, "-x", size[0], "-y", size[1])
    for count, gap in ((60, "\n"), (2, "\n"), (200, "\n"), (40, "\n\n")):
        script = model.script(Say(gap.join(numbered(count))))
        reply = boss.submit(started, f"tell me {script}\n\nin full", timeout=50)
        assert (reply.status, reply.facts.get("lost"), lines_in(reply)) == ("idle", None, numbered(count)), reply.raw
        assert "in full" not in reply.text and numbered(count)[-1] in tmux.screen(started)
    assert lines_in(boss("tmux_wait", pane_id=started)) == numbered(40)
    thinking = threading.Event()
    script = model.script(Say("\n".join(["ALL DONE", *numbered(80)]), thinking))
    assert boss.submit(started, f"say ALL DONE {script}", wait_for="ALL DONE", timeout=3).status == "running"
    thinking.set()
    assert boss("tmux_wait", pane_id=started, pattern="ALL DONE").status == "matched"


@pytest.mark.parametrize("how", ["launch", "broadcast"])
def test_sent_means_submitted(boss, model, started, launch, how):
    """With TEST_ROUNDS, this gives the figures in docs/fleets.md."""
    for number in range(ROUNDS):
        script = model.script(Say(f"answer {number}."))
        prompt = PROMPTS[number % len(PROMPTS)].format(script)
        if how == "launch":
            boss("tmux_kill_pane", pane_id=started)
            result = launch(prompt, session=f"round-{number}")
            started = result["pane_id"]
        else:
            (result,) = boss("tmux_broadcast", pane_ids=[started], text=prompt, enter=True).json
        assert result.get("prompt", result["status"]) == "sent", (number, result)
        assert f"answer {number}." in settled(boss, started).text
        assert (script.prompt.count(prompt), len(script.requests)) == (1, 1)


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"], indirect=True)
def test_a_prompt_does_not_answer_the_question_of_trust(name, model, launch, home, tmux):
    subprocess.run(["git", "init", "-q", home / "strange"], check=True)
    launched = launch("yes, 1, go on", "strange")
    assert (launched["prompt"].startswith("not sent"), launched["agent_state"]) == (True, "asking"), tmux.screen(
        launched["pane_id"]
    )
    assert "rust" in tmux.screen(launched["pane_id"])
    if RECORD:
        agent_screens.record(tmux, launched["pane_id"], name, "trust", "asking")
