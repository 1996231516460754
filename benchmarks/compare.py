"""`make bench`: this server, libtmux-mcp and mcp-tmux, taking turns at the same work."""

import itertools
import json
import os
import platform
import random
import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anyio
import mcp

from benchmarks.chart import chart
from benchmarks.private import OUR_SERVER, PrivateTmux, call, private_tmux
from benchmarks.timing import ROUNDS, medians

SEARCHED_PANES = 50
EMPTY_SERVER = sys.executable, str(Path(__file__).with_name("empty_server.py"))
OFTEN = {"poll_interval": 0.005}  # mcp-tmux would otherwise look only four times a second

Rows = dict[str, list[float]]


class Clients(NamedTuple):
    ours: mcp.Client
    libtmux: mcp.Client
    fastest: mcp.Client  # mcp-tmux


async def bare(tmux: PrivateTmux, *arguments: str) -> None:
    tmux(*arguments)


async def single_calls(tmux: PrivateTmux, clients: Clients) -> tuple[Rows, list[float]]:
    """With the two floors: a call to the empty server, and a capture by a bare tmux process."""
    ours, libtmux, fastest = (partial(partial, call, client) for client in clients)
    first, second, third, fourth = tmux.new_panes(4, "seq 100")
    captures = (
        ours("tmux_capture_pane", pane_id=first),
        libtmux("capture_pane", pane_id=second),
        fastest("tmux_capture_pane", target_pane=third),
    )
    async with tmux.client(*EMPTY_SERVER) as empty:
        floors = partial(call, empty, "nothing"), partial(bare, tmux, "capture-pane", "-p", "-t", fourth)
        captured = await medians(*captures, *floors)
    rows = {
        "Capture a pane": captured[: len(captures)],
        "Capture, with no pause between calls": [(await medians(each, pause=0))[0] for each in captures],
        "Send keys": await medians(
            ours("tmux_send_keys", pane_id=first, keys="true"),
            libtmux("send_keys", pane_id=second, keys="true"),
            fastest("tmux_send_keys", target_pane=third, text="true", enter=True),
        ),
        "List panes": await medians(ours("tmux_list_panes"), libtmux("list_panes"), fastest("tmux_list_panes")),
        "Run `true` and get its exit code": await medians(
            ours("tmux_run_command", pane_id=first, command="true"),
            libtmux("run_command", pane_id=second, command="true"),
            fastest("tmux_run", target_pane=third, command="true", **OFTEN),
        ),
    }
    return rows, captured[len(captures) :]


async def waits(tmux: PrivateTmux, clients: Clients) -> list[float]:
    first, second, third = panes = tmux.new_panes(3, then="sleep 9999")
    words, chance = (f"word{number}." for number in itertools.count()), random.Random(1)

    async def latency(pane: str, wait) -> float:
        word, written = next(words), []

        async def write_soon() -> None:
            await anyio.sleep(chance.uniform(0.15, 0.25))  # out of step with any polling
            with Path(terminals[pane]).open("w") as terminal:
                written.append(time.perf_counter())
                terminal.write(f"{word}\n")

        async with anyio.create_task_group() as group:
            group.start_soon(write_soon)
            reply = await wait(word)
            returned = time.perf_counter()
        assert word in reply, reply
        return returned - written[0]

    terminals = {pane: tmux("display-message", "-p", "-t", pane, "#{pane_tty}") for pane in panes}
    ours, libtmux, fastest = (partial(call, client) for client in clients)
    return await medians(
        partial(latency, first, lambda word: ours("tmux_wait", pane_id=first, pattern=word)),
        partial(latency, second, lambda word: libtmux("wait_for_text", pane_id=second, patterns=[word])),
        partial(latency, third, lambda word: fastest("tmux_wait_for_text", target_pane=third, pattern=word, **OFTEN)),
        rounds=30,
    )


async def searches(tmux: PrivateTmux, clients: Clients) -> list[float]:
    """Each pane has printed 100 lines, and one shows the text. mcp-tmux has no tool for this."""
    present = tmux("list-panes", "-a", "-F", "#{pane_id}").split()
    tmux.new_panes(SEARCHED_PANES - 1, "seq 100")
    tmux.new_panes(1, "seq 100; echo needle$((6 * 7))")
    for pane in present:
        tmux("kill-pane", "-t", pane)

    async def search(client: mcp.Client, tool: str) -> None:
        assert "needle42" in await call(client, tool, pattern="needle42")

    return await medians(partial(search, clients.ours, "tmux_search"), partial(search, clients.libtmux, "search_panes"))


async def start(tmux: PrivateTmux, *command: str) -> float:
    began = time.perf_counter()
    async with tmux.client(*command) as client:
        await client.list_tools()
        return time.perf_counter() - began


async def list_size(client: mcp.Client) -> float:
    listing = (await client.list_tools()).model_dump(by_alias=True, exclude_none=True, mode="json")
    return len(json.dumps(listing, separators=(",", ":"))) / 1000


def row(work: str, figures: list[float], unit: str) -> str:
    ours, *peers = figures
    cells = [f"{each:.1f} {unit} | {each / ours:.1f}" for each in peers]
    return f"| {work} | {ours:.1f} {unit} | {' | '.join([*cells, 'no such tool |'][:2])} |"


async def compare(tmux: PrivateTmux, libtmux_mcp: str, mcp_tmux: str, chart_path: str | None = None) -> None:
    hushed = "/bin/sh", "-c", 'exec "$0" 2>/dev/null', mcp_tmux  # it logs every request
    async with tmux.client() as ours, tmux.client(libtmux_mcp) as libtmux, tmux.client(*hushed) as fastest:
        clients = Clients(ours, libtmux, fastest)
        sizes = [await list_size(client) for client in clients]
        rows, (empty_call, bare_call) = await single_calls(tmux, clients)
        rows["Text appears, and the wait returns"] = await waits(tmux, clients)
        rows[f"Search {SEARCHED_PANES} panes"] = await searches(tmux, clients)
    commands = [OUR_SERVER], [libtmux_mcp], hushed, EMPTY_SERVER
    *starts, empty_start = await medians(*(partial(start, tmux, *each) for each in commands), rounds=9, warm_up=1)
    rows["Start, to the first `tools/list`"] = starts
    print(f"{tmux('-V')}, Python {platform.python_version()}, {os.cpu_count()} cores; medians of {ROUNDS}\n")
    print("| Work | tmux-mcp | libtmux-mcp | Ratio | mcp-tmux | Ratio |\n|---|---|---|---|---|---|")
    print(*(row(work, times, "ms") for work, times in rows.items()), row("Size of `tools/list`", sizes, "KB"), sep="\n")
    print(
        f"\nAn empty server on the same SDK answers a call in {empty_call:.1f} ms, and starts in {empty_start:.0f} ms."
    )
    print(
        f"Our start takes {starts[0] / empty_start:.2f} times that. One bare `tmux` process takes {bare_call:.1f} ms."
    )
    if chart_path:
        Path(chart_path).write_text(chart(rows))


if __name__ == "__main__":
    with private_tmux() as private:
        anyio.run(compare, private, *sys.argv[1:])
