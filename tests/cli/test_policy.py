import json

import pytest

from tmux_mcp.policy.files.source import load, locate


def test_init_writes_the_recommended_policy_and_overwrites_nothing(cli, home):
    assert cli("policy", "init", "p.yaml").exit_code == 0
    assert load(home / "p.yaml", {}) == load(locate("recommended"), {})
    assert "# Severity high: tmux_run_command" in (home / "p.yaml").read_text() == cli("policy", "init").output
    assert "exists" in cli("policy", "init", "p.yaml").stderr
    assert cli("policy", "validate", "p.yaml").output == "p.yaml is valid. Risk grade: C.\n"


def test_validate(cli, home):
    (home / "p.yaml").write_text("tmux_send_keys: {rules: [{action: deny}]}\nother_tool: {}")
    done = cli("policy", "validate", "p.yaml")
    assert done.exit_code == 0
    assert "tmux_send_keys is denied, but tmux_run_command, tmux_send_text, tmux_press_keys can" in done.output
    assert "p.yaml:2: other_tool: this server offers no tool" in done.output
    (home / "p.yaml").write_text("tools: {a: {rule: []}}")
    done = cli("policy", "validate", "p.yaml")
    assert (done.exit_code, "Did you mean rules?" in done.stderr) == (1, True)


def test_explain_does_nothing_and_costs_nothing(cli, tmux, pane, home):
    (home / "p.yaml").write_text("tmux_kill_pane: {rules: [{rate_limit: 1/day}]}\nsessions: {read_only: [logs]}")

    def explain(*call):
        return cli("policy", "explain", "-c", "p.yaml", *call).output

    for _ in range(2):
        assert explain("tmux_kill_pane", f"pane_id={pane}").startswith("allow: ")
    tmux("rename-session", "logs")
    assert explain("tmux_kill_pane", f"pane_id={pane}").startswith("deny: That session may be read")
    tmux.stop()
    assert explain("tmux_kill_session", "session_name=logs").startswith("deny: ")
    assert not (home / "state/audit.jsonl").exists()


@pytest.mark.parametrize(("flags", "grade"), [([], "F"), (["-c", "recommended"], "C"), (["-c", "read-only"], "A")])
def test_record(cli, flags, grade):
    record = json.loads(cli("record", "--json", *flags).output)
    assert (record["riskGrade"], record["toolCount"], record["posture"]["rateLimited"]) == (grade, 18, grade == "C")
    run = next(tool for tool in record["tools"] if tool["name"] == "tmux_run_command")
    assert (run["category"], run["severity"], len(run["threats"])) == ("execute", "high", 3)
    assert run["recommendedPolicy"] == {"action": "allow", "rate_limit": {"max": 10, "window": 60}}
    table = cli("record", *flags).output
    assert f"Risk grade: {grade}." in table
    assert all(tool["name"] in table for tool in record["tools"])
