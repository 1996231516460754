import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.agent import over_stdio
from tests.support.tmux import BINARY
from tmux_mcp.cli.clients import json_text
from tmux_mcp.cli.clients.catalogue import clients
from tmux_mcp.cli.clients.launcher import BARE_PATH

PLACES = {
    "claude-desktop": (".config/Claude/claude_desktop_config.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "claude-code": (".claude.json", "mcpServers"),
    "vscode": (".config/Code/User/mcp.json", "servers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
    "opencode": (".config/opencode/opencode.json", "mcp"),
}
OTHERS = [
    {"command": "npx", "args": ["-y", "tmux-mcp"]},
    {"command": "uvx", "args": ["tmux-mcp"]},
    {"command": "uvx", "args": ["--from", "tmux-mcp", "tmux-mcp"]},
    {"command": "./tmux-mcp"},
    {"url": "http://127.0.0.1:1/mcp"},
    "text",
]


def files(home):
    return {path: (path.stat().st_ino, path.read_bytes()) for path in home.rglob("*") if path.is_file()}


def options(entry):
    return dict(zip(entry["args"][::2], entry["args"][1::2], strict=True))


@pytest.mark.parametrize("name", PLACES)
def test_print_add_repeat_and_remove(install, home, name, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    path, section = home / PLACES[name][0], PLACES[name][1]
    parse = tomllib.loads if name == "codex" else json.loads
    before = files(home)
    printed = parse(install(name, "--print"))
    assert "has no entry" in install(name, "--remove")
    assert files(home) == before

    install(name)
    assert parse(path.read_text()) == printed
    assert (printed[section]["tmux"].get("type") == "stdio") == (name in ("claude-code", "vscode"))
    assert path.stat().st_mode & 0o777 == 0o600
    before = files(home)
    assert "up to date" in install(name)
    assert files(home) == before

    install(name, "--remove")
    assert not parse(path.read_text()).get(section)
    assert parse(Path(f"{path}.tmux-mcp.bak").read_text()) == printed


def test_the_entry_serves_from_a_bare_path(install, entry, tmux, pane):
    install("cursor", "--socket", "../socket", "--tmux", BINARY, "-c", "read-only")
    written = entry("cursor")
    with over_stdio(*written["args"], command=[written["command"]], env={"PATH": BARE_PATH}) as agent:
        assert [session["name"] for session in agent("tmux_list_sessions").json] == ["work"]
        agent.denial("tmux_kill_session", session_name="work")


def test_variables_move_the_files(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(home / variable))
    assert [str(client.path.relative_to(home)) for client in clients().values()] == [
        "XDG_CONFIG_HOME/Claude/claude_desktop_config.json",
        ".cursor/mcp.json",
        "CLAUDE_CONFIG_DIR/.claude.json",
        "XDG_CONFIG_HOME/Code/User/mcp.json",
        "CODEX_HOME/config.toml",
        "GEMINI_CLI_HOME/.gemini/settings.json",
        "XDG_CONFIG_HOME/opencode/opencode.json",
    ]
    monkeypatch.setattr(sys, "platform", "darwin")
    assert clients()["vscode"].path == home / "Library/Application Support/Code/User/mcp.json"


def test_flags_and_variables_are_passed_on(install, entry, home, monkeypatch):
    (home / "my policy.yaml").write_text("version: 1")
    monkeypatch.setenv("TMUX_MCP_TOOLSETS", "core,fleet")
    monkeypatch.setenv("TMUX_MCP_AUDIT", "loses")
    install("codex", "-c", "my policy.yaml", "--audit", "~/log", "--socket", "s", "--state-dir", "./state")
    assert options(entry("codex")).items() >= {
        ("--toolsets", "core,fleet"),
        ("--policy", f"{home}/my policy.yaml"),
        ("--audit", f"{home}/log"),
        ("--socket", f"{home}/s"),
        ("--state-dir", f"{home}/state"),
    }
    assert not (home / "log").exists() and not (home / "state").exists()


def test_presets_and_remote_paths_stay(install, entry, home):
    (home / "hosts").touch()
    install("cursor", "-c", "careful", "--ssh", "box", "--ssh-config", "hosts", "--socket", "~/s", "--tmux", "bin/tmux")
    assert options(entry("cursor")) == {
        "--policy": "careful",
        "--ssh": "box",
        "--ssh-config": f"{home}/hosts",
        "--socket": "~/s",
        "--tmux": "bin/tmux",
    }


def test_what_only_the_shell_knows_is_written_down(install, entry, home, monkeypatch):
    own = home / "tools/tmux"
    own.parent.mkdir()
    own.touch(0o755)
    monkeypatch.setenv("PATH", f"{own.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    install("cursor")
    assert entry("cursor")["args"] == ["--tmux", str(own)]
    assert entry("cursor")["env"] == {name: os.environ[name] for name in ("TMUX_TMPDIR", "XDG_STATE_HOME")}


def test_a_password_is_in_neither_arguments_nor_messages(install, entry):
    dsn = "redis://:hunter2@127.0.0.1:1/0"
    assert "hunter2" not in install("cursor", "--state-dsn", dsn) + str(entry("cursor")["args"])
    assert entry("cursor")["env"]["TMUX_MCP_STATE_DSN"] == dsn
    assert "Its env sets: TMUX_MCP_STATE_DSN" in install("cursor", "-c", "careful")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--policy missing.yaml", "cannot be read"),
        ("--policy .bashrc", ".bashrc"),
        ("--toolsets nope", "Unknown toolset"),
        ("--agents aider", "NAME=COMMAND"),
        ("--tmux ./nope", "tmux was not found"),
        ("--wezterm ./nope", "wezterm was not found"),
        ("--ssh box --ssh-config nope", "nope"),
        ("--state-fail-mode ajar", "fail mode"),
        ("--state-dsn nonsense", "redis://"),
        ("--http 8000", "cannot have --http"),
        ("--http 8000 --print", "cannot have --http"),
        ("--audit \udcff", "not UTF-8"),
    ],
)
def test_a_bad_option_writes_nothing(install, home, arguments, cause):
    before = files(home)
    assert cause in install("cursor", *arguments.split(), status=1)
    assert files(home) == before


def test_print_and_remove_exclude_each_other(install):
    assert "either" in install("cursor", "--print", "--remove", status=2)


@pytest.mark.parametrize("other", OTHERS, ids=str)
def test_another_server_of_that_name_needs_force(install, config, entry, home, other):
    (home / "tmux-mcp").write_text("#!/usr/bin/env node")
    config("cursor", json.dumps({"mcpServers": {"tmux": other}}))
    before = files(home)
    assert "--force to replace" in install("cursor", status=1)
    assert "--force to remove" in install("cursor", "--remove", status=1)
    assert files(home) == before
    install("cursor", "--force")
    assert entry("cursor") == json.loads(install("cursor", "--print"))["mcpServers"]["tmux"]


@pytest.mark.parametrize(
    "old", ["uvx --from /src/tmux-mcp tmux-mcp", "/gone/bin/tmux-mcp -c careful", "python3 -m tmux_mcp"]
)
def test_an_earlier_entry_of_ours_is_updated(install, config, entry, old):
    command, *arguments = old.split()
    mine = {"command": command, "args": arguments, "env": {"EDITOR": "vi"}, "timeout": 5, "cwd": None}
    config("cursor", json.dumps({"mcpServers": {"tmux": mine}}))
    assert f"It ran: {old}" in install("cursor")
    new = entry("cursor")
    assert new["command"] == str(Path(sys.executable).with_name("tmux-mcp"))
    assert (new["env"]["EDITOR"], new["timeout"], new["cwd"]) == ("vi", 5, None)


def test_serving_imports_none_of_this():
    code = "import sys, tmux_mcp.cli.main, tmux_mcp.cli.build; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "cli.build" in loaded
    assert not [name for name in ("cli.clients", "cli.checks", "cli.install", "tomlkit") if name in loaded]


def test_opencode_s_own_spelling_and_comments_stay(install, home):
    path = home / ".config/opencode/opencode.jsonc"
    path.parent.mkdir(parents=True)
    path.write_text(
        '{\n  // mine\n  "mcp": {"tmux": {"type": "local", "command": ["/gone/tmux-mcp"], "timeout": 9}},\n}\n'
    )
    assert "Updated" in install("opencode", "--policy", "careful")
    assert "// mine" in path.read_text() and not path.with_suffix(".json").exists()
    written = json_text.parse(path.read_text())["mcp"]["tmux"]
    assert written.keys() == {"type", "command", "environment", "timeout"}
    assert options({"args": written["command"][1:]})["--policy"] == "careful"


def test_codex_is_asked_for_our_variables_beside_the_person_s(install, config, entry):
    config("codex", '[mcp_servers.tmux]\ncommand = "/gone/tmux-mcp"\nenv_vars = ["MINE", "TMUX"]\n')
    install("codex")
    listed = entry("codex")["env_vars"]
    assert listed[:2] == ["MINE", "TMUX"] and "SSH_AUTH_SOCK" in listed and len(set(listed)) == len(listed)
