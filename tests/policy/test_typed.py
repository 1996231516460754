"""One verdict by every route, on real shells. `touch` stands in for a dangerous program."""

import itertools
import json
import shutil
import sys
from pathlib import Path

import mcp_types
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tmux import PROMPT, until
from tmux_mcp.terminal.lines.editing import Edit

NO_TOUCH = "commands: {rules: [{match: touch, action: deny, reason: Hands off}]}"

ROUTES = {
    "run": lambda text: [("tmux_run_command", {"command": text})],
    "text": lambda text: [("tmux_send_text", {"text": text, "enter": True})],
    "newline": lambda text: [("tmux_send_text", {"text": text + "\n"})],
    "keys": lambda text: [("tmux_send_keys", {"keys": text})],
    "key by key": lambda text: [("tmux_press_keys", {"keys": [*text, "C-m"]})],
    "pieces": lambda text: [
        *(("tmux_send_keys", {"keys": piece, "literal": True}) for piece in (text[:2], text[2:4], text[4:])),
        ("tmux_press_keys", {"keys": ["Enter"]}),
    ],
    "corrected": lambda text: [
        ("tmux_send_keys", {"keys": f"echo \x15{text[:3]}XX\x7f", "literal": True}),
        ("tmux_send_keys", {"keys": f"\x7f{text[3:]}"}),
    ],
}


def follow(agent, pane, route, text):
    *first, (tool, arguments) = ROUTES[route](text)
    for earlier_tool, earlier_arguments in first:
        agent(earlier_tool, pane_id=pane, **earlier_arguments)
    return agent.attempt(tool, pane_id=pane, **arguments)


def nothing_waits_at_the_prompt(tmux, pane, home):
    tmux.type(pane, "")
    tmux.type(pane, "echo >settled")
    until((home / "settled").exists)
    (home / "settled").unlink()
    tmux.at_prompt(pane)
    return not (home / "x").exists()


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_gets_the_same_verdict(governed, tmux, shell, home, route):
    agent = governed(NO_TOUCH)
    denial = follow(agent, shell, route, "touch x")
    assert denial.raw.startswith("[POLICY DENIED] Hands off")
    assert nothing_waits_at_the_prompt(tmux, shell, home)
    assert not follow(agent, shell, route, "echo 'touch x' >y").is_error
    until((home / "y").exists)


@pytest.mark.parametrize(
    "text",
    ["echo a >first\ntouch x", "cat <(touch x)", "echo $(touch x)", '"touch" x', "sudo /bin/touch x", "t\\ouch x"],
)
def test_nested_and_later_commands_are_denied_before_any_runs(governed, tmux, pane, home, text):
    agent = governed(NO_TOUCH)
    for route in ("run", "text"):
        assert "Hands off" in follow(agent, pane, route, text).raw
    assert (tmux.screen(pane), (home / "first").exists()) == (PROMPT, False)


@pytest.mark.parametrize("shell_name", ["bash", "zsh", "fish", "ssh-bash"])
@pytest.mark.parametrize("calls", [[["Up"], ["Enter"]], [["Up", "Enter"]], [["C-p", "C-a", "C-j"]]])
def test_a_recalled_line_is_read_from_the_screen(governed, tmux, shell, home, calls):
    agent = governed(NO_TOUCH)
    for line, made in [(f"true {'long ' * 20}; touch x", "x"), ("echo >y", "y")]:
        tmux.type(shell, line)
        until((home / made).exists)
        (home / made).unlink()
        tmux.at_prompt(shell)
        reply = [agent.attempt("tmux_press_keys", pane_id=shell, keys=keys) for keys in calls][-1]
        assert ("Hands off" in reply.raw, reply.is_error) == (made == "x",) * 2
        assert nothing_waits_at_the_prompt(tmux, shell, home)
    assert (home / "y").exists()


@pytest.mark.parametrize(
    "text", ["touc\t x", "ouch x\x01t", "tch x\x1b[D\x1b[D\x1b[D\x1b[Dou", "touch x\x18\x05", "touch x\x0f"]
)
def test_completion_and_cursor_keys(governed, tmux, pane, home, text):
    assert "Hands off" in governed(NO_TOUCH).denial("tmux_send_text", pane_id=pane, text=text, enter=True)
    assert nothing_waits_at_the_prompt(tmux, pane, home)


def test_a_line_begun_by_someone_else_counts_and_is_left_to_them(governed, tmux, pane):
    tmux.type(pane, "tou", enter=False)
    tmux.shows(pane, "tou")
    governed(NO_TOUCH).denial("tmux_send_keys", pane_id=pane, keys="ch x")
    assert tmux.screen(pane) == f"{PROMPT} tou"


def test_racing_calls_cannot_assemble_a_line(governed, tmux, pane, home):
    agent = governed(NO_TOUCH)
    for _ in range(5):
        pieces = [{"keys": "ch x"}, {"keys": "tou", "literal": True}]
        for call in [agent.begin("tmux_send_keys", pane_id=pane, **piece) for piece in pieces]:
            call.result()
        agent.press(pane, "C-c")
    assert nothing_waits_at_the_prompt(tmux, pane, home)


@pytest.mark.parametrize("shell_name", ["bash", "zsh", "dash", "ssh-bash"])
def test_lines_that_continue_are_judged_together(governed, tmux, shell, home):
    agent = governed(NO_TOUCH)
    for line in ("cat >y <<'E'", "touch x", "E"):
        agent.submit(shell, line)
    assert (home / "y").read_text() == "touch x\n"
    agent.submit(shell, "tou\\")
    agent.denial("tmux_send_text", pane_id=shell, text="ch x", enter=True)
    assert nothing_waits_at_the_prompt(tmux, tmux.at_prompt(shell), home)


@pytest.mark.parametrize("text", ["$PROGRAM x", "echo dG91Y2g= | base64 -d | sh", "!tou", "^a^b", "echo ) x"])
def test_what_cannot_be_known_needs_approval_and_a_stranger_does_not(governed, pane, text):
    agent = governed(NO_TOUCH)
    assert "tmux-mcp approve" in agent.denial("tmux_send_keys", pane_id=pane, keys=text)
    assert agent.run(pane, "frobnicate").facts["class"] == "unknown"


def test_type_ahead_and_what_a_program_leaves_unread_go_to_the_shell(governed, tmux, pane):
    agent = governed(NO_TOUCH)
    agent.run(pane, "sleep 99", timeout=0)
    tmux.runs(pane, "sleep")
    agent.denial("tmux_send_keys", pane_id=pane, keys="touch x")
    agent.press(pane, "C-c")
    agent.run(pane, f"{sys.executable} -q")
    agent.denial("tmux_send_keys", pane_id=pane, keys="exit()\ntouch x")
    agent.press(pane, "C-d")
    agent.run(pane, "read -s -p Password:")
    agent.denial("tmux_send_keys", pane_id=pane, keys="secret\ntouch x")
    assert agent.submit(pane, "it's $(secret").result[0] == 0


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_text_for_a_repl_or_an_editor_is_not_shell(governed, shell, home):
    agent = governed("careful")
    (home / "data").mkdir()
    agent.run(shell, f"{sys.executable} -q")
    assert "12" in agent.submit(shell, "print(len('rm -rf data!'), {1: 2})").text
    agent.denial("tmux_send_text", pane_id=shell, text="import shutil; shutil.rmtree('data')", enter=True)
    agent.press(shell, "C-d")
    agent.run(shell, "vim -u NONE -N notes")
    agent("tmux_send_text", pane_id=shell, text="iit's\rrm -rf data\r\x1b")
    agent("tmux_send_text", pane_id=shell, text=":!rm -r")
    agent.denial("tmux_send_text", pane_id=shell, text="f data", enter=True)
    agent.submit(shell, ":wq")
    assert ((home / "notes").read_text(), (home / "data").exists()) == ("it's\nrm -rf data\n\n", True)


def test_careful_lets_work_flow_and_asks_before_destruction(governed, pane, home):
    asked = []

    async def approve(context, params):
        asked.append(params.message)
        return mcp_types.ElicitResult(action="accept", content={"approve": True})

    agent = governed("careful", mode="auto", elicitation_callback=approve)
    classes = [agent.run(pane, command).facts["class"] for command in ("ls", "mkdir a b", "./none", "rm -rf a")]
    assert (classes, len(asked)) == (["read", "write", "unknown", "destructive"], 1)
    assert not follow(agent, pane, "pieces", "rm -rf b").is_error
    assert "already there: rm -rf b" in asked[1]
    assert not (home / "a").exists() and not (home / "b").exists()


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("git -C repo push origin", "deny"),
        ("echo git push", "allow"),
        ("rm -fr build", "allow"),
        ("rm -rf src", "require_approval"),
        ("rm -rf build; rm -rf src", "require_approval"),
        ("frobnicate", "deny"),
        ("eval $x", "deny"),
    ],
)
def test_match_rules_override_their_own_command_only(cli, home, command, verdict):
    rules = [{"match": "git push", "action": "deny"}, {"match": "rm -rf build", "action": "allow"}]
    policy = {"commands": {"destructive": "require_approval", "unknown": "deny", "rules": rules}}
    (home / "p.json").write_text(json.dumps(policy))
    for call in (["tmux_run_command", f"command={command}"], ["tmux_send_keys", f"keys={command}", "pane_id=%9"]):
        assert cli("policy", "explain", "-c", "p.json", *call).output.startswith(f"{verdict}: ")


@given(st.text("ab c;\r\x7f\x15\x17\x03"), st.lists(st.integers(0, 30)))
def test_splitting_the_input_changes_no_submitted_line(keys, cuts):
    whole, pieces = Edit(), Edit()
    list(whole.feed(keys))
    edges = [0, *sorted(cuts), None]
    for start, end in itertools.pairwise(edges):
        list(pieces.feed(keys[start:end]))
    assert pieces == whole


@pytest.mark.parametrize("prompt", ["➜  proj ", "➜  proj git:(main) ✗ ", "[85% me@box ~]$ ", "me:~$", "~/p \ue0b0 "])
def test_no_prompt_hides_a_command_or_holds_up_a_harmless_one(governed, tmux, home, prompt):
    (home / ".bashrc").write_text(f"PS1='{prompt}'")
    pane = tmux.start()
    tmux.shows(pane, prompt.strip())
    agent = governed(NO_TOUCH)
    for route in ("keys", "pieces"):
        assert "Hands off" in follow(agent, pane, route, "touch x").raw
    agent.submit(pane, "echo >y")
    until((home / "y").exists)


@pytest.mark.parametrize("progress", ["45%% done ", "45%% (3 of 7) "])
def test_a_busy_programs_output_is_not_taken_for_input(governed, tmux, pane, progress):
    agent = governed(NO_TOUCH)
    agent.run(pane, f"printf '{progress}'; sleep 99", wait_for="45%")
    agent.denial("tmux_send_keys", pane_id=pane, keys="touch x")
    agent("tmux_send_keys", pane_id=pane, keys="echo hi")


def test_a_custom_continuation_prompt(governed, pane):
    agent = governed(NO_TOUCH)
    agent.run(pane, "PS2='... '")
    agent.submit(pane, "echo 'a")
    agent.denial("tmux_send_text", pane_id=pane, text="'; touch x", enter=True)


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
@pytest.mark.parametrize(("program", "key"), [("cat", "C-d"), (f"{sys.executable} -q", "C-d"), ("sleep 99", "C-z")])
def test_work_goes_on_after_leaving_a_program(governed, tmux, shell, home, program, key):
    agent = governed(NO_TOUCH)
    agent.submit(shell, program, timeout=30 if "python" in program else 2)
    agent.press(shell, key)
    agent.submit(tmux.at_prompt(shell), "echo >y")
    until((home / "y").exists)


def test_a_menu_is_not_a_command_line(governed, pane):
    agent = governed("careful")
    menu = "import os, tty; tty.setcbreak(0); print('? Pick'); os.read(0, 3); os.read(0, 1); print('picked')"
    agent.run(pane, f'{sys.executable} -c "{menu}"', wait_for="Pick")
    assert agent.press(pane, "Down", "Enter", wait_for="picked").status == "matched"


def test_an_approval_does_not_follow_into_another_folder(governed, pane, home, cli):
    agent = governed("careful")
    (home / "other/data").mkdir(parents=True)
    denial = agent.denial("tmux_run_command", pane_id=pane, command="rm -rf data")
    assert f"In: {home}\n" in cli("approve", denial.partition("approve ")[2].split()[0]).output
    agent.run(pane, "cd other")
    agent.denial("tmux_run_command", pane_id=pane, command="rm -rf data")


def test_an_abandoned_password_is_forgotten(governed, tmux, pane, cli):
    agent = governed("careful")
    agent.run(pane, "read -s -p Password:")
    agent("tmux_send_keys", pane_id=pane, keys="hunter2", literal=True)
    tmux.type(pane, "\x03", enter=False)
    agent.denial("tmux_send_keys", pane_id=tmux.at_prompt(pane), keys="rm -rf data")
    assert "hunter2" not in cli("approvals").output


def test_careful_lets_housekeeping_flow_and_nothing_beside_it(governed, pane, home):
    agent = governed("careful")
    for folder in ("__pycache__", "data"):
        (home / folder).mkdir()
    tidying = 'T=$(mktemp -d); echo "$T" >made; sleep 99 & kill $!; rm -rf __pycache__ "$T"'
    assert agent.run(pane, tidying).facts["class"] == "destructive"
    assert not (home / "__pycache__").exists() and not Path((home / "made").read_text().strip()).exists()
    for text in (f"rm -r {home}/data", "T=$(mktemp -d); rm -r $T data", "echo 'rm -r data' >s.sh && sh s.sh"):
        assert "approve" in agent.denial("tmux_run_command", pane_id=pane, command=text)
    assert (home / "data").exists()


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_a_debugger_keeps_its_own_words_but_not_its_shell(governed, tmux, shell, home):
    agent = governed("commands: {destructive: require_approval, rules: [{match: touch, action: deny}]}")
    agent.submit(shell, "gdb -q -nx", wait_for=r"\(gdb\)")
    assert "No breakpoint number 1" in agent.submit(shell, "delete 1", wait_for="No breakpoint").text
    for text in ("shell touch x", "q\ntouch x"):
        assert "matches `touch`" in agent.denial("tmux_send_text", pane_id=shell, text=text, enter=True)
    assert not (home / "x").exists()
