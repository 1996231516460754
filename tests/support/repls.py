"""The commands that start real REPLs, and a real PostgreSQL for psql."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import require
from tests.support.node import TOOLS

_COMMANDS = {
    "python": f"{sys.executable} -q",
    "python3.13": f"{TOOLS}/repls/bin/python -q",
    "ipython": f"{TOOLS}/repls/bin/ipython --no-banner",
    "pdb": f"{sys.executable} -c breakpoint()",
    "node": "node",
    "irb": "irb",
    "gdb": "gdb -q",
    "sqlite3": "sqlite3",
    "psql": "psql -X",
    "redis-cli": "redis-cli",
}


def command_for(name):
    require(shutil.which(_COMMANDS[name].split()[0]), name)
    return "env PYTHON_BASIC_REPL=1 " * (name == "python") + _COMMANDS[name].replace("()", "\\(\\)")


@contextmanager
def running_postgres():
    """Yields the folder of its socket. It refuses to run as root."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    require(found, "PostgreSQL")
    programs, folder = Path(found).parent, Path(tempfile.mkdtemp(prefix="pg", dir="/tmp"))
    options = {"cwd": folder, "stdout": subprocess.DEVNULL, "check": True}
    if os.getuid() == 0:
        shutil.chown(folder, "nobody")
        options["user"] = "nobody"
    control = [programs / "pg_ctl", "-D", "data", "-w"]
    try:
        subprocess.run([programs / "initdb", "-N", "-A", "trust", "-U", "postgres", "data"], **options)
        subprocess.run([*control, "-l", "log", "-o", f"-k {folder} -h ''", "start"], **options)
        try:
            yield folder
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], **options)
    finally:
        shutil.rmtree(folder)
