"""What the hooks cost a shell, and what a command costs through them.

Give another server's command, such as an earlier release's, to compare the commands with it.
"""

import os
import pty
import select
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from functools import partial
from pathlib import Path

import anyio
import mcp

from benchmarks.private import OUR_SERVER, PrivateTmux, call, private_tmux
from benchmarks.timing import medians
from tests.support.sshd import running_sshd
from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal.shell.launchers import launchers
from tmux_mcp.terminal.shell.registry import SHELLS

PROMPT = "ready$"
MOST_PER_PROMPT, MOST_PER_START = 2.0, 5.0  # milliseconds
MOST_LOCALLY, MOST_BEHIND_SSH = 1.0, 0.5  # of the other server's time

START_UP_FILES = {
    Dialect.BASH: (".bashrc", f"PS1='{PROMPT} '"),
    Dialect.ZSH: (".zshrc", f"PS1='{PROMPT} '"),
    Dialect.FISH: (".config/fish/config.fish", f"set fish_greeting; function fish_prompt; echo -n '{PROMPT} '; end"),
}


def furnished(home: Path, shell: Dialect, more: str = "") -> Path:
    name, text = START_UP_FILES[shell]
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_text(f"{text}\n{more}\n")
    # Without this folder, fish starts a slow scan of the manual pages.
    (home / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
    return home


def read_until(terminal: int, *texts: str) -> None:
    """Until each has come, in that order."""
    seen = b""
    for text in map(str.encode, texts):
        while text not in seen:
            if not select.select([terminal], [], [], 10)[0]:
                raise RuntimeError(f"The shell did not print {text!r} after {seen!r}")
            seen += os.read(terminal, 65536)
        seen = seen.partition(text)[2]


@contextmanager
def bare_shell(environment: dict[str, str], shell: Dialect, launcher: str = "") -> Iterator[int]:
    """Yields its terminal at the first prompt. No tmux is in between, so the time is the shell's alone."""
    pid, terminal = pty.fork()
    if not pid:
        try:
            os.chdir(environment["HOME"])
            os.execve("/bin/sh", ["sh", "-c", f'{launcher}\nexec "$@"', "sh", shell], environment)
        finally:
            os._exit(127)
    try:
        read_until(terminal, PROMPT)
        yield terminal
    finally:
        os.kill(pid, 9)
        os.close(terminal)
        os.waitpid(pid, 0)


async def start(environment: dict[str, str], shell: Dialect, launcher: str = "") -> float:
    began = time.perf_counter()
    with bare_shell(environment, shell, launcher):
        return time.perf_counter() - began


async def one_prompt(terminal: int) -> None:
    """A command's start and end are in it too."""
    os.write(terminal, b"echo $SHLVL-done\r")
    read_until(terminal, "1-done", PROMPT)


def against(figure: float, most: float, text: str) -> str:
    return text if figure <= most else f"{text}, **over {most:g}**"


async def cost_to_shells(tmux: PrivateTmux) -> None:
    print("\n| Shell | Prompt | Hooks add | Start | Hooks add | As an own pane, they add |\n|---|---|---|---|---|---|")
    for shell in START_UP_FILES:
        plain, hooked = (
            tmux.environment | {"TERM": "xterm", "HOME": str(furnished(tmux.home / name, shell, code))}
            for name, code in (("plain", ""), ("hooked", SHELLS[shell].hooks_code()))
        )
        with ExitStack() as stack:
            terminals = [stack.enter_context(bare_shell(each, shell)) for each in (plain, hooked)]
            prompt, hooked_prompt = await medians(*(partial(one_prompt, each) for each in terminals))
        began, hooked_began, own_began = await medians(
            partial(start, plain, shell),
            partial(start, hooked, shell),
            partial(start, plain, shell, launchers()[shell]),
        )
        added = [
            against(more, most, f"{more:.1f} ms")
            for more, most in (
                (hooked_prompt - prompt, MOST_PER_PROMPT),
                (hooked_began - began, MOST_PER_START),
                (own_began - began, MOST_PER_START),
            )
        ]
        print(f"| {shell} | {prompt:.1f} ms | {added[0]} | {began:.1f} ms | {added[1]} | {added[2]} |", flush=True)


async def used_pane(tmux: PrivateTmux, client: mcp.Client, command: str) -> str:
    pane = tmux("new-session", "-dP", "-F", "#{pane_id}", command)
    with anyio.fail_after(30):
        while PROMPT not in tmux("capture-pane", "-p", "-t", pane):
            await anyio.sleep(0.01)
    await echo(client, pane)
    return pane


async def echo(client: mcp.Client, pane: str) -> None:
    reply = await call(client, "tmux_run_command", pane_id=pane, command="echo hi")
    if "exit_code=0" not in reply or not reply.endswith("\nhi"):
        raise RuntimeError(f"`echo hi` gave {reply!r}")


async def cost_of_commands(tmux: PrivateTmux, config: Path, other: list[str]) -> None:
    print("\n| `echo hi` in | Through the hooks |" + " The other server | Ratio |" * bool(other))
    print("|---|---|" + "---|---|" * bool(other))
    async with AsyncExitStack() as stack:
        servers = [[OUR_SERVER], other] if other else [[OUR_SERVER]]
        clients = [await stack.enter_async_context(tmux.client(*server)) for server in servers]
        for shell in START_UP_FILES:
            local = f"exec env HOME={furnished(tmux.home / 'plain', shell)} LANG={tmux.environment['LANG']} {shell}"
            remote = f"exec ssh -F {config} -t box {shlex.quote(local)}"
            for place, command, most in (
                (shell, local, MOST_LOCALLY),
                (f"{shell} behind ssh", remote, MOST_BEHIND_SSH),
            ):
                works = [partial(echo, client, await used_pane(tmux, client, command)) for client in clients]
                ours, *others = await medians(*works, pause=0.05)
                cells = [f"{each:.1f} ms | {against(ours / each, most, f'{ours / each:.2f}')} | " for each in others]
                print(f"| {place} | {ours:.1f} ms | {''.join(cells)}".rstrip(), flush=True)


if __name__ == "__main__":
    with private_tmux() as private:
        anyio.run(cost_to_shells, private)
        with running_sshd(private.home) as ssh_config:
            anyio.run(cost_of_commands, private, ssh_config, sys.argv[1:])
