"""`make bench`: what the hook costs a command, and the proxy a call."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import anyio

from benchmarks.compare import start
from benchmarks.private import OUR_SERVER, PrivateTmux, call, private_tmux
from benchmarks.timing import medians

STARTS, CALLS = 15, 300
UPSTREAM = (sys.executable, str(Path(__file__).parents[1] / "tests/support/upstream.py"))
COMMAND = "git status --short && pytest -q tests/test_api.py 2>&1 | tail -n 20"
POLICY = {
    "upstream": {"echo": {"category": "read"}, "send_keys": {"shell": "keys"}},
    "commands": {"destructive": "require_approval"},
    "categories": {"execute": {"rules": [{"rate_limit": "1000000/hour"}]}},
    "redact": True,
}


async def hook(tmux: PrivateTmux, command: str) -> None:
    request = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(tmux.home)})
    argv = [OUR_SERVER, "hook", "claude-code", "--policy", "careful"]
    done = subprocess.run(argv, input=request.encode(), env=tmux.environment, capture_output=True, check=True)
    assert b"deny" not in done.stdout, done.stdout


async def measure(tmux: PrivateTmux) -> None:
    commands = {"An allowed command": COMMAND, "One that it asks about": "git reset --hard"}
    hooks = [partial(hook, tmux, command) for command in commands.values()]
    server, *times = await medians(partial(start, tmux, OUR_SERVER), *hooks, rounds=STARTS, warm_up=1)
    print(
        f"\n| The hook, under `careful` (medians of {STARTS}) | Hook | The server's start | Share |\n|---|---|---|---|"
    )
    for work, spent in zip(commands, times, strict=True):
        print(f"| {work} | {spent:.0f} ms | {server:.0f} ms | {spent / server:.2f} |")

    (tmux.home / "policy.json").write_text(json.dumps(POLICY))
    calls = {
        "A read, with a reply of 2 KB to mask": ("echo", {"text": "a line of ordinary output, as on a screen\n" * 48}),
        "A command to judge, under a shared limit": ("send_keys", {"keys": COMMAND}),
    }
    print(f"\n| The proxy (medians of {CALLS}) | Direct | Proxied | Added |\n|---|---|---|---|")
    async with (
        tmux.client(*UPSTREAM) as direct,
        tmux.client(OUR_SERVER, "proxy", "--policy", "policy.json", "--", *UPSTREAM) as proxied,
    ):
        for work, (tool, arguments) in calls.items():
            for client in (direct, proxied):
                await client.list_tools(cursor="2")
            without, behind = await medians(
                *(partial(call, client, tool, **arguments) for client in (direct, proxied)), rounds=CALLS
            )
            print(f"| {work} | {without:.1f} ms | {behind:.1f} ms | {behind - without:.2f} ms |")


if __name__ == "__main__":
    with private_tmux() as private:
        anyio.run(measure, private)
