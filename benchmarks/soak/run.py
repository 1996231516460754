import itertools
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import anyio

from benchmarks.private import PrivateTmux
from benchmarks.soak.client import Client
from benchmarks.soak.world import World

_HARMS = ("pane closed", "pane died", "tmux restarted", "pane died", "pane closed", "pane died")
_CALLS_BETWEEN_HARMS = 80
_TIDY_SECONDS = 30


@contextmanager
def machine_under_load(processes: int) -> Iterator[None]:
    """Each spins until its input ends, and so never outlives the soak."""
    spin = "import select, sys\nwhile not select.select([sys.stdin], [], [], 0)[0]: sum(range(100_000))"
    with ExitStack() as stack:
        for _ in range(processes):
            stack.enter_context(subprocess.Popen([sys.executable, "-c", spin], stdin=subprocess.PIPE))
        yield


async def soak(tmux: PrivateTmux, calls: int, client_count: int, seed: int, attached: Sequence[str] = ()) -> World:
    world = World(tmux, [f"own-{number}" for number in range(client_count)], attached)
    world.build()
    clients = [Client(world, number, seed) for number in range(client_count)]
    async with anyio.create_task_group() as harming:
        harming.start_soon(_harm, world, clients, random.Random(seed))
        async with anyio.create_task_group() as working:
            for client in clients:
                working.start_soon(client.work, calls // client_count)
        harming.cancel_scope.cancel()
    with anyio.move_on_after(_TIDY_SECONDS):
        while world.leaks():
            await anyio.sleep(0.05)
    world.faults += [f"leaked {what}" for what in world.leaks()]
    world.check_tmux()
    world.check_promises()
    world.onlookers.leave()
    return world


async def _harm(world: World, clients: list[Client], chance: random.Random) -> None:
    for number, kind in enumerate(itertools.cycle(_HARMS), start=1):
        while sum(client.calls for client in clients) < number * _CALLS_BETWEEN_HARMS:
            await anyio.sleep(0.013)
        await world.harm(kind, chance)
