"""Reaches another machine through OpenSSH, with the person's own config and never a prompt."""

import itertools
import re
import secrets
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tmux_mcp.backends.child import Child, run, start
from tmux_mcp.backends.ssh.shell import Dropped, Shell
from tmux_mcp.errors import BackendFailure, BadInput
from tmux_mcp.paths import expanded, find_program
from tmux_mcp.store.scratch import Scratch

CONNECT_SECONDS = 15.0
PROBE_SECONDS = 2.0

_SHELLS_PER_CONNECTION = 8  # sshd allows ten
_COMMAND_SHELLS = 4
_OPTIONS = (
    "BatchMode=yes",
    "ControlPersist=no",  # so that it ends with us
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    # What the person set up for their own logins must not happen again for each of ours.
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "ForwardX11=no",
)
_OPTIONS_FROM_8_7 = ("StdinNull=no", "SessionType=default", "ForkAfterAuthentication=no")
_FITS = re.compile(r"[\w/.-]{1,80}", re.ASCII)


@dataclass
class _Connection:
    """One ssh master process, with its control socket and the shells that share it."""

    socket: str
    master: Shell
    shells: list[Shell] = field(default_factory=list)


class Link:
    """Runs commands on one other machine, and connects again after a drop. Its methods block."""

    def __init__(self, host: str, config: str | None, scratch: Scratch, environ: Mapping[str, str]) -> None:
        if host.startswith("-") or not host.isprintable() or " " in host:
            raise BadInput(f"--ssh {host!r} is no host. Give [USER@]HOST, and put any options in your ssh config.")
        self.host, self._scratch = host, scratch
        self.id = secrets.token_hex(4)
        self._config = ["-F", str(expanded(config))] if config else []
        # A jump host's ssh does not get BatchMode, and must find no other way to ask.
        self._environ = {**environ, "SSH_ASKPASS_REQUIRE": "never"}
        self._connections: list[_Connection] = []
        self._idle: list[Shell] = []
        self._numbers = itertools.count()
        self._opening = threading.Lock()
        self._turns = threading.Semaphore(_COMMAND_SHELLS)

    @property
    def dropped(self) -> str:
        return f"The ssh link to {self.host} dropped, and the next call will reconnect."

    def run(self, command: str, seconds: float) -> tuple[str, str]:
        """Sent once at most. Raises TimeoutError if the link is sound and the command hangs."""
        with self._turns:
            shell = self._idle_shell() or self.open_shell()
            try:
                answer = shell.run(command, seconds)
            except (Dropped, TimeoutError) as error:
                shell.close(0)
                if self._all_answer() and isinstance(error, TimeoutError):
                    raise
                raise BackendFailure(f"{self.dropped} Look at the pane before you repeat any input.") from None
            self._idle.append(shell)
            return answer

    def open_shell(self) -> Shell:
        with self._opening:
            connection = self._with_room() or self._connect()
            shell = Shell(self._ssh(connection.socket, "ControlMaster=no"))
            connection.shells.append(shell)
        return self._greeted(shell)

    def close(self) -> None:
        with self._opening:
            while self._connections:
                self._end(self._connections.pop(), 1)

    def _idle_shell(self) -> Shell | None:
        with suppress(IndexError):
            while not (shell := self._idle.pop()).alive:
                shell.close(0)
            return shell
        return None

    def _with_room(self) -> _Connection | None:
        for connection in list(self._connections):
            connection.shells = [shell for shell in connection.shells if shell.alive]
            if not connection.master.alive:
                self._connections.remove(connection)
                self._end(connection, 0)
            elif len(connection.shells) < _SHELLS_PER_CONNECTION:
                return connection
        return None

    def _connect(self) -> _Connection:
        """The master runs a shell too, which ends when we do, however that happens."""
        socket = f"ssh-{next(self._numbers)}"
        self._connections.append(_Connection(socket, self._greeted(Shell(self._ssh(socket, "ControlMaster=yes")))))
        return self._connections[-1]

    def _all_answer(self) -> bool:
        """Ends the connections that do not."""
        with self._opening:
            silent = []
            for connection in self._connections:
                try:
                    connection.master.run(":", PROBE_SECONDS)
                except (Dropped, TimeoutError):
                    silent.append(connection)
            for connection in silent:
                self._connections.remove(connection)
                self._end(connection, 0)
            return bool(self._connections) and not silent

    def _end(self, connection: _Connection, seconds: float) -> None:
        """A shell that is in use is closed by its user, who sees it end."""
        for shell in connection.shells:
            with suppress(ValueError):
                self._idle.remove(shell)
                shell.close(seconds)
        connection.master.close(seconds)

    def _greeted(self, shell: Shell) -> Shell:
        """Also passes over whatever the login prints."""
        try:
            shell.run(":", CONNECT_SECONDS)
        except (Dropped, TimeoutError) as error:
            shell.close(0)
            cause = " ".join(str(error).split())[-400:] or "no answer"
            raise BackendFailure(
                f"Cannot reach {self.host}: {cause.removesuffix('.')}. Nothing was sent. Run `ssh {self.host} true` "
                "yourself: it must work with no question, so accept the host's key there and add yours to ssh-agent."
            ) from None
        return shell

    def _ssh(self, socket: str, role: str) -> Child:
        if self._config and not Path(self._config[1]).is_file():
            raise BadInput(f"The ssh config {self._config[1]} does not exist. Give another in --ssh-config.")
        binary, newer_options = self._program
        path = self._scratch.path(socket)
        # A socket's path must be short. A relative one is, but changes what the config's relative paths mean.
        folder, name = (None, str(path)) if _FITS.fullmatch(str(path)) else (path.parent, socket)
        options = [f"-o{option}" for option in (*_OPTIONS, *newer_options, role, f"ControlPath={name}")]
        return start([binary, *self._config, "-T", *options, "--", self.host, "exec sh"], self._environ, folder)

    @cached_property
    def _program(self) -> tuple[str, tuple[str, ...]]:
        binary = find_program("ssh", self._environ)
        if binary is None:
            raise BackendFailure("ssh was not found on PATH. Install OpenSSH, or leave out --ssh.")
        version = re.search(r"OpenSSH_(\d+)\.(\d+)", run([binary, "-V"], self._environ, CONNECT_SECONDS).stderr)
        return binary, _OPTIONS_FROM_8_7 if version and (int(version[1]), int(version[2])) >= (8, 7) else ()
