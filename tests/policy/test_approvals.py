import os
import re
import subprocess

import anyio
import mcp_types
import pytest

from tests.support.tmux import BINARY, until
from tmux_mcp import gate

ASK = "categories: {execute: {rules: [{action: require_approval, reason: Check it},"
ASK += " {rate_limit: {max: 2, window: 600}}]}}"
COMMAND = "echo ran >>log; cat log"


def answering(*answers):
    asked, replies = [], iter(answers)

    async def callback(context, params):
        asked.append(params.message)
        action, approve = next(replies)
        return mcp_types.ElicitResult(action=action, content={"approve": approve})

    return asked, callback


def request_id(denial):
    return re.search(r"tmux-mcp approve (\w+)", denial)[1]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_elicitation_shows_the_call_and_only_a_clear_yes_runs_it(governed, pane, mode):
    noes = [("decline", True), ("accept", False), ("accept", "true")]
    asked, callback = answering(*noes, ("accept", True), ("accept", True))
    agent = governed(ASK, mode=mode, elicitation_callback=callback)
    for _ in noes:
        assert "declined" in agent.denial("tmux_run_command", session_name="work", command=COMMAND)
    assert agent.run(pane, COMMAND).result == (0, "ran")
    assert agent.run(pane, COMMAND).result == (0, "ran\nran")
    assert "Rate limit" in agent.denial("tmux_run_command", pane_id=pane, command=COMMAND)
    assert len(asked) == 5
    assert all(part in asked[0] for part in (COMMAND, f"pane {pane}", "session work", "Check it"))


def test_the_approved_pane_is_the_one_typed_into(governed, tmux, pane):
    async def callback(context, params):
        assert "\\x1b[2K" in params.message
        tmux("split-window", "-t", pane)
        return mcp_types.ElicitResult(action="accept", content={"approve": True})

    agent = governed(ASK, elicitation_callback=callback)
    assert agent("tmux_run_command", session_name="work", command="true # \x1b[2K").facts["pane"] == pane


def test_an_answer_cannot_be_forged_or_replayed(governed, pane, home):
    agent = governed(ASK, mode="auto", elicitation_callback=answering()[1])
    yes = {"approval": mcp_types.ElicitResult(action="accept", content={"approve": True})}

    def attempt(**options):
        arguments = {"pane_id": pane, "command": COMMAND}
        call = agent.client.session.call_tool
        return agent.portal.call(lambda: call("tmux_run_command", arguments, allow_input_required=True, **options))

    state = attempt(input_responses=yes).request_state
    assert not attempt(input_responses=yes, request_state=state).is_error
    assert isinstance(attempt(input_responses=yes, request_state=state), mcp_types.InputRequiredResult)
    assert (home / "log").read_text() == "ran\n"


def test_silence_is_no(governed, pane, home, monkeypatch):
    async def never(context, params):
        await anyio.sleep_forever()

    monkeypatch.setattr(gate, "CALL_SECONDS", 5.3)
    agent = governed(ASK, elicitation_callback=never)
    assert "Nobody answered" in agent.denial("tmux_run_command", pane_id=pane, command=COMMAND)
    assert not (home / "log").exists()


def test_with_nobody_there_an_id_approves_that_call_once(governed, tmux, pane, cli):
    agent = governed(ASK)
    call = {"pane_id": pane, "command": COMMAND}
    first = request_id(agent.denial("tmux_run_command", **call))
    assert request_id(agent.denial("tmux_run_command", **call)) == first
    assert all(part in cli("approvals").output for part in (first, COMMAND, pane))
    assert cli("approve", first).exit_code == 0
    assert "No request" in cli("approve", first).stderr

    agent.denial("tmux_run_command", **call | {"command": COMMAND + " "})
    agent.denial("tmux_run_command", **call | {"pane_id": tmux.shell()})
    racing = [agent.begin("tmux_run_command", **call) for _ in range(4)]
    assert [reply.text for reply in (each.result() for each in racing) if not reply.is_error] == ["ran"]

    second = request_id(agent.denial("tmux_run_command", **call))
    assert (second != first, cli("reject", second).exit_code) == (True, 0)
    assert "declined" in agent.denial("tmux_run_command", **call)


@pytest.mark.parametrize(("key", "runs"), [("y", True), ("\r", False), ("\x03", False)])
def test_a_popup_asks_the_attached_person(governed, person, pane, home, key, runs):
    call = governed(ASK).begin("tmux_run_command", pane_id=pane, command="touch ran #(touch_expanded)")
    assert "#(touch_expanded)" in person.reads("[y/N]")
    person.presses(key)
    assert (call.result().is_error, (home / "ran").exists()) == (not runs, runs)


def test_a_long_call_is_paged_and_a_cancel_closes_the_popup(governed, person, tmux, pane, home):
    call = governed(ASK).begin("tmux_run_command", pane_id=pane, command="touch ran\n" + ":\n" * 20 + "last_line")
    person.reads("more,")
    person.presses(" ")
    assert "last_line" in person.reads("[y/N]")
    call.cancel()
    until(lambda: person.presses("z") or "z" in tmux.screen(pane))
    assert not (home / "ran").exists()


def test_a_client_inside_a_pane_is_not_a_person(governed, tmux, pane):
    tmux.start(f"env -u TMUX {BINARY} -S {tmux.socket} attach -t work")
    until(lambda: tmux("list-clients"))
    assert "This needs approval" in governed(ASK).denial("tmux_run_command", pane_id=pane, command="true")


def accepting(*contents):
    asked, replies = [], iter(contents)

    async def callback(context, params):
        asked.append(params)
        content = next(replies)
        if content == "no":
            return mcp_types.ElicitResult(action="decline")
        return mcp_types.ElicitResult(action="accept", content=content)

    return asked, callback


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_form_as_shown_means_once_and_a_session_covers_one_command_in_one_folder(
    governed, audited, tmux, pane, home, mode
):
    asked, callback = accepting(None, {"scope": "once"}, {"scope": "session"}, "no", "no")
    agent = governed("careful", mode=mode, elicitation_callback=callback)
    for _ in range(3):
        assert agent.run(pane, "rm -rf build").result == (0, "")
    assert agent.run(tmux.shell(), "rm -rf build", timeout=9).result == (0, "")
    assert len(asked) == 3 and "required" not in asked[0].requested_schema
    assert [line.get("scope") for line in audited() if line["outcome"] == "ok"] == [None, None, "session", "remembered"]

    assert "declined" in agent.denial("tmux_run_command", pane_id=pane, command="rm -rf build src")
    assert "nobody was asked" in governed("careful").denial("tmux_run_command", pane_id=pane, command="rm -rf build")
    agent.run(pane, "cd .config")
    assert "declined" in agent.denial("tmux_run_command", pane_id=pane, command="rm -rf build")


def test_after_a_headless_cancel_the_printed_command_approves_for_the_session(governed, pane, cli, home):
    agent = governed("careful", mode="auto", elicitation_callback=answering(*[("cancel", True)] * 3)[1])
    call = {"pane_id": pane, "command": "rm -rf build"}
    denial = agent.denial("tmux_run_command", **call)
    assert "nobody was asked" in denial and "declined" not in denial
    printed = re.search(r"run `(.*?)`", denial)[1]
    subprocess.run(f"{printed} --session", shell=True, check=True, env={"PATH": os.defpath, "HOME": str(home)}, cwd="/")
    assert [agent("tmux_run_command", **call).result for _ in range(2)] == [(0, "")] * 2

    (home / "policy.yaml").write_text("commands: {destructive: deny}")
    assert "destructive" in governed(home / "policy.yaml").denial("tmux_run_command", **call)
    assert cli("approvals", "--forget").output.endswith(": 1.\n")
    assert "nobody was asked" in agent.denial("tmux_run_command", **call)


def test_the_popup_approves_for_the_session(governed, person, pane):
    agent = governed("careful")
    call = agent.begin("tmux_run_command", pane_id=pane, command="rm -rf build")
    assert "s: allow for this session" in person.reads("[y/N]")
    person.presses("s")
    assert call.result().result == agent.run(pane, "rm -rf build").result == (0, "")
