import json
import os
import re
import sys
from pathlib import Path

import pytest

from tests.support.sshd import config_for_this_test, free_port
from tmux_mcp.cli.checks import handshake, trial

OURS = str(Path(sys.executable).with_name("tmux-mcp"))


@pytest.fixture
def doctor(cli):
    """Each topic's level and text."""

    def examine(*arguments):
        result = cli("doctor", *arguments, catch_exceptions=False)
        rows = re.findall(r"^(ok|note|problem) +(\S+) +(.*(?:\n .*)*)", result.output, re.MULTILINE)
        problems = [text for level, _, text in rows if level == "problem"]
        assert result.exit_code == bool(problems), result.output
        assert all(re.search(r"Fix: \S", text) for text in problems), result.output
        return {topic: f"{level}: {text}" for level, topic, text in rows}

    return examine


def problems(found):
    return {topic: text for topic, text in found.items() if text.startswith("problem")}


def test_a_healthy_machine_is_left_as_it_was(doctor, install, tmux, home, monkeypatch):
    sockets, run = [], trial._run
    monkeypatch.setattr(trial, "_run", lambda private: sockets.append(private.socket) or run(private))
    (home / ".tmux.conf").write_text(f"run-shell 'touch {home}/restored'")
    install("cursor", *tmux.flags)
    found = doctor("-c", "careful")
    passed = {topic for topic, text in found.items() if text.startswith("ok")}
    assert passed == {"tmux", "socket", "locale", "shell", "command", "toolsets", "policy", "state", "cursor"}
    assert found["codex"].startswith("note: no entry")
    assert not Path(tmux.socket).exists() and not (home / "restored").exists()
    assert not list(Path(os.environ["TMUX_TMPDIR"]).glob("*/*"))
    assert not Path(sockets[0]).parent.exists()


def test_a_running_server_is_only_read(doctor, tmux, pane):
    before = tmux.screen(pane)
    found = doctor()
    assert not problems(found)
    assert "1 session" in found["socket"] and "exec bash" in found["shell"]
    assert (tmux.sessions(), tmux.screen(pane)) == (["work"], before)


@pytest.mark.parametrize(
    ("arguments", "variables", "topic", "cause"),
    [
        ("--tmux ./nope", {}, "tmux", "not found"),
        ("--tmux ./old", {}, "tmux", "too old"),
        ("--socket .bashrc", {}, "socket", "not a socket"),
        ("--socket nowhere/socket", {}, "socket", "folder is missing"),
        ("", {"LC_ALL": "C"}, "locale", "not UTF-8"),
        ("", {"LC_ALL": "xx_XX.UTF-8"}, "locale", "LC_ALL=xx_XX"),
        ("", {"SHELL": "/nowhere/bash"}, "shell", "not a program"),
        ("--toolsets nope", {}, "toolsets", "Unknown toolset"),
        ("--policy missing.yaml", {}, "policy", "cannot be read"),
        ("--policy .bashrc", {}, "policy", ".bashrc"),
        ("--state-dir .bashrc/state", {}, "state", "cannot be used"),
        ("--state-dsn nonsense", {}, "state", "PASSWORD"),
        ("--audit .bashrc/log", {}, "state", "audit log"),
        ("--terminal cmux", {}, "cmux", "cmux"),
    ],
)
def test_one_fault_is_one_problem(doctor, home, monkeypatch, arguments, variables, topic, cause):
    (home / "old").write_text("#!/bin/sh\necho tmux 2.9\n")
    (home / "old").chmod(0o755)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    found = problems(doctor(*arguments.split()))
    assert list(found) == [topic] and cause in found[topic]


def test_a_login_shell_that_cannot_run_commands_is_no_problem(doctor, monkeypatch):
    monkeypatch.setenv("SHELL", sys.executable)
    done = doctor()
    assert (problems(done), "own panes use" in done["shell"]) == ({}, True)


def test_a_shell_that_reaches_no_prompt(doctor, home, monkeypatch):
    monkeypatch.setattr(trial, "_SECONDS", 1)
    (home / ".shrc").write_text("exec cat\n")
    assert list(problems(doctor())) == ["command"]


def test_redis_is_down_and_no_password_shows(doctor, config):
    dsn = f"redis://:hunter2 x@127.0.0.1:{free_port()}"
    config("cursor", json.dumps({"mcpServers": {"tmux": {"command": "sh", "args": [dsn]}}}))
    found = doctor("--state-dsn", dsn)
    assert list(problems(found)) == ["state"]
    assert "redis://" in found["cursor"] and "hunter2" not in str(found)


def test_over_ssh(doctor, ssh_config, home, tmux, pane):
    found = doctor("--ssh", "box", "--ssh-config", config_for_this_test(ssh_config, home))
    assert found["ssh"].startswith("ok: 1 session") and tmux.sessions() == ["work"]
    closed = config_for_this_test(ssh_config, home, f"Port {free_port()}")
    assert list(problems(doctor("--ssh", "box", "--ssh-config", closed))) == ["ssh"]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"command": "/gone/tmux-mcp"}, "problem: .*missing"),
        ({"command": "/gone/other"}, "problem: .*missing(?s:.*)--force"),
        ({"command": "tmux-mcp"}, "problem: .*not on the PATH"),
        ({"args": []}, "problem: .*no command"),
        ({"command": OURS, "args": "-c careful"}, "problem: .*not a list"),
        ({"command": OURS, "args": ["-c", "gone.yaml"]}, "problem: .*/gone.yaml cannot be read"),
        ({"command": OURS, "env": {"TMUX_MCP_TOOLSETS": "nope"}}, "problem: .*Unknown toolset"),
        ({"command": OURS, "args": ["--version"]}, "problem: .*does not speak MCP"),
        ({"command": OURS, "args": ["--tmux", "/gone/tmux"]}, "problem: .*no tmux at /gone/tmux"),
        ({"command": "sh", "args": ["-c", "touch ran"]}, "note: .*another server"),
        ({"url": "http://127.0.0.1:1/mcp"}, "note: not tried"),
        ({"command": "${userHome}/tmux-mcp"}, "note: not tried"),
        ({"command": "/gone/tmux-mcp", "disabled": True}, "note: .*switched off"),
    ],
)
def test_entries(doctor, config, entry, expected):
    config("cursor", json.dumps({"mcpServers": {"tmux": entry}}))
    assert re.match(expected, doctor()["cursor"])


def test_an_entry_that_hangs_or_is_in_a_cache_and_a_file_that_does_not_parse(doctor, config, home, monkeypatch):
    monkeypatch.setattr(handshake, "_SECONDS", 0.2)
    for name, folder in {"cursor": "plain", "claude-code": "cache"}.items():
        script = home / folder / "env/bin/tmux-mcp"
        script.parent.mkdir(parents=True)
        script.write_text("#!/bin/sh\n# from tmux_mcp.cli.main import main\nexec tail -f /dev/null\n")
        script.chmod(0o755)
        config(name, json.dumps({"mcpServers": {"tmux": {"command": str(script)}}}))
    (home / "cache/CACHEDIR.TAG").touch()
    config("codex", "[")
    found = problems(doctor())
    assert "no answer" in found["cursor"] and "cache is cleaned" in found["claude-code"]
    assert "Cannot parse" in found["codex"]


def test_an_entry_is_examined_with_its_own_options_and_variables(doctor, config, home):
    command = [OURS, "--socket", str(home / "nowhere/socket")]
    entry = {"type": "local", "command": command, "environment": {"TMUX_MCP_POLICY": "read-only"}}
    config("opencode", json.dumps({"mcp": {"tmux": entry}}))
    config("cursor", json.dumps({"mcpServers": {"tmux": {"command": OURS}}}))
    found = doctor()
    assert list(problems(found)) == ["cursor", "opencode"] and "your TMUX_TMPDIR" in found["cursor"]
    assert "folder is missing" in found["opencode"] and "read-only is valid" in found["opencode"]
