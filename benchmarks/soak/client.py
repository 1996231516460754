"""One agent, with a server process of its own. It knows the right answer to each of its calls."""

import itertools
import json
import os
import random
import re
import signal
import time
from dataclasses import dataclass

import anyio
from mcp.shared.exceptions import MCPError

from benchmarks.soak.world import SHARED_SHELLS, SINK, Expected, Promise, World, open_descriptors

_HANG_SECONDS = 60
_MOST_DESCRIPTORS = 40
_CANCELS, _KILLS = 0.04, 0.003  # of all calls
_ORPHANS_KILLED = 0.2  # the servers of the others are stopped for a while
_TOKEN = re.compile(r"\bT\d+x\d+\b")


class Cancelled(Exception):
    pass


class Killed(Exception):
    pass


@dataclass(frozen=True)
class Reply:
    failed: bool
    raw: str

    @property
    def facts(self) -> dict[str, str]:
        return {} if self.failed else dict(pair.split("=", 1) for pair in self.raw.partition("\n")[0].split())

    @property
    def text(self) -> str:
        return self.raw.partition("\n")[2]


class Client:
    def __init__(self, world: World, number: int, seed: int) -> None:
        self._world, self._number, self._own = world, number, f"own-{number}"
        self._chance = random.Random(f"{seed}/{number}")
        self._tokens = (f"T{number}x{serial}" for serial in itertools.count())
        self._upset = False  # a cancel or a kill may have left something running in its own pane
        self._orphan: tuple[int, Expected] | None = None  # a job whose server was killed or stopped under it
        self._unsure: list[Expected] = []  # of calls that were cut short
        self.calls = 0

    async def work(self, calls: int) -> None:
        works = [self._run] * 8 + [self._type] * 4 + [self._wait, self._interrupt, self._list, self._search]
        works += [self._outlive, self._read_back, self._read_back]
        while self.calls < calls:
            async with self._world.tmux.client_with_pid() as (self._server, self._pid):
                try:
                    while self.calls < calls:
                        try:
                            await self._collect_orphan()
                            await self._settle()
                            await self._chance.choice(works)()
                        except Cancelled:
                            self._upset = True
                except Killed:
                    self._upset = True
                    continue
                if (count := open_descriptors(self._pid)) > _MOST_DESCRIPTORS:
                    self._fault(f"holds {count} descriptors")

    async def _run(self) -> None:
        chance, token, began = self._chance, next(self._tokens), time.monotonic()
        session = chance.choice([self._own, self._own, *SHARED_SHELLS])
        code, lines = chance.randrange(256), chance.choice([0, 0, 3, 40, 600])
        pause = chance.choice(["", "", "", "sleep 0.05; "])
        command = f"echo {token} >>ran.log; echo é {token}; {pause}seq {lines}; printf {token}; (exit {code})"
        expected = "\n".join([f"é {token}", *map(str, range(1, lines + 1)), token])
        reply = await self._start_job(token, Expected(session, began, code, expected), command)
        if reply.facts.get("status") == "finished" and "lost" not in reply.facts:
            self._expect((reply.facts["exit_code"], reply.text) == (str(code), expected), reply)
        else:
            self._excuse(session, began, reply)
            self._expect(reply.failed or set(_TOKEN.findall(reply.text)) <= {token}, reply)
            self._expect(reply.facts.get("status") != "finished" or reply.facts["exit_code"] == str(code), reply)

    async def _outlive(self) -> None:
        """The job's output comes while its server is dead or stopped."""
        token, code, lines = next(self._tokens), self._chance.randrange(256), self._chance.choice([1, 2500])
        text = "\n".join(["up", *map(str, range(1, lines + 1)), token])
        expected = Expected(self._own, time.monotonic(), code, text)
        command = f"echo {token} >>ran.log; echo up; sleep 0.15; seq {lines}; echo {token}; (exit {code})"
        reply = await self._start_job(token, expected, command, wait_for="up")
        if "job" not in reply.facts:
            self._excuse(self._own, expected.began, reply)
            return
        self._orphan = int(reply.facts["job"]), expected
        if self._chance.random() < _ORPHANS_KILLED:
            self._kill_server()
        self._world.counts["server stopped"] += 1
        os.kill(self._pid, signal.SIGSTOP)
        try:
            await anyio.sleep(self._chance.uniform(0.1, 0.5))
        finally:
            os.kill(self._pid, signal.SIGCONT)

    async def _collect_orphan(self) -> None:
        if self._orphan:
            job, expected = self._orphan
            await self._call("tmux_wait", job=job)
            self._check_job(await self._call("tmux_read_output", job=job), expected, may_run=False)
            self._orphan = None

    async def _read_back(self) -> None:
        """A job of any client, also one whose call never returned."""
        began, listed = time.monotonic(), await self._call("tmux_list_jobs", limit=30)
        if listed.failed:
            self._expect(self._world.any_harmed(began), listed)
        elif jobs := json.loads(listed.raw):
            job = self._chance.choice(jobs)
            token = _TOKEN.search(job["command"])
            if expected := self._world.jobs.get(token[0] if token else ""):
                self._check_job(await self._call("tmux_read_output", job=job["job"]), expected, may_run=True)

    def _check_job(self, reply: Reply, expected: Expected, *, may_run: bool) -> None:
        facts = reply.facts
        self._world.counts["stored jobs checked"] += 1
        if (facts.get("exit_code"), reply.text, facts.get("lost")) == (str(expected.code), expected.text, None):
            return
        if facts.get("note") == "never_started" or (may_run and facts.get("status") == "running"):
            self._expect(expected.text.startswith(reply.text) or expected.interrupted, reply)
        elif not expected.interrupted:
            self._expect(facts.get("status") != "finished" or "lost" in facts, reply)
            self._excuse(expected.session, expected.began, reply)

    async def _start_job(self, token: str, expected: Expected, command: str, **arguments: object) -> Reply:
        self._world.jobs[token] = expected
        self._unsure.append(expected)
        reply = await self._promising(token, expected.session, "tmux_run_command", command=command, **arguments)
        self._unsure.remove(expected)
        return reply

    def _kill_server(self) -> None:
        self._world.counts["server killed"] += 1
        os.kill(self._pid, signal.SIGKILL)
        raise Killed

    async def _type(self) -> None:
        token, began = next(self._tokens), time.monotonic()
        if (reply := await self._promising(token, SINK, "tmux_send_keys", keys=token)).failed:
            self._excuse(SINK, began, reply)

    async def _wait(self) -> None:
        token, began = next(self._tokens), time.monotonic()
        command = f"echo {token} >>ran.log; echo up; sleep 0.1; echo {token}; (exit 3)"
        reply = await self._promising(token, self._own, "tmux_run_command", command=command, wait_for="up")
        if "job" in reply.facts:
            reply = await self._call("tmux_wait", job=int(reply.facts["job"]))
        if (reply.facts.get("exit_code"), reply.text) != ("3", f"up\n{token}"):
            self._excuse(self._own, began, reply)

    async def _interrupt(self) -> None:
        began = time.monotonic()
        command = "sh -c 'echo up; exec sleep 5'"
        reply = await self._call("tmux_run_command", session_name=self._own, command=command, wait_for="up")
        if reply.facts.get("status") == "matched":
            job = int(reply.facts["job"])
            await self._call("tmux_press_keys", session_name=self._own, keys=["C-c"])
            reply = await self._call("tmux_wait", job=job)
        if reply.facts.get("exit_code") != "130":
            self._excuse(self._own, began, reply)

    async def _list(self) -> None:
        began = time.monotonic()
        listed, screen = (
            await self._call("tmux_list_panes"),
            await self._call("tmux_capture_pane", session_name=self._own),
        )
        if not self._world.any_harmed(began):
            self._expect(not listed.failed and len(json.loads(listed.raw)) == len(self._world.sessions) + 1, listed)
            self._expect(not screen.failed, screen)
            self._expect(all(each.startswith(f"T{self._number}x") for each in _TOKEN.findall(screen.raw)), screen)

    async def _search(self) -> None:
        began, reply = time.monotonic(), await self._call("tmux_search", pattern="not printed anywhere")
        self._expect(reply.raw == "[]" or self._world.any_harmed(began), reply)

    async def _settle(self) -> None:
        """As an agent would after a call whose end it did not see."""
        if self._upset:
            while self._unsure:
                expected = self._unsure.pop()
                expected.interrupted = expected.session == self._own
            await self._call("tmux_press_keys", session_name=self._own, keys=["C-c"])
            self._upset = False

    async def _promising(self, token: str, session: str, tool: str, **arguments: object) -> Reply:
        arrived = None
        try:
            reply = await self._call(tool, session_name=session, **arguments)
            if re.search(r"Nothing was typed|was not typed|not found", reply.raw) and reply.failed:
                arrived = False
            elif reply.facts.get("status") in ("finished", "matched", "sent"):
                arrived = True
            return reply
        finally:
            self._world.promises.append(Promise(token, session, arrived, time.monotonic()))

    async def _call(self, tool: str, **arguments: object) -> Reply:
        self.calls += 1
        self._world.counts[tool] += 1
        fate, delay = self._chance.random(), self._chance.uniform(0, 0.06)
        try:
            with anyio.move_on_after(delay if fate < _CANCELS + _KILLS else _HANG_SECONDS):
                result = await self._server.call_tool(tool, arguments)
                reply = Reply(bool(result.is_error), result.content[0].text)
                self._expect(not reply.raw.startswith("Internal error"), reply)
                return reply
        except MCPError as error:
            self._fault(f"lost its server in {tool}: {error}")
            raise Killed from None
        if fate >= _CANCELS + _KILLS:
            self._fault(f"{tool} hung")
        elif fate < _KILLS:
            self._kill_server()
        self._world.counts["call cancelled"] += 1
        raise Cancelled

    def _excuse(self, session: str, began: float, reply: Reply) -> None:
        """Only harm to that very pane explains a call that did not go as asked."""
        self._world.counts["calls that met harm"] += 1
        self._expect(self._world.harmed(session, began), reply)

    def _expect(self, holds: bool, reply: Reply) -> None:
        if not holds:
            self._fault(f"got {reply.raw[:300]!r} ... {reply.raw[300:][-100:]!r}")

    def _fault(self, what: str) -> None:
        self._world.faults.append(f"client {self._number}, call {self.calls}: {what}")
