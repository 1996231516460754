"""The policy does not read tcsh, nushell or xonsh as bash. Whatever is refused here would be harmless if it ran."""

import re

import pytest

from tests.support.other_shells import furnished, relayed
from tests.support.tmux import PROMPT, until
from tmux_mcp.policy.commands.classifier import classify

NO_TOUCHING = "commands: {rules: [{match: touch, action: deny}]}"


def approve(cli, denial):
    approved = cli("approve", re.search(r"tmux-mcp approve (\w+)", denial)[1], input="y\n")
    assert approved.exit_code == 0, approved.output


@pytest.mark.parametrize("name", ["tcsh", "nushell", "xonsh"])
def test_a_command_and_a_typed_line_are_opaque(governed, tmux, home, name):
    agent, pane = governed("careful"), tmux.shell(furnished(home, name))
    assert f"language of {name}" in agent.denial("tmux_run_command", pane_id=pane, command="mkdir made")
    assert tmux.screen(pane) == PROMPT
    assert f"language of {name}" in agent.denial("tmux_send_text", pane_id=pane, text="mkdir made", enter=True)
    assert not (home / "made").exists()


def test_so_is_a_line_that_is_typed_ahead(governed, tmux, home):
    pane = tmux.shell(furnished(home, "tcsh"))
    tmux.type(pane, "sleep 60")
    tmux.runs(pane, "sleep")
    assert "language of tcsh" in governed("careful").denial("tmux_send_text", pane_id=pane, text="ls", enter=True)


@pytest.mark.parametrize("name", ["tcsh", "nushell"])
def test_behind_a_relay_a_command_is_judged_again_once_the_shell_is_known(governed, cli, tmux, home, name):
    agent, pane = governed("careful"), tmux.shell(relayed(furnished(home, name)))
    call = {"pane_id": pane, "command": "mkdir made"}
    assert "epeat the call" in agent.denial("tmux_run_command", **call)
    assert f"language of {name}" in agent.denial("tmux_send_text", pane_id=pane, text="ls", enter=True)
    assert not (home / "made").exists()

    later = governed("careful")  # another server, which has only the screen to go by
    approve(cli, later.denial("tmux_run_command", **call))
    reply = later("tmux_run_command", **call)
    assert (reply.result, reply.facts["class"], (home / "made").exists()) == ((0, ""), "unknown", True)
    until(lambda: tmux.screen(pane).endswith(f"made\n{PROMPT}"))
    assert "tmux-mcp approve" in later.denial("tmux_run_command", pane_id=pane, command="ls")


@pytest.mark.parametrize("through", [str, relayed])
def test_deny_rules_and_the_guard_still_hold_in_tcsh(governed, tmux, home, through):
    agent, pane = governed(NO_TOUCHING), tmux.shell(through(furnished(home, "tcsh")))
    agent.denial("tmux_run_command", pane_id=pane, command="ls")  # which shows what is behind the relay
    for text, cause in [("ls; touch made", "matches `touch`"), (f"echo >> {home}/policy.yaml", "policy")]:
        run = agent.denial("tmux_run_command", pane_id=pane, command=text)
        typed = agent.denial("tmux_send_text", pane_id=pane, text=text, enter=True)
        assert all(cause in denial and "approv" not in denial for denial in (run, typed)), (run, typed)
    assert not (home / "made").exists()


@pytest.mark.parametrize("text", ["tcsh -c 'touch a' b", "csh -fc 'touch a'", "echo touch a | bsd-csh"])
def test_text_that_is_handed_to_tcsh_is_opaque_and_still_meets_the_rules(text):
    parts = classify(text).parts
    assert any(part.opaque for part in parts)
    assert ("touch", "a") in [part.argv for part in parts]
