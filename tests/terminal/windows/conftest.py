import itertools
import sys
from contextlib import ExitStack

import pytest

from tests.support.agent import over_stdio


@pytest.fixture
def serve_in(reach, home):
    """Starts a server as its own process, in a project folder. The agent gets its `pid`, and `leave` to end it."""
    flags = [word for name, value in reach.items() for word in (f"--{name.replace('_', '-')}", value)]
    numbers = itertools.count()
    with ExitStack() as stack:

        def start(project="shop", *more, **env):
            folder, pid_file = home / project, home / f"pid-{next(numbers)}"
            folder.mkdir(exist_ok=True)
            enter = ("/bin/sh", "-c", 'cd "$0" && echo $$ >"$1" && shift && exec "$@"', str(folder), str(pid_file))
            own_stack = stack.enter_context(ExitStack())
            command = (*enter, sys.executable, "-m", "tmux_mcp")
            agent = own_stack.enter_context(over_stdio(*flags, *more, command=command, env={"LANG": "C.UTF-8"} | env))
            agent.pid, agent.leave = int(pid_file.read_text()), own_stack.close
            return agent

        yield start
