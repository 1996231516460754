"""Many panes at once, with few tmux clients and few descriptors."""

import resource
import sys
import threading

import anyio
import pytest

from tests.support.agent import over_stdio
from tests.support.tmux import until
from tmux_mcp.backends.tmux.server import TmuxServer

SHORTAGE = "run out of file descriptors"


def limited(tmux, descriptors):
    command = ("sh", "-c", f'echo $$ >pid; ulimit -n {descriptors}; exec "$@"', "sh", sys.executable, "-m", "tmux_mcp")
    return over_stdio(*tmux.flags, "--toolsets", "core,fleet", command=command)


def make_panes(tmux, home, count):
    """Each shows its own id."""
    tmux.start("exec cat", session="many")
    (home / "panes.tmux").write_text("new-window -d -t many: 'echo I am $TMUX_PANE.; exec cat'\n" * count)
    tmux("source-file", str(home / "panes.tmux"))
    tmux.shows(f"%{count}", "I am")
    return [f"%{number}" for number in range(1, count + 1)]


def test_a_wait_on_more_panes_than_descriptors_works_or_says_why_not(tmux, home):
    panes = make_panes(tmux, home, 260)
    with limited(tmux, 256) as agent:
        reply = agent.attempt("tmux_wait", pane_ids=panes, pattern="I am", timeout=40)
    if reply.is_error:
        assert SHORTAGE in reply.raw and "`ulimit -n` allows it 256" in reply.raw
    else:
        assert (reply.status, reply.text.count("status=matched")) == ("matched", 260)


def test_many_calls_at_once_fit_in_few_descriptors_and_each_gets_its_own_answer(tmux, home):
    panes = make_panes(tmux, home, 80)
    with limited(tmux, 80) as agent:
        calls = {
            (pane, lines): agent.begin("tmux_capture_pane", pane_id=pane, lines=lines)
            for pane in panes
            for lines in (0, -1)
        }
        assert {key: call.result().raw for key, call in calls.items()} == {key: f"I am {key[0]}." for key in calls}


@pytest.mark.skipif(sys.platform != "linux", reason="changes the limit of a running process")
@pytest.mark.parametrize("warm", [False, True])
def test_with_none_left_each_call_says_so_and_the_server_recovers(tmux, home, pane, warm):
    with limited(tmux, 256) as agent:
        agent.tools()
        if warm:
            agent.run(pane, "true")
        pid = int((home / "pid").read_text())
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, 256))
        for tool, arguments in (
            ("tmux_list_panes", {}),
            ("tmux_run_command", {"pane_id": pane, "command": "true"}),
            ("tmux_wait", {"pane_ids": [pane, "%9"], "timeout": 0}),
            ("tmux_create_session", {}),
        ):
            error = agent.error(tool, **arguments)
            assert SHORTAGE in error and "higher `ulimit -n`" in error, error
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (256, 256))
        assert agent.run(pane, "echo back").result == (0, "back")


def test_looks_that_wait_for_a_client_share_one(agent, tmux, home, monkeypatch):
    panes, clients, batch = make_panes(tmux, home, 20), [], TmuxServer.batch_async
    agent("tmux_list_panes")
    go = threading.Event()

    async def held(*arguments, **options):
        clients.append(arguments)
        assert await anyio.to_thread.run_sync(go.wait, 30)
        return await batch(*arguments, **options)

    monkeypatch.setattr(TmuxServer, "batch_async", held)
    calls = [agent.begin("tmux_capture_pane", pane_id=pane) for pane in panes]
    until(lambda: clients and agent.error("no_such_tool"))
    go.set()
    assert [call.result().raw for call in calls] == [f"I am {pane}." for pane in panes]
    assert len(clients) < 10


def test_one_call_cannot_take_every_client(governed, tmux, home, monkeypatch):
    panes, batch = make_panes(tmux, home, 12), TmuxServer.batch_async
    agent = governed("recommended", toolsets="core,fleet")
    pasting, go = threading.Event(), threading.Event()

    async def held(*arguments, **options):
        if any(command[0] == "delete-buffer" for command in options.get("then", ())):
            pasting.set()
            assert await anyio.to_thread.run_sync(go.wait, 30)
        return await batch(*arguments, **options)

    monkeypatch.setattr(TmuxServer, "batch_async", held)
    broadcast = agent.begin("tmux_broadcast", pane_ids=panes, text="x")
    assert pasting.wait(30)
    assert agent("tmux_create_session", session_name="meanwhile").json["session"] == "meanwhile"
    go.set()
    assert {each["status"] for each in broadcast.result().json} == {"sent"}
