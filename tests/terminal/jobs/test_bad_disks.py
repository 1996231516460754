"""A full disk, and folders that tmux cannot see. These need the right to mount, which root has on Linux."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.logs import server_process


@pytest.fixture(autouse=True)
def can_mount():
    if not shutil.which("unshare") or subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
        pytest.skip("this user cannot mount")


@contextmanager
def small_disk(folder):
    folder.mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "-l", folder], check=True)


@pytest.mark.parametrize("shell_name", ["bash", "zsh", "fish"])
@pytest.mark.parametrize("holds", ["temp", "state", "both"])
def test_a_command_fills_the_disk_and_prints_why(tmux, shell, home, holds):
    with small_disk(home / "disk") as disk:
        state = ["--state-dir", f"{disk}/state"] if holds != "temp" else []
        with server_process(*tmux.flags, *state, env={"TMPDIR": str(disk)} if holds != "state" else {}) as agent:
            reply = agent.run(shell, f"sh -c 'cat /dev/zero >{disk}/big; seq 20000; echo the disk is full; exit 3'")
            assert (reply.result[0], reply.text[-28:]) == (3, "19999\n20000\nthe disk is full")
            read = agent("tmux_read_output", job=reply.job).facts
            assert {"lost", "lost_lines"} & read.keys() or read["total_lines"] == "20002"
            assert str(disk) in agent.run(shell, f"df {disk}").text
            assert agent.run(shell, f"rm {disk}/big").result == (0, "")
            after = agent.run(shell, "echo well")
            assert (after.result, {"markers", "stored"} & after.facts.keys()) == ((0, "well"), set())


@pytest.mark.parametrize("private", [["temp"], ["state"], ["temp", "state"]])
def test_folders_that_tmux_cannot_see(tmux, pane, home, private):
    folders = {"temp": os.environ["TMPDIR"], "state": str(home / "state")}
    (home / "state").mkdir()
    mounts = "".join(f"mount -t tmpfs tmpfs {folders[name]}; " for name in private)
    before = ("unshare", "-m", "sh", "-c", f'{mounts}exec "$@"', "sh")
    with server_process(*tmux.flags, "--state-dir", folders["state"], before=before) as agent:
        for number in range(2):
            reply = agent.run(pane, f"echo {number}; false")
            assert (reply.result, "markers" in reply.facts) == ((1, str(number)), len(private) == 2)
    assert "," not in tmux.screen(tmux.at_prompt(pane)).rpartition("\n")[2]
