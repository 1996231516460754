"""One line to a REPL and its answer back, against a driver that has the program on a bare terminal."""

import os
import pty
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import anyio
import mcp

from benchmarks.hooks import against, read_until
from benchmarks.private import OUR_SERVER, PrivateTmux, call, private_tmux
from benchmarks.timing import medians

MOST_ADDED = 10.0  # milliseconds

REPLS = {  # the command, its prompt, and a line whose answer is 42
    "Python": ([sys.executable, "-q"], ">>> ", "6 * 7"),
    "sqlite3": (["sqlite3"], "sqlite> ", "select 6 * 7;"),
    "gdb": (["gdb", "-q", "-nx"], "(gdb) ", "output 6 * 7"),
}


@contextmanager
def on_bare_terminal(command: list[str], environment: dict[str, str]) -> Iterator[int]:
    pid, terminal = pty.fork()
    if not pid:
        try:
            os.execvpe(command[0], command, environment | {"TERM": "xterm"})
        finally:
            os._exit(127)
    try:
        yield terminal
    finally:
        os.kill(pid, 9)
        os.close(terminal)
        os.waitpid(pid, 0)


async def directly(terminal: int, line: str, prompt: str) -> None:
    os.write(terminal, f"{line}\r".encode())
    read_until(terminal, "42", prompt)


async def through_us(client: mcp.Client, pane: str, line: str) -> None:
    reply = await call(client, "tmux_send_text", pane_id=pane, text=line, enter=True)
    if not reply.partition("\n")[2].startswith("42"):
        raise RuntimeError(f"{line!r} gave {reply!r}")


async def measure(tmux: PrivateTmux) -> None:
    print("\n| One line to | Bare terminal | tmux-mcp | Added |\n|---|---|---|---|")
    async with tmux.client(OUR_SERVER) as client:
        for name, (command, prompt, line) in REPLS.items():
            pane = tmux("new-session", "-dP", "-F", "#{pane_id}", f"exec {shlex.join(command)}")
            await call(client, "tmux_wait", pane_id=pane, pattern=prompt.strip())
            with on_bare_terminal(command, tmux.environment) as terminal:
                read_until(terminal, prompt)
                works = partial(directly, terminal, line, prompt), partial(through_us, client, pane, line)
                bare, ours = await medians(*works, pause=0.02)
            added = against(ours - bare, MOST_ADDED, f"{ours - bare:.1f} ms")
            print(f"| {name} | {bare:.1f} ms | {ours:.1f} ms | {added} |", flush=True)


if __name__ == "__main__":
    with private_tmux() as private:
        anyio.run(measure, private)
