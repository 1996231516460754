"""A screen that is kept while the tap is silent must never hide what was typed."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.needs import needs_proc
from tests.support.tmux import BINARY, PROMPT, until
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings
from tmux_mcp.terminal.observer import Observer


@pytest.fixture
def gate(tmux):
    """No screen is kept through --ssh."""
    return build_gate(Settings(socket=tmux.socket, tmux=BINARY))


@contextmanager
def lagging_tap(tmux, pane):
    copier = int(
        until(lambda: subprocess.run(["pgrep", "-P", tmux.get(pane, "pid"), "cat"], capture_output=True).stdout)
    )
    os.kill(copier, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(copier, signal.SIGCONT)


@needs_proc
@pytest.mark.parametrize("shell_name", ["bash", "zsh", "fish"])
@pytest.mark.parametrize("keys", ["echo half", "  echo half\x01"])
def test_a_lagging_tap_hides_no_half_typed_line(gate, agent, tmux, shell, home, keys):
    watch = gate.terminal.watch(shell)

    def keeps_a_screen():
        if not (kept := agent.portal.call(watch.unchanged_screen)):
            agent.portal.call(watch.look_ahead, pane)
        return tmux.at_prompt(shell) and kept

    agent.run(shell, "true")
    pane = watch.last_screen.pane
    until(keeps_a_screen)
    with lagging_tap(tmux, shell):
        tmux.type(shell, keys, enter=False)
        tmux.shows(shell, "echo half")
        assert "half-typed" in agent.error("tmux_run_command", pane_id=shell, command="touch ran")
    until(lambda: tmux.screen(shell).endswith(f"{PROMPT} {keys.rstrip(chr(1))}"))
    assert not (home / "ran").exists()


def test_a_sight_from_before_the_keys_is_not_confirmed(gate, agent, tmux, pane):
    call, watch = agent.portal.call, gate.terminal.watch(pane)
    call(watch.follow)
    observer = Observer(gate.terminal, watch)
    with lagging_tap(tmux, pane):
        stale = until(lambda: (sight := call(observer.observe)).foreground.processes[0].runnable is False and sight)
        tmux.type(pane, "echo half", enter=False)
        tmux.shows(pane, "echo half")
        until(lambda: call(gate.terminal.backend.foreground, stale.screen.pane) == stale.foreground)
        assert call(observer.observe) is stale
        assert not call(observer.confirms, stale)
        assert call(observer.observe).screen.lines == [f"{PROMPT} echo half"]
