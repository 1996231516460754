"""`make soak`, or `make soak ARGS='--calls 2000 --seed 7'`."""

import argparse
import os
import sys
import time

import anyio

from benchmarks.private import private_tmux
from benchmarks.soak.run import machine_under_load, soak

parser = argparse.ArgumentParser()
parser.add_argument("--calls", type=int, default=10_000)
parser.add_argument("--clients", type=int, default=8)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--load", type=int, default=os.cpu_count(), help="processes that only keep a core busy")
options = parser.parse_args()

began = time.monotonic()
with machine_under_load(options.load), private_tmux() as private:
    world = anyio.run(soak, private, options.calls, options.clients, options.seed)
for what, count in sorted(world.counts.items()):
    print(f"{count:6} {what}")
print(*world.faults, f"{len(world.faults)} faults in {time.monotonic() - began:.0f} s", sep="\n")
sys.exit(bool(world.faults))
