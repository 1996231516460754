"""`make soak`, or `make soak ARGS='--calls 2000 --seed 7 --attached person --attached control'`."""

import argparse
import os
import sys
import time
from pathlib import Path

import anyio

from benchmarks.private import private_tmux
from benchmarks.soak.onlookers import KINDS
from benchmarks.soak.run import machine_under_load, soak

parser = argparse.ArgumentParser()
parser.add_argument("--calls", type=int, default=10_000)
parser.add_argument("--clients", type=int, default=8)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--load", type=int, default=os.cpu_count(), help="processes that only keep a core busy")
parser.add_argument("--attached", action="append", choices=KINDS, default=[], help="a client that stays attached")
parser.add_argument("--tmux", type=Path, help="another tmux than the one on PATH")
options = parser.parse_args()
if options.tmux:
    os.environ["PATH"] = f"{options.tmux.absolute().parent}:{os.environ['PATH']}"

began = time.monotonic()
with machine_under_load(options.load), private_tmux() as private:
    world = anyio.run(soak, private, options.calls, options.clients, options.seed, options.attached)
    print(private("-V"))
for what, count in sorted(world.counts.items()):
    print(f"{count:6} {what}")
print(*world.faults, f"{len(world.faults)} faults in {time.monotonic() - began:.0f} s", sep="\n")
sys.exit(bool(world.faults))
