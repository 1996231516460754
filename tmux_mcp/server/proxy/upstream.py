"""Runs the proxied server, and ends it with all that it started, however this process ends."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import anyio

from tmux_mcp.errors import BackendFailure, NotFound
from tmux_mcp.paths import find_program
from tmux_mcp.server.proxy.messages import Message, read

START_SECONDS = 25.0  # clients give up at 30
_GRACE_SECONDS = 0.5
_POLL_SECONDS = 0.01
_LONGEST_LINE = 1 << 30
_OUR_SECRETS = ("TMUX_MCP_TOKEN", "TMUX_MCP_TOKENS", "TMUX_MCP_STATE_DSN")
# Its input ends when this process does, even by `kill -9`.
_REAPER = 'read -r order; [ "$order" ] && exit; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"'


class Upstream:
    """The proxied server's process. Its standard error is ours."""

    def __init__(self, name: str, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self.name = name
        self._process, self._input, self._output = process, process.stdin, process.stdout

    @property
    def has_exited(self) -> bool:
        return self._process.returncode is not None

    def send(self, message: Message) -> None:
        """Never waits, as a server that has stopped reading must not stop us."""
        if not self._input.is_closing():
            self._input.write(f"{message.line}\n".encode())

    async def messages(self) -> AsyncIterator[Message]:
        while line := (await self._output.readline()).decode(errors="replace"):
            try:
                found = read(line)
            except ValueError:  # a stray print
                found = []
                sys.stderr.write(line)
            for message in found:
                yield message

    async def ending(self) -> BackendFailure:
        """For a server whose output has ended."""
        await self._wait()
        code = self._process.returncode
        how = "closed its output" if code is None else f"exited with status {code}"
        how = f"was killed by signal {-code}" if code and code < 0 else how
        return BackendFailure(
            f"The upstream server, {self.name}, {how}. Its own messages are in this server's log, on stderr. "
            "Check its command, and start this server again."
        )

    def silence(self, seconds: float) -> BackendFailure:
        return BackendFailure(
            f"The upstream server, {self.name}, has not answered in {seconds:g} s since its start. "
            "Check that the command serves MCP on stdio, or allow it longer with --timeout."
        )

    async def stop(self) -> None:
        self._input.close()
        for number in (signal.SIGTERM, signal.SIGKILL):
            await self._wait()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, number)
        await self._wait()

    async def _wait(self) -> None:
        """`Process.wait` would also wait for any child that holds the pipes."""
        with anyio.move_on_after(_GRACE_SECONDS):
            while not self.has_exited:
                await anyio.sleep(_POLL_SECONDS)


@asynccontextmanager
async def running(command: Sequence[str]) -> AsyncIterator[Upstream]:
    name, environment = command[0], {key: value for key, value in os.environ.items() if key not in _OUR_SECRETS}
    try:
        process = await asyncio.create_subprocess_exec(
            find_program(name, environment) or name,
            *command[1:],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
            limit=_LONGEST_LINE,
        )
    except OSError as error:
        advice = "Give its full path after --, and each of its arguments as a word of its own."
        raise NotFound(f"The upstream server, {name}, cannot be started: {error.strerror}. {advice}") from None
    upstream = Upstream(name, process)
    reaper = subprocess.Popen(
        ["/bin/sh", "-c", _REAPER, "tmux-mcp-proxy", str(process.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={"PATH": os.defpath},
        start_new_session=True,
    )
    try:
        yield upstream
    finally:
        with anyio.CancelScope(shield=True):
            await upstream.stop()
        reaper.communicate(b"leave\n")
