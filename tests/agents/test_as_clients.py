"""Each agent as a client of the entry that `install` writes for it."""

import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.support.coding_agents import CLIENT_NAMES, HEADLESS
from tests.support.mock_model import Call, Say
from tests.support.tmux import until

pytestmark = pytest.mark.timeout(600)

OURS = Path(sys.executable).with_name("tmux-mcp")


@pytest.fixture
def installed(name, model, tmux, home):
    subprocess.run([OURS, "install", CLIENT_NAMES.get(name, name), *tmux.flags], check=True)
    if name == "codex":
        config, table = home / ".codex/config.toml", "[mcp_servers.tmux]\n"
        config.write_text(config.read_text().replace(table, f'{table}default_tools_approval_mode = "approve"\n'))


def test_it_runs_lists_and_waits(name, installed, model, tmux, pane):
    server_is_up = threading.Event()
    threading.Timer(8, server_is_up.set).start()  # an agent does not wait for its servers, and nothing tells the model
    script = model.script(
        Call("tmux_list_sessions", hold=server_is_up),
        Call("tmux_run_command", {"command": "echo answer-$((6 * 7))"}),
        Call("tmux_list_panes"),
        Call("tmux_run_command", {"command": "sleep 40; echo late-$((6 * 7))", "timeout": 50}),
        Say("done"),
    )
    subprocess.run([*HEADLESS[name], f"go {script}"], check=True, stdin=subprocess.DEVNULL, timeout=300)
    assert "answer-42" in script.heard and "late-42" in script.heard
    assert f'"pane_id":"{pane}"' in script.heard.replace("\\", "")
    report = subprocess.run([OURS, "doctor", *tmux.flags], capture_output=True, text=True).stdout
    assert f"ok       {CLIENT_NAMES.get(name, name)}" in report, report


@pytest.mark.parametrize("name", ["codex"], indirect=True)
def test_each_codex_window_is_kept_from_its_own_pane(name, installed, model, tmux, boss):
    panes = []
    for session in ("first", "second"):
        panes.append(tmux.shell(session=session))
        boss.run(panes[-1], "cd project; codex", timeout=50)
    for own, other in (panes, panes[::-1]):
        script = model.script(
            Call("tmux_list_sessions"),
            Call("tmux_send_text", {"pane_id": other, "text": f"hello from {own}", "enter": True}),
            Call("tmux_send_text", {"pane_id": own, "text": "hello me"}),
            Say("done"),
        )
        boss.submit(own, f"go {script}", timeout=0)
        until(lambda: not script.steps, 120)  # noqa: B023
        assert f"hello from {own}" in tmux.screen(other), script.heard[-2000:]
        assert f"Pane {own} hosts this agent" in script.heard and f"Pane {other} hosts" not in script.heard[-600:]
        boss("tmux_wait", pane_ids=panes)


@pytest.mark.parametrize("name", ["codex"], indirect=True)
def test_two_codex_windows_in_one_folder_share_no_pane(name, installed, model, tmux, boss):
    windows = [tmux.shell(session=session) for session in ("first", "second")]
    for window in windows:
        boss.run(window, "cd project; codex", timeout=50)
    own_panes = []
    for window in windows * 2:
        command = Call("tmux_run_command", {"command": "echo in-$TMUX_PANE"})
        script = model.script(Call("tmux_list_sessions"), command, Say("done"))
        boss.submit(window, f"go {script}", timeout=0)
        until(lambda: not script.steps, 120)  # noqa: B023
        own_panes.append(re.findall(r"in-(%\d+)", script.heard)[-1])
        boss("tmux_wait", pane_id=window)
    assert own_panes[0] != own_panes[1] and own_panes[:2] == own_panes[2:]
