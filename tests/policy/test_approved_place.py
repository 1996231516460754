"""An approval holds only where it was shown."""

import anyio
import mcp_types
import pytest

from tests.policy.test_approvals import request_id
from tests.support.tmux import until

REMOVALS = {
    "tmux_run_command": {"command": "rm -r build"},
    "tmux_send_text": {"text": "rm -r build", "enter": True},
}


@pytest.fixture
def builds(home):
    folders = [home / "build", home / "other/build"]
    for folder in folders:
        folder.mkdir(parents=True)
    return lambda: [folder.exists() for folder in folders]


def enter(tmux, pane, folder):
    tmux.type(pane, f"cd {folder}; echo moved$?")
    tmux.shows(pane, "moved0")
    tmux.at_prompt(pane)


@pytest.mark.parametrize(
    ("shell_name", "tool", "mode"),
    [
        ("bash", "tmux_run_command", "legacy"),
        ("bash", "tmux_send_text", "auto"),
        ("ssh-bash", "tmux_run_command", "legacy"),
        ("ssh-dash", "tmux_send_text", "legacy"),
    ],
)
def test_a_pane_that_moves_before_the_yes_is_asked_about_again(governed, tmux, shell, builds, tool, mode):
    asked = []

    async def callback(context, params):
        asked.append(params.message)
        if len(asked) == 1:
            await anyio.to_thread.run_sync(enter, tmux, shell, "other")
        return mcp_types.ElicitResult(action="accept" if len(asked) == 1 else "decline")

    agent = governed("careful", mode=mode, elicitation_callback=callback)
    agent.run(shell, "true")
    assert "declined" in agent.denial(tool, pane_id=shell, **REMOVALS[tool])
    assert (len(asked), builds()) == (2, [True, True])


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_an_id_is_for_the_folder_that_it_showed(governed, tmux, shell, builds, cli):
    agent, call = governed("careful"), {"pane_id": shell, "command": "rm -r build"}
    cli("approve", request_id(agent.denial("tmux_run_command", **call)))
    enter(tmux, shell, "other")
    second = request_id(agent.denial("tmux_run_command", **call))
    assert builds() == [True, True]
    cli("approve", second)
    assert (agent("tmux_run_command", **call).result, builds()) == ((0, ""), [True, False])


def test_an_approved_command_that_waits_its_turn_is_not_typed_elsewhere(governed, tmux, pane, home, builds):
    asked = []

    async def callback(context, params):
        asked.append(params.message)
        return mcp_types.ElicitResult(action="accept")

    agent = governed("careful", elicitation_callback=callback)
    first = agent.begin("tmux_run_command", pane_id=pane, command="until [ -e go ]; do sleep .01; done; cd other")
    tmux.shows(pane, "until")
    removal = agent.begin("tmux_run_command", pane_id=pane, command="rm -r build")
    until(lambda: len(list(home.glob("state/.audit.jsonl.running/*/*.v1"))) == 2)  # both are admitted
    (home / "go").touch()
    assert first.result().result == (0, "")
    assert f"not typed. It is now in {home}/other" in removal.result().raw
    assert (len(asked), builds()) == (1, [True, True])
