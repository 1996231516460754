"""`make bench`: what waiting, floods of output and many panes cost. Processor time and memory come from /proc."""

import os
import re
import sys
import time
from functools import partial
from pathlib import Path

import anyio
import mcp

from benchmarks.private import OUR_SERVER, PrivateTmux, call, private_tmux
from benchmarks.timing import Work, medians

WAITS, IDLE_SECONDS = 20, 20
FLOOD = "yes 'a line of the kind that a build prints, with a path/to/some/file.c and 12345 in it' | head -c {}000000"


def processor_seconds(pid: int) -> float:
    """With those of its children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, name: str) -> float:
    return int(re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


async def idle_share(tmux: PrivateTmux, command: str, tool: str, **arguments: object) -> float:
    """Of one core, for the server, its tmux clients and tmux itself, from the first call to the last reply."""
    panes = tmux.new_panes(WAITS, then="sleep 9999")
    async with tmux.client_with_pid(command) as (client, pid):
        await call(client, tool, pane_id=panes[0], timeout=0.1, **arguments)
        pids = pid, int(tmux("display-message", "-p", "#{pid}"))
        before, began = sum(map(processor_seconds, pids)), time.monotonic()
        async with anyio.create_task_group() as group:
            for pane in panes:
                group.start_soon(partial(call, client, tool, pane_id=pane, timeout=IDLE_SECONDS, **arguments))
        return (sum(map(processor_seconds, pids)) - before) / (time.monotonic() - began)


async def watched_flood(client: mcp.Client, pane: str, size: int) -> None:
    reply = await call(client, "tmux_run_command", pane_id=pane, command=FLOOD.format(size), timeout=50)
    while not reply.startswith("status=finished"):
        reply = await call(client, "tmux_wait", pane_id=pane, timeout=50)


async def unwatched_flood(tmux: PrivateTmux, pane: str, size: int) -> None:
    tmux("send-keys", "-t", pane, f"{FLOOD.format(size)}; tmux wait-for -S done", "Enter", ";", "wait-for", "done")


async def floods(tmux: PrivateTmux) -> None:
    watched, unwatched, piped = tmux.new_panes(3)
    tmux("pipe-pane", "-t", piped, "cat >/dev/null")
    async with tmux.client_with_pid() as (client, pid):
        await client.list_tools()
        await call(client, "tmux_run_command", pane_id=watched, command="true")
        before = megabytes(pid, "VmRSS")
        print("\n| Output | Unwatched | Through `tmux_run_command` | Slowdown | That of a bare pipe |")
        print("|---|---|---|---|---|")
        times = []
        for size, rounds in ((10, 7), (100, 3)):
            works = partial(unwatched_flood, tmux, unwatched, size), partial(watched_flood, client, watched, size)
            free, ours, bare = await medians(
                *works, partial(unwatched_flood, tmux, piped, size), rounds=rounds, warm_up=0
            )
            times.append(ours)
            print(f"| {size} MB | {free / 1000:.2f} s | {ours / 1000:.2f} s | {ours / free:.2f} | {bare / free:.2f} |")
        print(f"\nTen times the output takes {times[1] / times[0]:.1f} times as long.")
        print(f"Memory: {before:.0f} MB before, and {megabytes(pid, 'VmHWM'):.0f} MB at the peak.")


def bare_broadcast(tmux: PrivateTmux, panes: list[str]) -> Work:
    """The least that tmux must do for a broadcast whose answers can be awaited."""
    script = tmux.home / "broadcast.tmux"
    script.write_text("".join(f"capture-pane -pJ -t {pane}\npaste-buffer -b space -t {pane}\n" for pane in panes))
    tmux("set-buffer", "-b", "space", " ")

    async def work() -> None:
        tmux("source-file", str(script))

    return work


async def many_panes() -> None:
    """Two tmux servers take turns."""
    with private_tmux() as few, private_tmux() as many:
        panes = [tmux.new_panes(count, "seq 100") for tmux, count in ((few, 50), (many, 500))]
        options = OUR_SERVER, "--toolsets", "core,fleet"
        async with few.client(*options) as small, many.client(*options) as large:
            print("\n| Work | 50 panes | 500 panes | Ratio |\n|---|---|---|---|")
            for tool, arguments in {
                "tmux_capture_pane": lambda ids: {"pane_id": ids[0]},
                "tmux_list_panes": lambda ids: {},
                "tmux_search": lambda ids: {"pattern": "100"},
                "tmux_read_panes": lambda ids: {"pane_ids": ids},
                "tmux_broadcast": lambda ids: {"pane_ids": ids, "text": " "},
            }.items():
                pairs = zip((small, large), panes, strict=True)
                works = [partial(call, client, tool, **arguments(ids)) for client, ids in pairs]
                fifty, all_ = await medians(*works, rounds=15, pause=0.2)
                print(f"| `{tool}` | {fifty:.1f} ms | {all_:.1f} ms | {all_ / fifty:.1f} |")
        fifty, all_ = await medians(*map(bare_broadcast, (few, many), panes), rounds=15, pause=0.2)
        print(f"| Bare `tmux`: capture and paste, in each | {fifty:.1f} ms | {all_:.1f} ms | {all_ / fifty:.1f} |")


async def measure(peer_command: str) -> None:
    shares = []
    for command, tool, arguments in (
        (OUR_SERVER, "tmux_wait", {"pattern": "never"}),
        (peer_command, "wait_for_text", {"patterns": ["never"]}),
    ):
        with private_tmux() as tmux:
            shares.append(await idle_share(tmux, command, tool, **arguments))
    print(f"\n{WAITS} idle waits take {shares[0]:.1%} of a core, and libtmux-mcp's {shares[1]:.0%}.")
    with private_tmux() as tmux:
        await floods(tmux)
    await many_panes()


if __name__ == "__main__":
    anyio.run(measure, sys.argv[1])
