"""The processes that write a pane's log, and servers that can be stopped and killed."""

import os
import secrets
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.agent import over_stdio
from tests.support.tmux import until


def log_folder(tmux, pane):
    return Path(bytes.fromhex(tmux.get(pane, "@tmux-mcp-log")).decode())


def children(pid, *name):
    return subprocess.run(["pgrep", "-P", str(pid), *name], capture_output=True, text=True).stdout.split()


def copier(tmux, pane):
    """The `dd` that reads the pane's pipe."""
    writer = (log_folder(tmux, pane) / "pid").read_text().strip()
    return int(until(lambda: [each for loop in children(writer) for each in children(loop, "dd")])[0])


@contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def lagging_log(tmux, pane):
    return stopped(copier(tmux, pane))


def flags_of(reach):
    return [word for name, value in reach.items() for word in (f"--{name.replace('_', '-')}", str(value))]


@contextmanager
def server_process(*flags, before=(), **options):
    """An agent whose server has a `pid`. `before` is a command that the server is run through."""
    note = Path(os.environ["HOME"]).parent / f"{secrets.token_hex(4)}.pid"
    command = (*before, "sh", "-c", f'echo $$ >{note}; exec "$@"', "sh", sys.executable, "-m", "tmux_mcp")
    with over_stdio(*flags, command=command, **options) as agent:
        agent.pid = int(note.read_text())
        yield agent
