"""Puts set-ups through their checks, a few at a time."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.private import OUR_SERVER, private_tmux
from benchmarks.shells.checks import Trial
from benchmarks.shells.seat import new_seat
from benchmarks.shells.setups import Setup
from tests.support.agent import connected


def trials(setups: Sequence[Setup], relays: Sequence[str], at_once: int) -> Iterator[tuple[Setup, list[Trial]]]:
    """Yields each set-up with a finished trial for each relay. The evidence of faults goes to stderr."""
    with private_tmux() as tmux:
        tmux("new-session", "-d")  # keeps tmux running between trials
        tmux("set-option", "-s", "escape-time", "0")
        with connected(tmux.client(OUR_SERVER)) as agent, ThreadPoolExecutor(at_once) as pool:

            def tried(setup: Setup, relay: str) -> Trial:
                trial = Trial(setup, partial(new_seat, tmux, agent, setup, relay))
                trial.run()
                for check, evidence in trial.faults.items():
                    where = relay.partition(" ")[0] or "local"
                    print(f"==== {setup.name} ({where}): {check}\n{evidence}", file=sys.stderr, flush=True)
                return trial

            begun = [(setup, [pool.submit(tried, setup, relay) for relay in relays]) for setup in setups]
            try:
                for setup, futures in begun:
                    yield setup, [future.result() for future in futures]
            finally:
                pool.shutdown(cancel_futures=True)
