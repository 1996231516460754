"""Prompts, dialogs and answers, on a stand-in. tests/agents has the same on the real programs."""

import sys
from pathlib import Path

import mcp_types
import pytest

from tests.support.agent import in_process
from tmux_mcp.terminal import timing

STAND_IN = Path(__file__).parents[1] / "support/stand_in_agent.py"


@pytest.fixture
def codex(home):
    program = home / "codex"
    program.write_text(f"#!{sys.executable}\n{STAND_IN.read_text()}")
    program.chmod(0o755)
    return program


@pytest.fixture
def start(tmux, codex):
    def started(command="exec {}"):
        pane = tmux.start(command.format(codex))
        tmux.shows(pane, "for shortcuts")
        return pane

    return started


def test_from_launch_to_the_whole_answer(full, codex, home, tmux):
    panes = [{"command": str(codex), "prompt": "count 60\nplease"}]
    (launched,) = full("tmux_launch", session_name="a", panes=panes).json
    assert (launched["prompt"], (home / "prompts").read_text()) == ("sent", "'count 60\\nplease'\n")
    reply = full("tmux_wait", pane_id=launched["pane_id"])
    assert (reply.status, reply.facts["agent"], reply.facts["agent_state"]) == ("idle", "codex", "ready")
    assert [line[2:] for line in reply.text.split("\n")] == [f"line {n}" for n in range(1, 61)]
    assert "line 60" in tmux.screen(launched["pane_id"])


@pytest.mark.parametrize("command", ["exec {}", "exec script -qc {} /dev/null"], ids=["here", "relayed"])
def test_text_never_answers_a_dialog(full, start, pane, home, command):
    asking = start(command)
    assert full.submit(asking, "ask me").facts["agent_state"] == "asking"
    held, sent = full("tmux_broadcast", pane_ids=[asking, pane], text="y", enter=True).json
    assert ("is asking" in held["error"], sent["status"]) == (True, "sent")
    assert "tmux_press_keys" in full.error("tmux_send_text", pane_id=asking, text="what is your status?")
    assert not (home / "approved").exists()
    assert full.press(asking, "y").text == "• approved"


def test_a_wait_holds_while_it_works_and_does_not_match_the_prompt(governed, start, home):
    agent, pane = governed("careful", toolsets="core,fleet"), start()
    reply = agent.submit(pane, "hold until DONE", wait_for="DONE", timeout=1)
    assert (reply.status, reply.facts["agent_state"]) == ("running", "working")
    assert agent("tmux_broadcast", pane_ids=[pane], text="count 2", enter=True).json[0]["status"] == "sent"
    assert agent("tmux_read_panes", pane_ids=[pane]).json[0]["agent_state"] == "working"
    assert agent.press(pane, "Escape").text.endswith("• line 1\n  line 2")


@pytest.mark.parametrize(("fault", "cause"), [("DEAF", "has not shown the text"), ("STUCK", "still in the input box")])
def test_a_prompt_that_is_not_submitted_is_not_sent(full, start, monkeypatch, fault, cause):
    monkeypatch.setattr(timing, "AGENT_DEAF", 0.2)
    assert (
        cause
        in full("tmux_broadcast", pane_ids=[start(f"{fault}=1 exec {{}}")], text="hi", enter=True).json[0]["error"]
    )


def test_a_reader_presses_no_key_and_says_what_it_lacks(governed, start, tmux):
    pane = start()
    tmux.type(pane, "count 60")
    tmux.shows(pane, "line 60")
    assert "off_the_screen" in governed("read-only")("tmux_wait", pane_id=pane).facts["lost"]


def test_the_codex_window_that_shows_the_call_is_the_caller(gate, start, tmux):
    caller, other = start(), start()
    tmux.type(caller, "hold, it calls tmux_kill_pane")
    tmux.type(other, "hold, it calls tmux_wait")
    tmux.shows(caller, "Calling")
    with in_process(gate, client_info=mcp_types.Implementation(name="codex-mcp-client", version="1")) as agent:
        assert "hosts this agent" in agent.error("tmux_kill_pane", pane_id=caller)
        assert "Killed" in agent("tmux_kill_pane", pane_id=other).raw
