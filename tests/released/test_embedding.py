"""Programs that put the parts together themselves, in forms that the server no longer uses."""

import os

import anyio
from tmux_mcp.backends.scratch import Scratch
from tmux_mcp.policy.database import Database

from tests.support.tmux import BINARY
from tmux_mcp.backends.processes import PsTable
from tmux_mcp.backends.tmux import options, process
from tmux_mcp.backends.tmux.backend import TmuxBackend
from tmux_mcp.backends.tmux.server import TmuxServer
from tmux_mcp.policy.counters import Ledger, SharedCounters
from tmux_mcp.policy.model import Claim, Counter, Effect, Rule
from tmux_mcp.tools.reference import reference


def test_a_back_end_from_an_address(tmux, pane):
    async def split_and_close():
        backend = TmuxBackend(Scratch(), os.environ, socket_path=tmux.socket, binary=BINARY, processes=PsTable())
        first = (await backend.look(pane)).pane
        await backend.split(first, True, None)
        await backend.layout.kill_window(await backend.create_window(first, None, None))
        await backend.close()

    anyio.run(split_and_close)
    assert tmux("list-windows", "-F", "#{window_panes}") == "2"


def test_a_server_from_an_address(tmux, home):
    TmuxServer(tmux.socket, None, BINARY, os.environ).cmd("new-session", *options.new_session("mine", None))
    assert (tmux.sessions(), options.folder("~")) == (["mine"], str(home))


def test_a_program_under_a_deadline():
    child = process.start(["cat"], os.environ)
    assert process.exchange(child, b"hello", 20) == ("hello", "")
    process.reap(child)


def test_a_ledger_on_the_state_folder(home):
    counter = Counter("calls", 3600)
    claims = [Claim(Rule("limit", Effect.ALLOW), counter, most=2, amount=1)]

    async def spend():
        ledger = Ledger(SharedCounters(Database(home), lambda: 0), lambda: 0)
        assert await ledger.reserve("me", claims, take=True) is None
        assert await ledger.shared.reserve(claims, take=True) is None
        assert await ledger.reserve("me", claims, take=True)
        assert await ledger.shared.values([counter]) == {"calls": 2}

    anyio.run(spend)


def test_the_reference_of_our_own_tools():
    assert "### `tmux_run_command`" in reference()
