"""The released ways to stream a pane's output, now on top of its log."""

import asyncio
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace

from tmux_mcp.backends.logs.local import LocalLogFiles
from tmux_mcp.backends.logs.protocol import LogFiles, LogReader
from tmux_mcp.backends.logs.remote import RemoteLogFiles
from tmux_mcp.backends.ssh.link import Link
from tmux_mcp.backends.tmux import script
from tmux_mcp.backends.tmux.host import Batch
from tmux_mcp.backends.tmux.logs import TmuxLogs
from tmux_mcp.errors import BackendFailure
from tmux_mcp.store.scratch import Remover

UNDO_SUFFIX = ".undo"


class _LogTap:
    """Passes each piece of a pane's log to a function, and then b""."""

    failure: str | None = None

    def __init__(self, files: LogFiles, pane_id: str, receive: Callable[[bytes], None]) -> None:
        self._files, self._pane_id, self._receive = files, pane_id, receive
        self._copying: asyncio.Task[None] | None = None

    async def close(self) -> None:
        if self._copying:
            self._copying.cancel()
            await asyncio.wait([self._copying])

    async def _attach(self, batch: Batch, home: Path) -> bool:
        if attached := await TmuxLogs(SimpleNamespace(log_files=self._files), batch).attach(self._pane_id, [home], 0):
            self._copying = asyncio.create_task(self._copy(attached[0]))
            await asyncio.sleep(0)  # so that it has begun, and a cancel closes the reader
        return attached is not None

    async def _copy(self, reader: LogReader) -> None:
        try:
            while piece := await reader.read():
                self._receive(piece.data)
        except BackendFailure as failure:
            self.failure = failure.cause
        finally:
            await reader.close()
            self._files.close()
        self._receive(b"")


class PipeTap(_LogTap):
    """A tap on this machine, whose log lies beside `fifo`."""

    def __init__(self, batch: Batch, pane_id: str, fifo: Path, receive: Callable[[bytes], None]) -> None:
        super().__init__(LocalLogFiles(), pane_id, receive)
        self._batch, self._home = batch, fifo.parent

    async def open(self) -> bool:
        return await self._attach(self._batch, self._home)


class RemoteTap(_LogTap):
    """A tap on another machine."""

    def __init__(self, link: Link, tmux: str, pane_id: str, receive: Callable[[bytes], None]) -> None:
        super().__init__(RemoteLogFiles(link), pane_id, receive)

    async def open(self, batch: Batch) -> bool:
        return await self._attach(batch, Path())


class Janitor(Remover):
    """Removes a folder if this process is killed. A log frees its pane's pipe by itself."""

    def __init__(self, tmux: Sequence[str], folder: Path, environ: Mapping[str, str]) -> None:
        super().__init__(folder)


async def start_pipe(
    batch: Batch, pane_id: str, fifo: str, taken: str = "#{pane_pipe}", *with_it: script.Command
) -> str | None:
    """Pipes a pane into a file. Returns tmux's pid, or None if the pane is dead or its pipe is `taken`."""
    copy = script.literal(f"PATH=$PATH:/bin:/usr/bin; exec cat >{shlex.quote(fifo)}").replace("%", "%%")
    busy = f"#{{||:{taken},#{{pane_dead}}}}"
    pipe = script.in_turn(["pipe-pane", "-t", pane_id, copy], *with_it)
    ask = ["display-message", "-p", "-t", pane_id, f"{busy} #{{pane_id}} #{{pid}}"]
    answer, _ = await batch([ask, ["if-shell", "-F", "-t", pane_id, f"#{{==:{busy},0}}", pipe]])
    return answer.split()[2] if answer.startswith(f"0 {pane_id} ") else None
