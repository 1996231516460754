"""No call gets round the policy."""

import subprocess
import sys

import pytest
from mcp.shared.exceptions import MCPError

from tests.support.agent import over_stdio
from tests.support.needs import shared_data
from tests.support.tmux import PROMPT, until

SAMPLES = {
    **dict.fromkeys(["command", "text"], "touch ran"),
    **dict.fromkeys(["pattern", "name", "message"], "x"),
    "keys": '["x"]',
    "job": 1,
    "window_id": "@0",
    "what": "pane",
    "layout": "tiled",
    "how": "break",
    "panes": [{"command": "touch ran"}],
}
NEEDED_TOO = {"tmux_resize": {"zoom": True}} | {
    f"tmux_{name}": {"text": "x"} for name in ("broadcast", "paste", "click")
}


def sample_arguments(tool, **target):
    required = tool.input_schema.get("required", [])
    return {name: SAMPLES[name] for name in required if name in SAMPLES} | NEEDED_TOO.get(tool.name, {}) | target


@pytest.mark.parametrize(
    "policy",
    ["default: deny", "hide: ['*']", "'*': {rules: [{action: deny}]}", "'*': {rules: [{action: require_approval}]}"],
)
def test_no_tool_or_resource_escapes(full, governed, audited, tmux, pane, policy):
    full("tmux_save_workspace", session_name="work", name="x")
    guarded = governed(policy, toolsets="all")
    # Under approval there is no job to ask about, as none can be started.
    tools = [tool for tool in full.tools() if not ("approval" in policy and "job" in sample_arguments(tool))]
    for tool in tools:
        fields = tool.input_schema["properties"]
        target = {"pane_id": pane} if "pane_id" in fields else {"session_name": "work"}
        guarded.denial(tool.name, **sample_arguments(tool, **{name: target[name] for name in target if name in fields}))
    uris = full.resource_uris(session_name="work", pane_id="0")
    for uri in uris:
        with pytest.raises(MCPError, match="POLICY DENIED"):
            guarded.read(uri)
    assert len(audited()) == len(tools) + len(uris) >= 42
    assert (tmux.screen(pane), tmux("list-panes", "-a", "-F", "#{pane_id}")) == (PROMPT, pane)


def test_a_denied_session_is_absent_and_unreachable(full, governed, tmux, pane):
    secret = tmux.shell(session="prod-db")
    tmux("new-session", "-d", "-s", "alias", "-t", "prod-db")
    guarded = governed("sessions: {deny: [prod-*, a_b]}", toolsets="all")
    targets = [{"pane_id": secret}, {"session_name": "prod-db"}, {"session_name": "alias"}, {"session_name": "prod-x"}]
    full("tmux_save_workspace", session_name="work", name="x")
    for tool in full.tools():
        for target in targets:
            if target.keys() <= tool.input_schema["properties"].keys() and "job" not in sample_arguments(tool):
                error = guarded.error(tool.name, **sample_arguments(tool, **target))
                assert "prod" not in error and error.startswith(("[POLICY DENIED]", "Session 'alias' not found"))
    guarded.denial("tmux_create_session", session_name="a.b")
    replies = [
        guarded("tmux_list_sessions").raw,
        guarded("tmux_list_panes").raw,
        guarded("tmux_list_windows").raw,
        guarded.read("tmux://sessions"),
        guarded.read("tmux://panes"),
        guarded("tmux_search", pattern=PROMPT).raw,
        guarded.error("tmux_capture_pane"),
        guarded.error("tmux_capture_pane", pane_id="%99"),
        guarded.error("tmux_capture_pane", pane_id=secret, session_name="work"),
        guarded.error("tmux_capture_pane", pane_id=secret, pane_index=5),
        guarded.error("tmux_kill_session", session_name="nope"),
    ]
    assert [reply for reply in replies if "prod" in reply or f"{secret} (" in reply or f'"{secret}"' in reply] == []
    assert tmux.screen(secret) == PROMPT


def test_killing_a_session_spares_a_denied_window_linked_into_it(governed, tmux, pane):
    tmux.shell(session="prod")
    tmux("link-window", "-d", "-s", "prod:", "-t", "work:")
    governed("sessions: {deny: [prod]}")("tmux_kill_session", session_name="work")
    assert tmux.sessions() == ["prod"]


def test_a_job_follows_its_session_and_so_does_the_default_one(governed, tmux, pane):
    agent = governed("sessions: {deny: [prod], read_only: [agent, logs]}")
    agent.denial("tmux_run_command", command="true")
    assert tmux.sessions() == ["work"]
    job = agent.run(pane, "echo hello").job
    tmux("rename-session", "logs")
    assert agent("tmux_read_output", job=job).text == "hello"
    agent.denial("tmux_send_keys", pane_id=pane, keys="x")
    tmux("rename-session", "prod")
    agent.denial("tmux_read_output", job=job)
    agent.denial("tmux_wait", job=job)


@pytest.mark.parametrize(
    "condition", ["{path: args.session_name, op: eq, value: work}", "{path: args.pane_id, op: eq, value: '%0'}"]
)
def test_rules_see_the_resolved_target(governed, tmux, pane, condition):
    agent = governed(f"'*': {{deny_if: [{{conditions: [{condition}]}}]}}")
    for target in ({"pane_id": pane}, {"session_name": "work"}, {"session_name": "work", "pane_index": "0"}):
        agent.denial("tmux_capture_pane", **target)
    assert agent("tmux_capture_pane", pane_id=tmux.shell()).raw == PROMPT


def test_rules_see_validated_values_and_no_defaults(governed, pane):
    agent = governed(
        "tmux_capture_pane: {deny_if: [{conditions: [{path: args.lines, op: gte, value: 0}]}]}\n"
        "tmux_press_keys: {deny_if: [{conditions: [{path: args.keys, op: contains, value: C-d}]}]}"
    )
    agent.denial("tmux_capture_pane", pane_id=pane, lines="1_0")
    agent.denial("tmux_press_keys", pane_id=pane, keys='["C\\u002dd"]')
    assert agent("tmux_capture_pane", pane_id=pane).raw == PROMPT


def test_a_hidden_tool_is_neither_listed_nor_suggested(governed):
    agent = governed("hide: [tmux_kill_session]")
    assert len(agent.tools()) == 17
    assert "(hidden)" in agent.denial("tmux_kill_session")
    assert "tmux_kill_session" not in agent.error("tmux_kill_sesion") + agent.error("x")


def test_the_presets(governed, pane):
    looking = governed("read-only")
    assert looking("tmux_capture_pane", pane_id=pane).raw == PROMPT
    looking.denial("tmux_create_session")
    looking.denial("tmux_run_command", command="true")
    usual = governed("recommended")
    assert [usual.attempt("tmux_send_keys", pane_id=pane, keys="").is_error for _ in range(11)] == [False] * 10 + [True]
    assert "tmux-mcp approve" in usual.denial("tmux_kill_pane", pane_id=pane)


def test_the_catalogues_files(governed, pane):
    agent = governed(shared_data("policies/catalogue/tmux_capture_pane.yaml"))
    assert [agent.attempt("tmux_capture_pane", pane_id=pane).is_error for _ in range(11)] == [False] * 10 + [True]
    assert "Sessions are ended by people" in agent.denial("tmux_kill_session", session_name="work")
    assert "(default deny)" in governed(shared_data("policies/catalogue/cmux_send_panel.json")).denial(
        "tmux_list_panes"
    )


def test_reloading_keeps_the_last_good_policy(governed, home, caplog, audited):
    agent, path = governed("version: 1"), home / "policy.yaml"
    (home / "new").write_text("hide: [tmux_list_panes]")
    (home / "new").replace(path)
    until(lambda: agent.attempt("tmux_list_panes").is_error)
    for spoil, cause in [
        (lambda: path.write_text("hid: []"), "Did you mean hide?"),
        (lambda: path.write_text(""), "blank"),
        (path.unlink, "No such file"),
    ]:
        spoil()
        until(lambda cause=cause: agent.denial("tmux_list_panes") and cause in caplog.text)
    assert "last good" in caplog.text and "last good" in audited()[-1]["policy"]
    path.write_text("default: allow")
    until(lambda: not agent.attempt("tmux_list_panes").is_error)


def test_the_client_hears_when_a_reload_hides_a_tool(tmux, home):
    heard = []

    async def listen(message):
        heard.append(getattr(message, "method", None))

    (home / "p.yaml").write_text("version: 1")
    with over_stdio(*tmux.flags, env={"TMUX_MCP_POLICY": str(home / "p.yaml")}, message_handler=listen) as agent:
        assert len(agent.tools()) == 18
        (home / "p.yaml").write_text("hide: [tmux_search]")
        until(lambda: agent("tmux_list_panes") and "notifications/tools/list_changed" in heard)
        assert len(agent.tools()) == 17


@pytest.mark.parametrize("text", [None, "", "tools: 3"])
def test_a_bad_policy_stops_start_up(tmux, home, text):
    if text is not None:
        (home / "p.yaml").write_text(text)
    command = [sys.executable, "-m", "tmux_mcp", *tmux.flags, "--policy", "p.yaml"]
    done = subprocess.run(command, capture_output=True, text=True, input="")
    assert (done.returncode, "p.yaml" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
