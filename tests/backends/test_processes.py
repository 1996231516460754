"""The path that macOS takes, with `ps` in place of /proc."""

import pytest

from tests.support.agent import in_process
from tmux_mcp.backends import tty
from tmux_mcp.backends.processes import PsTable
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings


@pytest.mark.parametrize("shell_name", ["bash", "zsh", "fish", "dash", "ssh-bash"])
def test_without_proc(tmux, shell, monkeypatch):
    monkeypatch.setattr(tty, "process_table", PsTable)
    with in_process(build_gate(Settings(socket=tmux.socket, tmux=tmux.argv[0]))) as agent:
        assert agent.run(shell, "echo one; false").result == (1, "one")
        assert (
            agent.run(shell, "bash -c 'read -p Name: a; read -s -p Password: b; echo; sleep 99'").status
            == "needs_input"
        )
        assert agent.submit(shell, "me").status == "needs_secret"
        agent.submit(shell, "secret", timeout=1)
        assert "busy" in agent.error("tmux_run_command", pane_id=shell, command="true")
        assert agent.press(shell, "C-c").result[0] == 130
