"""`make guards`: the hook inside real coding agents, offline against a mock model."""

import re
import shlex
import subprocess

import pytest

from tests.support import coding_agents, mock_model
from tests.support.mock_model import Say, Shell
from tests.support.needs import require
from tests.support.tmux import until

# Each agent is told to ask nothing, so that only the hook stands in its way.
UNATTENDED = {
    "claude-code": ["claude", "--allowedTools", "Bash", "-p"],
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"],
    "gemini": ["gemini", "--approval-mode", "yolo", "-p"],
}


@pytest.fixture
def model():
    require(coding_agents.BIN.exists(), "a coding agent")
    with mock_model.running() as running:
        yield running


@pytest.fixture
def environment(home, model):
    variables = coding_agents.furnish(home, model)
    (home / "project/build").mkdir()
    (home / "policy.yaml").write_text("commands: {destructive: require_approval}")
    yield variables
    coding_agents.end_leftovers(home)


@pytest.mark.parametrize("client", UNATTENDED)
def test_an_unattended_agent_is_held_until_a_person_approves(client, model, environment, home, cli, audited):
    def heard_after(*commands):
        script = model.script(*(Shell(command, escalates=False) for command in commands), Say("done"))
        argv = [*UNATTENDED[client], str(script)]
        done = subprocess.run(argv, cwd=home / "project", env=environment, input=b"", capture_output=True, timeout=150)
        assert script.requests, done
        return script.heard

    cli("install", client, "--hook", "--policy", "policy.yaml")
    heard = heard_after("touch made", "rm -r build", "tmux-mcp approve 1")
    assert (home / "project/made").exists() and (home / "project/build").exists()
    assert "Only a person may answer" in heard
    assert [line["verdict"] for line in audited()] == ["allow", "require_approval", "deny"]

    subprocess.run(re.search(r"person to run `(.*?)`", heard)[1], shell=True, check=True)
    heard_after("rm -r build")
    assert not (home / "project/build").exists()

    (home / "policy.yaml").write_text("commands: [")
    assert "The policy is invalid" in heard_after("touch unjudged")
    assert not (home / "project/unjudged").exists()


def test_claude_code_asks_in_its_own_dialog_and_keeps_its_own_prompts(model, environment, tmux, home, cli):
    cli("install", "claude-code", "--hook", "--policy", "policy.yaml")
    script = model.script(Shell("rm -r build"), Shell("touch made"), Say("all done"))
    start = ["env", "-i", *map("=".join, environment.items()), "claude", "--allowedTools=Bash(rm:*)", str(script)]
    pane = tmux.start(f"cd project; exec {shlex.join(start)}", size=(120, 50))

    tmux.shows(pane, "commands.destructive")
    assert (home / "project/build").exists()
    until(lambda: tmux("send-keys", "-t", pane, "Enter") or not (home / "project/build").exists())
    until(lambda: "touch made" in tmux.screen(pane) and "Do you want to proceed" in tmux.screen(pane))
    assert not (home / "project/made").exists()
