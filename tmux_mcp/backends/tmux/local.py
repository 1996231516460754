"""Runs tmux on this machine."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from tmux_mcp.backends.child import exchange, reap, start
from tmux_mcp.backends.folders import start_folder
from tmux_mcp.backends.logs.protocol import LogFiles
from tmux_mcp.backends.processes import ProcessTable
from tmux_mcp.backends.protocol import Tap
from tmux_mcp.backends.tmux.direct import QUESTION, DirectSocket
from tmux_mcp.backends.tmux.environment import server_environment, without_bare_path
from tmux_mcp.backends.tmux.host import READ_SCRIPT, Address, Batch
from tmux_mcp.backends.tmux.locate import client_environment, find_tmux
from tmux_mcp.backends.tty import Machine
from tmux_mcp.errors import BackendFailure
from tmux_mcp.model import Foreground, Pane
from tmux_mcp.paths import expanded
from tmux_mcp.store.scratch import Scratch


class LocalHost:
    """This machine, as the host of tmux."""

    is_local = True

    def __init__(
        self, address: Address, scratch: Scratch, environ: Mapping[str, str], processes: ProcessTable | None = None
    ) -> None:
        self._address, self._scratch, self.environ = address, scratch, client_environment(environ)
        self._machine = Machine(processes)
        self.transport = DirectSocket(address.socket_path, without_bare_path(self.environ))

    @cached_property
    def binary(self) -> str:
        return find_tmux(self._address.binary, self.environ)

    @property
    def tmux_command(self) -> str:
        return shlex.join([str(expanded(self.binary)), *self._address.options])

    @cached_property
    def log_files(self) -> LogFiles:
        from tmux_mcp.backends.logs.local import LocalLogFiles

        return LocalLogFiles()

    def run(self, arguments: Sequence[str], data: bytes, seconds: float, last_words: bytes | None) -> tuple[str, str]:
        if arguments != READ_SCRIPT:
            return self._in_process(arguments, data, seconds, last_words)
        if answer := self.transport.run(data, seconds):
            return answer
        printed, errors = self._in_process(arguments, QUESTION + data, seconds, last_words)
        return self.transport.learn_from(printed), errors

    def folder(self, directory: str | None) -> str:
        return start_folder(directory)

    def saw(self, pane: Pane) -> None:
        pass

    def close(self) -> None:
        if "log_files" in vars(self):
            self.log_files.close()

    async def foreground(self, pane: Pane, *, quick: bool) -> Foreground | None:
        return await self._machine.foreground(pane, quick=quick)

    async def runs_us(self, pane: Pane, batch: Batch) -> bool:
        if self._machine.runs_us(pane):
            return True
        if self.environ.get("TMUX_PANE") != pane.id:
            return False
        (socket,) = await batch([["display-message", "-p", "#{socket_path}"]])
        ours = self.environ.get("TMUX", "").rsplit(",", 2)[0]
        return Path(ours).resolve() == Path(socket.removesuffix("\n")).resolve()

    async def tap(self, batch: Batch, pane_id: str, receive: Callable[[bytes], None]) -> Tap | None:
        from tmux_mcp._released.taps import PipeTap

        tap = PipeTap(batch, pane_id, self._scratch.path("tap"), receive)
        return tap if await tap.open() else None

    def _in_process(
        self, arguments: Sequence[str], data: bytes, seconds: float, last_words: bytes | None
    ) -> tuple[str, str]:
        options = [] if arguments[0] == "-V" else self._address.options
        starts = arguments[0] == "start-server"
        environ = server_environment(self.environ, self.binary) if starts else without_bare_path(self.environ)
        try:
            client = start([self.binary, *options, *arguments], environ)
        except OSError as error:
            raise BackendFailure(
                f"Cannot run {self.binary}: {error.strerror}. Name a working one in --tmux or TMUX_MCP_TMUX."
            ) from None
        answer = exchange(client, data, seconds, last_words)
        reap(client)
        return answer
