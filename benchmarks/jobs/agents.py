"""The best script that we know for each way to tmux.

A script knows the command, its prompt or ready line, and the word "error". It does not know the output, and runs the
command as it is. Each method returns what the agent has read.
"""

import json
import re
import shlex
from collections.abc import Awaitable, Callable

import anyio
import mcp

from benchmarks.private import PrivateTmux, call


class Agent:
    """Counts calls, and the bytes that a model writes and reads for them."""

    def __init__(self, pane: str) -> None:
        self.pane = pane
        self.exchanges: list[tuple[str, str]] = []

    @property
    def size(self) -> int:
        return sum(len(f"{request}{reply}".encode()) for request, reply in self.exchanges)

    async def _up_to(self, prompt: str, read: Callable[[], Awaitable[str]], seen: str = "") -> str:
        while not seen.rstrip().endswith(prompt):
            await anyio.sleep(0.2)
            seen = await read()
        return seen


class _ThroughMcp(Agent):
    def __init__(self, pane: str, client: mcp.Client) -> None:
        super().__init__(pane)
        self._client = client

    async def _call(self, tool: str, **arguments: object) -> str:
        reply = await call(self._client, tool, **arguments)
        self.exchanges.append((tool + json.dumps(arguments, separators=(",", ":")), reply))
        return reply


class Ours(_ThroughMcp):
    async def run(self, command: str) -> str:
        return await self._call("tmux_run_command", pane_id=self.pane, command=command)

    async def errors_of(self, command: str) -> str:
        ending = await self._call("tmux_run_command", pane_id=self.pane, command=command, max_chars=100)
        job = int(re.search(r"job=(\d+)", ending)[1])
        return ending + await self._call("tmux_read_output", job=job, pattern="error")

    async def start(self, command: str, ready: str) -> str:
        return await self._call("tmux_run_command", name="dev", command=command, wait_for=ready)

    async def restart(self, command: str, ready: str) -> str:
        return await self._call("tmux_run_command", name="dev", command=command, wait_for=ready, restart=True)

    async def news(self) -> str:
        job = int(re.search(r"job=(\d+)", self.exchanges[-1][1])[1])
        return await self._call("tmux_wait", job=job, timeout=0)

    async def open(self, command: str, prompt: str) -> str:
        return await self.run(command)

    async def answer(self, line: str, prompt: str) -> str:
        return await self._call("tmux_send_text", pane_id=self.pane, text=line, enter=True)


class LibtmuxMcp(_ThroughMcp):
    async def run(self, command: str) -> str:
        return await self._call("run_command", pane_id=self.pane, command=command)

    async def errors_of(self, command: str) -> str:
        ending = await self._call("run_command", pane_id=self.pane, command=command, max_lines=3)
        return ending + await self._call("search_panes", pattern="error", content_start=-2000)

    async def start(self, command: str, ready: str) -> str:
        await self._call("send_keys", pane_id=self.pane, keys=command)
        return await self._wait(ready)

    async def restart(self, command: str, ready: str) -> str:
        keys = [{"keys": "C-c", "enter": False}, {"keys": f"clear; {command}"}]
        await self._call("send_keys_batch", operations=[{"pane_id": self.pane, **each} for each in keys])
        return await self._wait(ready)

    async def news(self) -> str:
        return await self._call("capture_pane", pane_id=self.pane)

    async def open(self, command: str, prompt: str) -> str:
        return await self.start(command, prompt)

    async def answer(self, line: str, prompt: str) -> str:
        """`wait_for_text` misses an answer that comes before the call, and `capture_since` has a long cursor."""
        await self._call("send_keys", pane_id=self.pane, keys=line)
        return await self._up_to(prompt, lambda: self._call("capture_pane", pane_id=self.pane, max_lines=8))

    async def _wait(self, text: str) -> str:
        """Text that comes before the call is reported only once the time is up, so that is kept short."""
        while text not in (seen := await self._call("wait_for_text", pane_id=self.pane, patterns=[text], timeout=1)):
            pass
        return seen


class PlainTmux(Agent):
    """Each call is one line for the agent's shell tool, which may chain, wait and filter."""

    def __init__(self, pane: str, tmux: PrivateTmux) -> None:
        super().__init__(pane)
        self._tmux, self._capture = tmux, f"tmux capture-pane -pJt {pane}"

    async def run(self, command: str) -> str:
        return await self._shell(f"{self._to_its_end(command)}; {self._capture} -S-|grep .")

    async def errors_of(self, command: str) -> str:
        return await self._shell(f"{self._to_its_end(command)}; {self._capture} -S-|grep -e error -e ^exit")

    async def start(self, command: str, ready: str) -> str:
        return await self._shell(f"{self._send(command)}; {self._poll(ready)}")

    async def restart(self, command: str, ready: str) -> str:
        stop = f"tmux send-keys -t {self.pane} C-c"
        return await self._shell(f"{stop}; {self._send(f'clear; {command}')}; sleep .5; {self._poll(ready)}")

    async def news(self) -> str:
        return await self._shell(f"{self._capture}|grep .")

    async def open(self, command: str, prompt: str) -> str:
        return await self.start(command, prompt)

    async def answer(self, line: str, prompt: str) -> str:
        read = f"{self._capture}|grep .|tail -8"
        seen = await self._shell(f"{self._send(line)}; sleep .2; {read}")
        return await self._up_to(prompt, lambda: self._shell(read), seen)

    def _send(self, line: str) -> str:
        return f"tmux send-keys -t {self.pane} {shlex.quote(line)} Enter"

    def _to_its_end(self, command: str) -> str:
        return f"{self._send(f'{command}; echo exit $?; tmux wait-for -S j')}; tmux wait-for j"

    def _poll(self, text: str) -> str:
        return f"until {self._capture}|grep {shlex.quote(text)}; do sleep .1; done"

    async def _shell(self, line: str) -> str:
        """TMUX names the private server, as it would for an agent that runs in one of its panes."""
        environment = self._tmux.environment | {"TMUX": self._tmux("display-message", "-p", "#{socket_path},0,0")}
        done = await anyio.run_process(["/bin/sh", "-c", line], env=environment, cwd=self._tmux.home)
        self.exchanges.append((f"shell{json.dumps({'command': line}, separators=(',', ':'))}", done.stdout.decode()))
        return self.exchanges[-1][1]
