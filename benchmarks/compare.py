"""`make bench`: this server, libtmux-mcp and a bare tmux call, taking turns at the same work."""

import functools
import json
import os
import platform
import statistics
import sys
import time
from collections.abc import Awaitable, Callable

import anyio
import mcp

from benchmarks.private import PrivateTmux, call, private_tmux

ROUNDS, WARM_UP = 60, 5

Work = Callable[[], Awaitable[object]]


async def medians(*contenders: Work, rounds: int = ROUNDS, pause: float = 0.02) -> list[float]:
    """Milliseconds. Interleaved, so that a busy moment on the machine costs everyone alike."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(WARM_UP + rounds):
        for work, spent in zip(contenders, times, strict=True):
            began = time.perf_counter()
            await work()
            spent.append((time.perf_counter() - began) * 1000)
            await anyio.sleep(pause)  # what a call leaves to do must not count against the next
    return [statistics.median(spent[WARM_UP:]) for spent in times]


async def list_size(client: mcp.Client) -> float:
    listing = (await client.list_tools()).model_dump(by_alias=True, exclude_none=True, mode="json")
    return len(json.dumps(listing, separators=(",", ":"))) / 1000


async def compare(tmux: PrivateTmux, peer_command: str) -> None:
    mine, peers, bare = (tmux("new-session", "-dP", "-F", "#{pane_id}") for _ in range(3))

    async def plain(*arguments: str) -> None:
        tmux(*arguments)

    async with tmux.client() as ours, tmux.client(peer_command) as peer:
        sizes = await list_size(ours), await list_size(peer)
        for pane in (mine, peers, bare):
            tmux("send-keys", "-t", pane, "seq 100", "Enter")
            await call(ours, "tmux_capture_pane", pane_id=pane)
        rows = {
            "Capture a pane": await medians(
                lambda: call(ours, "tmux_capture_pane", pane_id=mine),
                lambda: call(peer, "capture_pane", pane_id=peers),
                lambda: plain("capture-pane", "-p", "-t", bare),
            ),
            "Send keys": await medians(
                lambda: call(ours, "tmux_send_keys", pane_id=mine, keys="true"),
                lambda: call(peer, "send_keys", pane_id=peers, keys="true"),
                lambda: plain("send-keys", "-t", bare, "true", "Enter"),
            ),
            "Run `true`": await medians(
                lambda: call(ours, "tmux_run_command", pane_id=mine, command="true"),
                lambda: call(peer, "run_command", pane_id=peers, command="true"),
                lambda: plain("send-keys", "-t", bare, "true", "Enter"),
            ),
            "List panes": await medians(
                lambda: call(ours, "tmux_list_panes"),
                lambda: call(peer, "list_panes"),
                lambda: plain("list-panes", "-a"),
            ),
        }
        # Back to back, the clients that are started ahead of need cannot keep up.
        for client, tool, pane in ((ours, "tmux_capture_pane", mine), (peer, "capture_pane", peers)):
            unpaced = await medians(functools.partial(call, client, tool, pane_id=pane), pause=0)
            rows.setdefault("Capture, with no pause between calls", []).extend(unpaced)
        rows["Capture, with no pause between calls"] += await medians(lambda: plain("capture-pane", "-p"), pause=0)
    print(f"{tmux('-V')}, Python {platform.python_version()}, {os.cpu_count()} cores; medians of {ROUNDS}\n")
    print("| Work | tmux-mcp | libtmux-mcp | Ratio | One bare `tmux` call |\n|---|---|---|---|---|")
    for work, (us, them, floor) in rows.items():
        print(f"| {work} | {us:.1f} ms | {them:.1f} ms | {them / us:.1f} | {floor:.1f} ms |")
    print(f"| Size of `tools/list` | {sizes[0]:.1f} KB | {sizes[1]:.1f} KB | {sizes[1] / sizes[0]:.1f} | |")


if __name__ == "__main__":
    with private_tmux() as private:
        anyio.run(compare, private, sys.argv[1])
