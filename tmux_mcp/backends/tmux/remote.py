"""Runs tmux on another machine, which needs nothing of ours: only tmux and a POSIX shell."""

import platform
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import anyio.to_thread

from tmux_mcp.backends import tty
from tmux_mcp.backends.folders import no_folder
from tmux_mcp.backends.logs.remote import RemoteLogFiles
from tmux_mcp.backends.protocol import Tap
from tmux_mcp.backends.ssh import inspecting
from tmux_mcp.backends.ssh.link import Link
from tmux_mcp.backends.ssh.shell import fed, path_word
from tmux_mcp.backends.tmux.host import Address, Batch
from tmux_mcp.backends.tmux.locate import not_installed
from tmux_mcp.errors import BackendFailure
from tmux_mcp.model import Foreground, Pane
from tmux_mcp.paths import USUAL_FOLDERS

_SECONDS = 5.0
_BYTES_PER_SECOND = 200_000


@dataclass(frozen=True)
class _System:
    """The other machine's tmux binary, kernel and name."""

    binary: str
    kernel: str
    name: str


class RemoteHost:
    """A machine behind ssh, as the host of tmux."""

    is_local = False

    def __init__(self, link: Link, address: Address) -> None:
        self._link, self._address = link, address
        self.log_files = RemoteLogFiles(link)
        self._here = tty.Machine()

    @property
    def binary(self) -> str:
        return f"{self._system.binary} on {self._link.host}"

    def run(self, arguments: Sequence[str], data: bytes, seconds: float, last_words: bytes | None) -> tuple[str, str]:
        client = f"{self.tmux_command} {shlex.join(arguments)}"
        if arguments[0] != "start-server":  # tmux gives a new pane its client's PATH, and sshd's is bare
            client = f"(unset PATH; exec {client})"
        return self._link.run(fed(client, data), seconds + len(data) // _BYTES_PER_SECOND)

    def folder(self, directory: str | None) -> str:
        """A relative one starts from the home folder."""
        wanted = directory or "~"
        word = path_word(wanted if wanted.startswith(("/", "~/")) or wanted == "~" else f"~/{wanted}")
        if found := self._ask(f"(cd {word} && pwd)").removesuffix("\n"):
            return found
        raise no_folder(directory, f" on {self._link.host}")

    def saw(self, pane: Pane) -> None:
        pass

    def close(self) -> None:
        self._link.close()

    async def foreground(self, pane: Pane, *, quick: bool) -> Foreground | None:
        def inspect() -> Foreground | None:
            return inspecting.inspect(self._ask, pane, linux=self._system.kernel == "Linux", quick=quick)

        return await anyio.to_thread.run_sync(inspect)

    async def runs_us(self, pane: Pane, batch: Batch) -> bool:
        return self._here.runs_us(pane) and self._system.name == platform.node()

    async def tap(self, batch: Batch, pane_id: str, receive: Callable[[bytes], None]) -> Tap | None:
        from tmux_mcp._released.taps import RemoteTap

        tap = RemoteTap(self._link, "", pane_id, receive)
        return tap if await tap.open(batch) else None

    @cached_property
    def _system(self) -> _System:
        wanted, folders = self._address.binary, ":".join(map(path_word, USUAL_FOLDERS))
        found = f"(PATH=$PATH:{folders}; command -v {path_word(wanted or 'tmux')})"
        *binary, system = self._ask(f'{found}; echo "$(uname -s) $(uname -n)"').splitlines()
        if not binary:
            raise not_installed(wanted, f" on {self._link.host}")
        kernel, _, name = system.partition(" ")
        return _System(binary[0], kernel, name)

    @cached_property
    def tmux_command(self) -> str:
        return " ".join(map(path_word, [self._system.binary, *self._address.options]))

    def _ask(self, command: str) -> str:
        try:
            return self._link.run(command, _SECONDS)[0]
        except TimeoutError:
            raise BackendFailure(f"{self._link.host} did not answer in time. Check its load, and try again.") from None
