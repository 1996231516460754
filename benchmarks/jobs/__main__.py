"""`make bench`: calls, bytes and seconds for whole jobs. With `--show`, every call and reply too."""

import http.client
import re
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path

import anyio

from benchmarks.jobs import project
from benchmarks.jobs.agents import Agent, LibtmuxMcp, Ours, PlainTmux
from benchmarks.private import OUR_SERVER, private_tmux


def learnt(read: str, *facts: str, exit_code: int | None = None) -> None:
    """A job counts only if the agent has read what it came for."""
    has_code = exit_code is None or re.search(rf"exit\w*\W+{exit_code}\b", read)
    if not (has_code and all(fact in read.replace('\\"', '"') for fact in facts)):
        raise RuntimeError(f"Not all of {facts} and exit code {exit_code} is in:\n{read}")


async def test_run(agent, folder: Path) -> None:
    learnt(await agent.run(project.TESTS), *project.FAILED_TEST, exit_code=1)


async def dev_server(agent, folder: Path) -> None:
    learnt(await agent.start(project.SERVER, project.READY), project.READY)
    await request_page(folder)
    learnt(await agent.news(), project.SERVER_ERROR)
    project.mend_server(folder)
    learnt(await agent.restart(project.SERVER, project.READY), project.READY)
    await request_page(folder)
    learnt(await agent.news(), project.SERVED)


async def request_page(folder: Path) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", int((folder / "port").read_text()))
    connection.request("GET", "/")
    connection.getresponse().read()
    await anyio.sleep(0.2)  # the server logs a request after its reply


async def debugger(agent, folder: Path) -> None:
    learnt(await agent.open(project.DEBUGGER, project.DEBUGGER_PROMPT), project.DEBUGGER_PROMPT)
    for line, answer in project.DEBUGGER_STEPS:
        learnt(await agent.answer(line, project.DEBUGGER_PROMPT), answer)


async def noisy_build(agent, folder: Path) -> None:
    learnt(await agent.errors_of(project.BUILD), project.BUILD_ERROR, exit_code=2)


JOBS = {
    "A test run with one failure": test_run,
    "A dev server: start, error, edit, restart": dev_server,
    "A debugger session of seven lines": debugger,
    "A build of 20,000 lines with one error": noisy_build,
}


async def done_by(kind: type[Agent], server: str | None, job) -> tuple[Agent, float]:
    """In a new tmux, at a fresh prompt, with a server that has answered no call yet."""
    with private_tmux() as tmux:
        project.lay_out(tmux.home)
        pane = tmux("new-session", "-dP", "-F", "#{pane_id}")
        with anyio.fail_after(60):
            while tmux("capture-pane", "-p", "-t", pane) != "$":
                await anyio.sleep(0.01)
        async with AsyncExitStack() as stack:
            agent = kind(pane, await stack.enter_async_context(tmux.client(server)) if server else tmux)
            began = time.perf_counter()
            with anyio.fail_after(60):
                await job(agent, tmux.home)
            return agent, time.perf_counter() - began


async def measure(libtmux_mcp: str, *options: str) -> None:
    print("\n| Job | tmux-mcp | libtmux-mcp | Plain `tmux` | Our bytes, of the better one's |\n|---|---|---|---|---|")
    for name, job in JOBS.items():
        ways = (Ours, OUR_SERVER), (LibtmuxMcp, libtmux_mcp), (PlainTmux, None)
        results = [await done_by(kind, server, job) for kind, server in ways]
        ours, *others = (agent for agent, _ in results)
        cells = [f"{len(agent.exchanges)}, {agent.size:,} B, {seconds:.1f} s" for agent, seconds in results]
        print(f"| {name} | {' | '.join(cells)} | {ours.size / min(each.size for each in others):.2f} |", flush=True)
        for request, reply in (each for agent, _ in results for each in agent.exchanges if "--show" in options):
            print(f">>> {request}\n{reply}")


if __name__ == "__main__":
    anyio.run(measure, *sys.argv[1:])
