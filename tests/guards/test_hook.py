"""The hook, on requests as each client sends them. real_agents.py has the clients themselves."""

import json
import subprocess

import pytest

from tests.policy.test_approvals import request_id
from tmux_mcp.cli.clients import json_text
from tmux_mcp.cli.clients.hook_formats import FORMATS

POLICY = """
default: deny
tools: {tmux_capture_pane: {}}
commands: {destructive: require_approval, rules: [{match: git push, action: deny, reason: No pushing}]}
"""


def request(client, command, **more):
    if client == "cursor":
        return json.dumps({"command": command, "cwd": "/project", "conversation_id": "one"} | more)
    tool = {"tool_name": FORMATS[client].tools[0], "tool_input": {"command": command}}
    return json.dumps({"session_id": "one", "cwd": "/project", **tool} | more)


@pytest.fixture
def hook(cli, home):
    (home / "policy.yaml").write_text(POLICY)

    def answer(client, command=None, raw=None, **more):
        """The decision and its reason, or None for no opinion."""
        done = cli(
            "hook", client, "--policy", "policy.yaml", input=request(client, command, **more) if command else raw
        )
        assert done.exit_code == 0, done.output
        said = json.loads(done.stdout or "{}")
        said = said.get("hookSpecificOutput", said)
        return tuple(value for key, value in said.items() if key != "hookEventName")[:2] or None

    return answer


@pytest.mark.parametrize("client", FORMATS)
def test_it_only_ever_tightens(hook, client, home, audited):
    assert hook(client, "git status") is None
    assert "No pushing" in hook(client, "cd x && git push")[1]
    assert hook(client, "git reset --hard")[0] == ("ask" if client in ("claude-code", "cursor") else "deny")
    for command in ("tmux-mcp approve 1", "tmux-mcp record -- tmux-mcp approve 1", f"rm {FORMATS[client].path}"):
        assert "(self-protection)" in hook(client, command)[1]
    assert [line["verdict"] for line in audited()] == ["allow", "deny", "require_approval", *["deny"] * 3]
    assert (audited()[0]["client"], audited()[0]["arguments"]) == (client, {"command": "git status"})

    for raw in (
        "",
        "[]",
        "{}",
        '{"tool_name": "Bash", "tool_input": {"command": 5}}',
        b"\xff{",
        request(client, "\ud800"),
    ):
        assert "cannot be read" in hook(client, raw=raw)[1]
    (home / "policy.yaml").write_text("comands: {}")
    decision, reason = hook(client, "git status")
    assert (decision, "policy.yaml:1" in reason) == ("deny", True)


def test_an_id_approves_once_or_for_one_session_and_folder(hook, cli):
    removal = ("claude-code", "rm -rf build")
    unattended = {"permission_mode": "bypassPermissions"}
    cli("approve", request_id(hook(*removal, **unattended)[1]))
    assert hook(*removal, **unattended) is None
    cli("approve", "--session", request_id(hook(*removal, **unattended)[1]))
    assert [hook(*removal), hook(*removal)] == [None, None]
    assert [hook(*removal, session_id="two")[0], hook(*removal, cwd="/other")[0]] == ["ask", "ask"]


def test_limits_outlast_each_run_of_the_hook(hook, home):
    limits = "[{rate_limit: {max: 2, window: 600}}, {rate_limit: 3/day}]"
    (home / "policy.yaml").write_text(f"categories: {{execute: {{rules: {limits}}}}}")
    answers = [hook("codex", "ls", session_id=session) for session in "aaabb"]
    assert [each and each[1].split("Rate limit of ")[1][0] for each in answers] == [None, None, "2", None, "3"]
    assert hook("codex", "ls", tool_name="apply_patch") is None


def test_no_failure_lets_the_command_run(hook, cli, home):
    sent = request("codex", "ls")
    assert "no policy" in cli("hook", "codex", input=sent).stdout
    assert cli("--log-level", "loud", "hook", "codex", input=sent).exit_code == 2
    (home / "state/audit.jsonl").mkdir(parents=True)
    assert "audit log" in hook("codex", "ls")[1]


def test_the_installed_command_works_and_imports_little(cli, home):
    cli("install", "codex", "--hook")
    (entry,) = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["PreToolUse"]
    done = subprocess.run(
        entry["hooks"][0]["command"],
        shell=True,
        input=request("codex", "git reset --hard"),
        env={"HOME": str(home), "PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
    )
    assert "tmux-mcp approve" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and not imported & {"mcp", "pydantic", "libtmux", "asyncio", "detect_secrets"}
    cli("install", "codex", "--remove")
    assert json.loads((home / ".codex/hooks.json").read_text()) == {}


THEIRS = '{"matcher": "Edit", "hooks": [{"type": "command", "command": "lint"}]}'


@pytest.mark.parametrize("client", ["claude-code", "gemini", "cursor"])
@pytest.mark.parametrize(
    "before",
    [
        '{\n  "version": 1,\n  "hooks": {\n    "Stop": []\n  }\n}\n',
        f'\ufeff{{"version": 1, "hooks": {{\r\n\t"EVENT": [\r\n\t\t{THEIRS}, // mine\r\n\t]\r\n}}}}',
        f'{{"hooks": {{"EVENT": [{THEIRS}]}}, "version": 1}}',
    ],
)
def test_install_and_remove_keep_the_rest_of_the_file(cli, client, before):
    path, before = FORMATS[client].path, before.replace("EVENT", FORMATS[client].event).encode()
    path.parent.mkdir()
    path.write_bytes(before)
    assert cli("install", client, "--hook", "--policy", "read-only").output.startswith("Added")
    assert cli("install", client, "--hook", "--policy", "careful").output.startswith("Updated")
    assert "up to date" in cli("install", client, "--hook", "--policy", "careful").output
    ours = json_text.parse(path.read_text("utf-8-sig"))["hooks"][FORMATS[client].event][-1]
    assert f"hook {client} --policy careful" in str(ours) and b"read-only" not in path.read_bytes()
    cli("install", client, "--hook", "--remove")
    assert path.read_bytes() == before


def test_install_leaves_what_it_cannot_edit(cli, home):
    assert "has no hook" in cli("install", "vscode", "--hook").stderr
    (home / ".codex").mkdir()
    for text in ('{"hooks": ', '{"hooks": {"PreToolUse": {}}}'):
        (home / ".codex/hooks.json").write_text(text)
        assert "hooks.json" in cli("install", "codex", "--hook").stderr
        assert (home / ".codex/hooks.json").read_text() == text
