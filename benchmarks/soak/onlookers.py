"""The tmux clients that stay attached during a soak: a person's terminal, and a control client such as iTerm2's."""

import os
import pty
import subprocess
import termios
import threading
from collections.abc import Sequence
from contextlib import suppress

from benchmarks.private import PrivateTmux

KINDS = ("person", "control")


class Onlookers:
    def __init__(self, tmux: PrivateTmux, kinds: Sequence[str]) -> None:
        self._tmux, self.kinds = tmux, kinds
        self._clients: list[subprocess.Popen[bytes]] = []

    def attach(self, session: str) -> None:
        """Each moves to another session when its own closes, and ends with tmux."""
        self.leave()
        self._tmux("set", "-g", "detach-on-destroy", "off")
        for kind in self.kinds:
            keyboard, terminal = pty.openpty()
            termios.tcsetwinsize(terminal, (25, 80))
            command = ["tmux", "-L", "private", *["-CC"] * (kind == "control"), "attach", "-t", f"={session}"]
            environment = self._tmux.environment | {"TERM": "xterm"}
            self._clients.append(
                subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment)
            )
            os.close(terminal)
            threading.Thread(target=_drain, args=[keyboard], daemon=True).start()
            while self._clients[-1].poll() is None and len(self._attached()) < len(self._clients):
                pass

    def watch(self, session: str) -> None:
        for client in self._tmux("list-clients", "-F", "#{client_name}").split():
            self._tmux("switch-client", "-c", client, "-t", f"={session}")

    def are_there(self) -> bool:
        return sorted(self._attached()) == sorted(self.kinds)

    def leave(self) -> None:
        while self._clients:
            with self._clients.pop() as client:
                client.kill()

    def _attached(self) -> list[str]:
        return self._tmux("list-clients", "-F", "#{?client_control_mode,control,person}").split()


def _drain(keyboard: int) -> None:
    with suppress(OSError):
        while os.read(keyboard, 1 << 16):
            pass
    os.close(keyboard)
