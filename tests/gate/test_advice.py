"""An error advises only what its caller can do."""

import ast
import re
from contextlib import ExitStack
from pathlib import Path

import anyio
import pytest

import tmux_mcp
from tests.support.agent import in_process
from tests.support.cmux import running_cmux
from tests.support.tmux import BINARY, until
from tmux_mcp._released.advice import advice_for, errors_masked
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings
from tmux_mcp.compat.advice import CMUX, NATIVE, WEZTERM, tool_names
from tmux_mcp.compat.toolsets import ALL_TOOLSETS
from tmux_mcp.errors import USUAL_TOOLS, Ability, Denied, NotFound, Refused, Step
from tmux_mcp.gate import Caller
from tmux_mcp.tools.toolsets import load_tools

EVERY_TOOL = {*load_tools(["all"], ALL_TOOLSETS), "tmux_screenshot"}
LONG_LINE = "x" * 5000
TOKEN = "ghp_" + "aB3dE6gH9" * 4


def tools_in(text):
    return EVERY_TOOL.intersection(re.findall(r"\w+", text))


def advised(agent, tool, /, **arguments):
    """The call's error, which must name no tool that the agent lacks."""
    error = agent.error(tool, **arguments)
    assert tools_in(error) <= {each.name for each in agent.tools()}, error
    return error


@pytest.fixture
def gate_with(tmux, home):
    def build(toolsets, policy=None, **more):
        if policy:
            (home / "policy.yaml").write_text(policy)
            more["policy"] = str(home / "policy.yaml")
        state = str(home / "state")
        return build_gate(Settings(socket=tmux.socket, tmux=BINARY, toolsets=toolsets, state_dir=state, **more))

    return build


@pytest.fixture
def connect(gate_with):
    with ExitStack() as stack:
        yield lambda *chosen, **more: stack.enter_context(in_process(gate_with(*chosen, **more)))


@pytest.fixture
def cat(tmux):
    """A pane that reads whole lines."""
    pane = tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "echo ready; exec cat")
    tmux.shows(pane, "ready")
    return pane


WAIT_OR_STOP = [Step("wait with ", Ability.WAIT), Step("stop it with ", Ability.PRESS_KEYS), Step("go elsewhere")]


@pytest.mark.parametrize(
    ("steps", "tools", "message"),
    [
        ([], {}, "Busy."),
        (WAIT_OR_STOP, USUAL_TOOLS, "Busy. Wait with tmux_wait, stop it with tmux_press_keys, or go elsewhere."),
        (WAIT_OR_STOP, {Ability.PRESS_KEYS: "cmux_send_key"}, "Busy. Stop it with cmux_send_key, or go elsewhere."),
        (WAIT_OR_STOP, {}, "Busy. Go elsewhere."),
        (WAIT_OR_STOP[:2], {}, "Busy. Ask the person how to go on."),
        ([Step("see ", Ability.CAPTURE, otherwise="try again")], {}, "Busy. Try again."),
        ([Step("see ", Ability.CAPTURE, otherwise="")], {}, "Busy."),
        ([Step(Ability.CAPTURE, " shows why")], USUAL_TOOLS, "Busy. tmux_capture_pane shows why."),
    ],
)
def test_steps_become_one_sentence(steps, tools, message):
    error = Refused("Busy.", next_steps=steps)
    assert error.message(tools) == str(error.worded(tools)) == error.worded(tools).message(USUAL_TOOLS) == message
    assert error.args == ("Busy.",)


def test_a_denial_names_its_rule_after_its_steps():
    denial = Denied("No.", of_text=True, rule="mine", next_steps=WAIT_OR_STOP).worded({})
    assert (str(denial), denial.of_text) == ("No. Go elsewhere. Rule: mine", True)


def test_the_callers_family_comes_first():
    assert tool_names(CMUX, EVERY_TOOL)[Ability.SEND_TEXT] == "cmux_send"
    assert tool_names(WEZTERM, EVERY_TOOL)[Ability.CAPTURE] == "read_terminal_output"
    assert tool_names(NATIVE, EVERY_TOOL).items() >= {(a, name) for a, name in USUAL_TOOLS.items() if "tmux_" in name}
    assert tool_names(CMUX, {"tmux_send_text", "tmux_list_panes"}) == {Ability.SEND_TEXT: "tmux_send_text"}


def test_every_advised_tool_exists():
    assert {name for family in (NATIVE, CMUX, WEZTERM) for names in family.values() for name in names} <= EVERY_TOOL
    assert NATIVE.keys() | CMUX.keys() == set(Ability)


@pytest.mark.parametrize(
    ("toolsets", "policy", "has_heredoc"),
    [
        ("cmux", None, False),
        ("wezterm", None, False),
        ("fleet", None, False),
        ("layout", None, False),
        ("core", None, True),
        ("all", None, True),
        ("all", "hide: [tmux_run_command]", False),
    ],
)
def test_a_line_that_is_too_long(connect, cat, toolsets, policy, has_heredoc):
    agent, surface = connect(toolsets, policy), f"surface:{cat[1:]}"
    send = {"surface": surface, "text": LONG_LINE}
    calls = {
        "tmux_send_text": {"pane_id": cat, "text": LONG_LINE},
        "tmux_paste": {"pane_id": cat, "text": LONG_LINE},
        "tmux_broadcast": {"pane_ids": [cat], "text": LONG_LINE},
        "write_to_specific_pane": {"pane_id": int(cat[1:]), "command": LONG_LINE},
        "cmux_send": send,
        "cmux_broadcast": {"text": LONG_LINE},
        "cmux_orchestrate": {"assignments": [send]},
        "cmux_batch": {"steps": [{"tool": "send", "params": send}]},
    }
    offered = calls.keys() & {each.name for each in agent.tools()}
    replies = {name: agent.attempt(name, **calls[name]).raw for name in offered}
    ending = ", or put the text in a file with a heredoc in tmux_run_command." if has_heredoc else "."
    assert replies
    assert [name for name, reply in replies.items() if f"Send shorter lines{ending}" not in reply] == []


def test_no_tmux_tool_is_advised_for_a_pane_of_another_terminal(connect, home, monkeypatch):
    with running_cmux(home) as app:
        for name, value in app.env.items():
            monkeypatch.setenv(name, value)
        agent = connect("all", "hide: [cmux_send, cmux_send_panel]", terminal="cmux")
        assert advised(agent, "cmux_send_key", key="hello").endswith("if need be.")
    on_tmux = connect("all", "hide: [cmux_send, cmux_send_panel]")
    on_tmux("tmux_create_session")
    assert advised(on_tmux, "cmux_send_key", key="hello").endswith("For text, use tmux_send_text.")


@pytest.mark.parametrize(
    ("toolsets", "hidden", "tool", "arguments", "ending"),
    [
        ("core", "", "tmux_capture_pane", {"pane_id": "%0"}, "Start one with tmux_create_session."),
        ("core", "tmux_create_session", "tmux_capture_pane", {"pane_id": "%0"}, "Ask the person to open one."),
        ("fleet", "", "tmux_set_status", {"pane_id": "%0"}, "Start one with tmux_launch."),
        ("layout", "", "tmux_clear_history", {"pane_id": "%0"}, "Ask the person to open one."),
        ("core", "", "tmux_capture_pane", {"pane_id": "0"}, "See tmux_list_panes."),
        ("layout", "", "tmux_clear_history", {"pane_id": "0"}, "See tmux_list_windows."),
        ("fleet,cmux", "", "tmux_read_panes", {"pane_ids": ["0", "1"]}, "takes session_name, pane_ids, lines."),
        ("fleet", "", "tmux_read_panes", {}, "Give session_name or pane_ids, and not both."),
        ("layout", "", "tmux_kill_window", {"window_id": "@9"}, "See tmux_list_windows."),
        ("layout", "tmux_list_windows", "tmux_kill_window", {"window_id": "@9"}, "Name one of its panes instead."),
        ("cmux", "", "cmux_read_screen", {"surface": "surface:9"}, "make one with cmux_new_workspace."),
        ("cmux", "cmux_new_workspace", "cmux_read_screen", {"surface": "surface:9"}, "ask the person to open one."),
        ("wezterm", "", "switch_pane", {"pane_id": True}, "See list_panes."),
        ("wezterm", "list_panes", "switch_pane", {"pane_id": True}, "switch_pane takes pane_id."),
    ],
)
def test_advice_fits_the_toolsets_and_the_policy(connect, toolsets, hidden, tool, arguments, ending):
    agent = connect(toolsets, hidden and f"hide: [{hidden}]")
    assert advised(agent, tool, **arguments).endswith(ending)


def test_advice_follows_a_reloaded_policy(connect, home):
    agent = connect("core", "hide: []")
    assert "tmux_create_session" in agent.error("tmux_capture_pane", pane_id="%0")
    (home / "policy.yaml").write_text("hide: [tmux_create_session]")
    until(lambda: "tmux_create_session" not in agent.error("tmux_capture_pane", pane_id="%0"))


def test_a_taken_name_is_not_answered_with_a_native_argument(connect, tmux, pane):
    tmux.shell(session="other")
    agent = connect("cmux")
    agent("cmux_focus_pane", pane=f"pane:{pane[1:]}")
    error = advised(agent, "cmux_rename_window", title="other")
    assert error == "Session 'other' already exists. Use that one, or choose another name."


def test_quoted_text_is_left_as_it_was(connect, pane):
    assert "'see tmux_list_panes' is no" in connect("cmux").error("cmux_read_screen", surface="see tmux_list_panes")


@pytest.mark.parametrize(
    ("toolsets", "advice"),
    [
        ("cmux", "That needs approval. Type it whole with cmux_send. Rule: "),
        (
            "core,cmux",
            "That needs approval. Give it whole to tmux_run_command, or type it whole with cmux_send. Rule: ",
        ),
    ],
)
def test_a_line_that_needs_approval_too_late(connect, tmux, pane, toolsets, advice):
    tmux("send-keys", "-t", pane, "rm -rf gone; echo done$?", "Enter")
    tmux.shows(pane, "done0")
    agent = connect(toolsets, "commands: {destructive: require_approval}")
    assert advice in advised(agent, "cmux_send_submit", surface=f"surface:{pane[1:]}", text="\x1b[A")


def test_a_program_gets_the_same_class_with_the_whole_masked_message(gate_with):
    gate = gate_with("fleet", "redact: true")

    async def call():
        try:
            await gate.call(Caller("me", "me"), "tmux_set_status", {"session_name": TOKEN})
        finally:
            await gate.close()

    with pytest.raises(
        NotFound, match=r"^Session .* not found\. There are no panes\. Start one with tmux_launch\.$"
    ) as caught:
        anyio.run(call)
    assert TOKEN not in repr(caught.value) + caught.value.cause


def test_the_released_adapters():
    with pytest.raises(NotFound, match=r"^GONE\. SEE CMUX_TREE\.$"), errors_masked(str.upper), advice_for("cmux_send"):
        raise NotFound("Gone.", next_steps=[Step("see ", Ability.LIST_PANES)])


def spelled_tools(source):
    """The lines on which a string names a tool. Docstrings and descriptions are for the tool list, not for errors."""
    nodes = list(ast.walk(ast.parse(source)))
    prose = [node for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)]
    prose += [node for node in nodes if isinstance(node, ast.keyword) and node.arg == "description"]
    exempt = {part for node in prose for part in ast.walk(node)}
    strings = [node for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    return [node.lineno for node in strings if node not in exempt and tools_in(node.value)]


def test_the_check_notices_a_spelled_tool():
    source = '"""See tmux_wait."""\nField(description="tmux_wait")\nraise Refused(f"{pane}: call tmux_wait.")'
    assert spelled_tools(source) == [3]


def test_no_error_spells_a_tools_name():
    root = Path(tmux_mcp.__file__).parent
    packages = ("gate", "compat", "tools", "policy", "terminal", "backends", "store", "programs")
    paths = {path for package in packages for path in (root / package).rglob("*.py")} - {root / "compat/advice.py"}
    found = [f"{path.relative_to(root)}:{line}" for path in sorted(paths) for line in spelled_tools(path.read_text())]
    assert not found, "Name the tool by an Ability in a Step:\n" + "\n".join(found)
