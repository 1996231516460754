"""What a shell over there finds of a pane is what this machine finds."""

import os
import shutil
import subprocess

import pytest

from tests.support.needs import needs_proc, require
from tests.support.tmux import until
from tmux_mcp.backends import tty
from tmux_mcp.backends.processes import ProcTable
from tmux_mcp.backends.ssh import inspecting


@needs_proc
@pytest.mark.parametrize("shell_name", ["dash", "bash", "busybox"])
def test_the_foreground_from_proc(gate, agent, tmux, pane, home, shell_name):
    require(program := shutil.which(shell_name), shell_name)
    (home / "bin").mkdir()
    for name in ("sh", "grep", "stty") if shell_name == "busybox" else ("sh",):
        (home / "bin" / name).symlink_to(program)
    (home / "odd) 1 2").symlink_to(shutil.which("sleep"))
    tmux.type(pane, "sleep 98 & './odd) 1 2' 99 | sh -c 'read x' 'two words' '/proc/1/stat:1'")
    seen = agent.portal.call(gate.terminal.backend.look, pane).pane

    def ask(command):
        environment = os.environ | {"PATH": f"{home}/bin:{os.environ['PATH']}"}
        return subprocess.run(["sh"], input=command, env=environment, capture_output=True, text=True).stdout

    def asleep(foreground):
        found = [(each.argv, each.runnable) for each in foreground.processes]
        return found == [(("./odd) 1 2", "99"), False), (("sh", "-c", "read x", "two words", "/proc/1/stat:1"), False)]

    until(lambda: asleep(tty.inspect(seen, ProcTable(), our_own=False)))
    here, there = tty.inspect(seen, ProcTable(), our_own=False), inspecting.inspect(ask, seen, linux=True, quick=False)
    assert (there.processes, there.root, there.canonical) == (here.processes, here.root, True)
    assert there.root.started == pytest.approx(here.root.started, abs=10)
