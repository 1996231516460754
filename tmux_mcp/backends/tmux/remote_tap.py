"""A pane's output, streamed through a FIFO on the other machine and a shell of its own."""

import asyncio
import os
import secrets
import shlex
from collections.abc import Callable
from contextlib import suppress

import anyio.to_thread

from tmux_mcp.backends.ssh.link import PROBE_SECONDS, Link
from tmux_mcp.backends.ssh.shell import Dropped, Shell
from tmux_mcp.backends.tmux import script
from tmux_mcp.backends.tmux.host import Batch
from tmux_mcp.backends.tmux.tap import start_pipe
from tmux_mcp.errors import BackendFailure

# Says whose the pane's pipe is. After a silent drop, the old shell can hold the pipe for hours.
_OWNER = "@tmux-mcp-tap"

# In a folder, so that a pipe which starts too late cannot create a plain file in its place.
_PREPARE = """mkdir -m 700 {folder} && trap 'rm -rf {folder}' EXIT && trap exit HUP PIPE TERM &&
mkfifo {folder}/out && echo made"""
# When its input ends, as it does however we or the link go, the shell takes the pipe off the pane.
# When the pipe ends first, it is gone or someone else's, and is left alone.
_COPY = """{{ exec 3<&0
cat {folder}/out & copying=$!
{{ read -r _; {stop}; kill $copying; }} <&3 >/dev/null 2>&1 &
if wait $copying; then kill $!; {disown} >/dev/null 2>&1; fi; exit 0; }}
"""


class RemoteTap:
    """A live copy of what a pane on another machine prints."""

    def __init__(self, link: Link, tmux: str, pane_id: str, receive: Callable[[bytes], None]) -> None:
        self.failure: str | None = None
        self._link, self._tmux, self._pane_id, self._receive = link, tmux, pane_id, receive
        self._name = f"{link.id}-{secrets.token_hex(8)}"
        self._folder = f"/tmp/tmux-mcp-tap-{self._name}"
        self._shell: Shell | None = None

    async def open(self, batch: Batch) -> bool:
        shell = await anyio.to_thread.run_sync(self._link.open_shell)
        taken = f"#{{?#{{m:{self._link.id}-*,#{{{_OWNER}}}}},0,#{{pane_pipe}}}}"
        claim = ["set-option", "-p", "-t", self._pane_id, _OWNER, self._name]
        try:
            ready = await anyio.to_thread.run_sync(self._start_copying, shell)
            if ready and await start_pipe(batch, self._pane_id, f"{self._folder}/out", taken, claim):
                assert shell.child.stdout
                self._shell = shell
                asyncio.get_running_loop().add_reader(shell.child.stdout, self._drain, shell.child.stdout.fileno())
        finally:
            if self._shell is None:
                await anyio.to_thread.run_sync(shell.close)
        return self._shell is not None

    async def close(self) -> None:
        if shell := self._stop_reading():
            await anyio.to_thread.run_sync(shell.close)

    def _start_copying(self, shell: Shell) -> bool:
        try:
            if shell.run(_PREPARE.format(folder=self._folder), PROBE_SECONDS * 2)[0] != "made\n":
                return False
        except (Dropped, TimeoutError):
            raise BackendFailure(f"{self._link.dropped} Nothing was typed.") from None
        disown = ["set-option", "-pu", "-t", self._pane_id, _OWNER]
        stop = self._if_ours(["pipe-pane", "-t", self._pane_id], disown)
        assert shell.child.stdin
        with suppress(BrokenPipeError):  # its output then ends too
            shell.child.stdin.write(_COPY.format(folder=self._folder, stop=stop, disown=self._if_ours(disown)).encode())
        return True

    def _if_ours(self, *commands: script.Command) -> str:
        ours = f"#{{==:#{{{_OWNER}}},{self._name}}}"
        return f"{self._tmux} {shlex.join(['if-shell', '-F', '-t', self._pane_id, ours, script.in_turn(*commands)])}"

    def _drain(self, descriptor: int) -> None:
        if data := os.read(descriptor, 1 << 18):
            self._receive(data)
        elif shell := self._stop_reading():
            shell.close()  # ssh has just let go of its output, and so is ending
            self.failure = self._link.dropped if shell.child.returncode else None
            self._receive(b"")

    def _stop_reading(self) -> Shell | None:
        shell, self._shell = self._shell, None
        if shell and shell.child.stdout:
            asyncio.get_running_loop().remove_reader(shell.child.stdout)
        return shell
