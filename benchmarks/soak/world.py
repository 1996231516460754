"""The panes under test, the harm that is done to them, and the record of what should have happened."""

import os
import random
import signal
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio
import anyio.to_thread

from benchmarks.private import PrivateTmux
from benchmarks.soak.onlookers import Onlookers

SHARED_SHELLS = ("shared-a", "shared-b")
SINK = "sink"  # writes whatever is typed there to a file

_IN_FLIGHT_SECONDS = 2.0


@dataclass(frozen=True)
class Promise:
    """What a reply said about a token that is written to a file when its input arrives."""

    token: str
    session: str
    arrived: bool | None  # None if the reply left that open
    at: float


@dataclass(eq=False)
class Expected:
    """The right result of a job."""

    session: str
    began: float
    code: int
    text: str
    interrupted: bool = False  # its client may have pressed Ctrl-C


class World:
    def __init__(self, tmux: PrivateTmux, own_shells: list[str], attached: Sequence[str] = ()) -> None:
        self.tmux, self.sessions = tmux, [*own_shells, *SHARED_SHELLS, SINK]
        self.onlookers = Onlookers(tmux, attached)
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self.promises: list[Promise] = []
        self.jobs: dict[str, Expected] = {}  # by token
        self._harm: dict[str, list[list[float]]] = defaultdict(list)  # by session: from when to when
        self._tmux_pid = ""

    def build(self) -> None:
        while not self.tmux("new-session", "-dP", "-s", "anchor", "cat"):  # the old server may still be leaving
            time.sleep(0.01)
        self._tmux_pid = self.tmux("display-message", "-p", "#{pid}")
        self.tmux("set", "-g", "remain-on-exit", "on")
        # Before there is a pane to type in: up to 3.6a, any notice to a control client that is attaching crashes tmux.
        self.onlookers.attach("anchor")
        for session in self.sessions:
            self._open(session)
        self.onlookers.watch(SHARED_SHELLS[0])

    def harmed(self, session: str, since: float, until: float | None = None) -> bool:
        return any(start <= (until or time.monotonic()) and since <= end for start, end in self._harm[session])

    def any_harmed(self, since: float) -> bool:
        return any(self.harmed(session, since) for session in self.sessions)

    async def harm(self, kind: str, chance: random.Random) -> None:
        session, span = chance.choice(self.sessions), [time.monotonic(), float("inf")]
        for each in self.sessions if kind == "tmux restarted" else [session]:
            self._harm[each].append(span)
        self.counts[kind] += 1
        await anyio.to_thread.run_sync(self._harm_now, kind, session)
        span[1] = time.monotonic()

    def check_tmux(self) -> None:
        if self.tmux("display-message", "-p", "#{pid}") != self._tmux_pid:
            self.faults.append("tmux crashed")
            self.build()
        elif not self.onlookers.are_there():
            self.faults.append("the attached clients are not those that attached")

    def check_promises(self) -> None:
        seen = Counter(word for path in self.tmux.home.glob("*.log") for word in path.read_text().split())
        for promise in self.promises:
            count = seen.pop(promise.token, 0)
            may_be_lost = self.harmed(promise.session, promise.at - _IN_FLIGHT_SECONDS, promise.at + _IN_FLIGHT_SECONDS)
            if count > 1 or (count and promise.arrived is False) or (promise.arrived and not (count or may_be_lost)):
                self.faults.append(f"{promise} arrived {count} times")
        self.faults += [f"{word!r} arrived, and was never sent" for word in seen]

    def leaks(self) -> list[str]:
        """Once every server has gone."""
        pipes = self.tmux("list-panes", "-a", "-f", "#{pane_pipe}", "-F", "pipe on #{session_name}")
        files = [f"file {path.name}" for path in (self.tmux.home / "tmp").iterdir()]
        return [*pipes.splitlines(), *self.tmux("list-buffers").splitlines(), *files]

    def _harm_now(self, kind: str, session: str) -> None:
        self.check_tmux()
        if kind == "tmux restarted":
            self.tmux("kill-server")
            self.build()
        elif kind == "pane closed":
            self.tmux("kill-session", "-t", f"={session}")
            self._open(session)
        else:
            with suppress(ProcessLookupError):
                os.kill(int(self.tmux("display-message", "-p", "-t", f"={session}:", "#{pane_pid}")), signal.SIGKILL)
            time.sleep(0.1)  # so that calls meet the dead pane
            self.tmux("respawn-pane", "-k", "-t", f"={session}:")

    def _open(self, session: str) -> None:
        command = ["exec cat >>typed.log"] if session == SINK else []
        self.tmux("new-session", "-d", "-s", session, "-c", str(self.tmux.home), *command)


def open_descriptors(pid: int) -> int:
    """0 where there is no /proc."""
    return len(list(Path(f"/proc/{pid}/fd").glob("*")))
