"""A live shell with a home folder of its own, which a person and an agent both use."""

import re
import shlex
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.private import PrivateTmux
from benchmarks.shells.setups import PATH, Setup
from tests.support.agent import Agent, Reply

_PATIENCE = 20.0
_STILL = 0.25  # no event says that any theme has finished drawing
_TIMES = re.compile(r"\d+:\d\d(:\d\d)?|(took )?\b[\d.]+m?s\b")


@dataclass(frozen=True)
class Seat:
    """One pane, and the two who type in it."""

    tmux: PrivateTmux
    agent: Agent
    pane: str
    home: Path

    def run(self, command: str) -> Reply:
        return self.agent.attempt("tmux_run_command", pane_id=self.pane, command=command, timeout=_PATIENCE)

    def is_reading(self) -> bool:
        """Whether a prompt has been drawn under all else."""
        return self.tmux("display-message", "-p", "-t", self.pane, "#{cursor_x}") != "0"

    def type(self, text: str) -> None:
        self._send("-l", "--", text)

    def press(self, key: str) -> None:
        self._send(key)

    def enter(self, line: str) -> None:
        self.type(line)
        self.press("Enter")

    def screen(self) -> str:
        """Without what differs between two shells that did the same: times, and the home folder's name."""
        rows = self.tmux("capture-pane", "-p", "-t", self.pane).replace(self.home.name, "HOME").split("\n")
        return "\n".join(re.sub(" +", " ", _TIMES.sub("", row)).rstrip() for row in rows).strip()

    def settled_screen(self) -> str:
        comes_true(self.is_reading, seconds=2)
        before, shown, give_up = None, self.screen(), time.monotonic() + _PATIENCE
        while shown != before and time.monotonic() < give_up:
            time.sleep(_STILL)
            before, shown = shown, self.screen()
        return shown

    def read(self, name: str) -> str:
        path = self.home / name
        return path.read_text(errors="replace") if path.exists() else ""

    def _send(self, *arguments: str) -> None:
        before = self.screen()
        self.tmux("send-keys", "-t", self.pane, *arguments)
        comes_true(lambda: self.screen() != before, seconds=1)
        self.settled_screen()


def comes_true(condition: Callable[[], object], seconds: float = 5) -> bool:
    give_up = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > give_up:
            return False
        time.sleep(0.1)
    return True


@contextmanager
def new_seat(tmux: PrivateTmux, agent: Agent, setup: Setup, relay: str) -> Iterator[Seat]:
    """`relay` is a command with `{}` for the quoted command that starts the shell, or else empty."""
    home = Path(tempfile.mkdtemp(dir=tmux.home))
    setup.furnish(home)
    variables = {"HOME": home, "PATH": PATH, "ENV": home / ".shrc", "LANG": "C.UTF-8", "TERM": "tmux-256color"}
    words = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), setup.program]
    command = f"cd {home} && exec {shlex.join(words)}"
    command = f"exec {relay.format(shlex.quote(command))}" if relay else command
    pane = tmux("new-session", "-dP", "-x", "100", "-y", "40", "-F", "#{pane_id}", "sh", "-c", command)
    seat = Seat(tmux, agent, pane, home)
    try:
        comes_true(seat.is_reading, _PATIENCE)
        seat.settled_screen()
        yield seat
    finally:
        tmux("kill-pane", "-t", pane)
