"""Prints a row for each set-up, and fails on a fault that docs/shells.md does not list."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.shells.checks import Trial
from benchmarks.shells.matrix import trials
from benchmarks.shells.setups import SETUPS
from tests.support.sshd import running_sshd

_DOCS = Path(__file__).parents[2] / "docs/shells.md"


def cell(trial: Trial) -> str:
    score = f"{len(trial.checked) - len(trial.faults)}/{len(trial.checked)}"
    return f"{score}, not {', '.join(trial.faults)}" if trial.faults else score


def documented_cells(name: str) -> list[str]:
    row = re.search(rf"(?m)^\| {re.escape(name)} \|(.*)\|(.*)\|$", _DOCS.read_text())
    return list(row.groups()) if row else ["", ""]


def is_as_documented(trial: Trial, documented: str) -> bool:
    return trial.faults.keys() <= set(documented.strip().partition(", not ")[2].split(", "))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="tries only the set-ups whose names match")
    parser.add_argument("--at-once", type=int, default=2, help="how many to try at a time")
    options = parser.parse_args()
    chosen = [setup for setup in SETUPS if re.search(options.pattern, setup.name)]
    installed = [setup for setup in chosen if setup.is_installed]
    failed = not installed
    print("| Set-up | Local | Behind ssh |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, running_sshd(Path(folder)) as config:
        for setup, both in trials(installed, ["", f"ssh -F {config} -t box {{}}"], options.at_once):
            print(f"| {setup.name} | {' | '.join(map(cell, both))} |", flush=True)
            failed |= not all(map(is_as_documented, both, documented_cells(setup.name)))
    if missing := [setup.name for setup in chosen if setup not in installed]:
        print(f"\nNot installed: {'; '.join(missing)}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
