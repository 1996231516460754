"""A command never goes into what the person is in the middle of, and finds a prompt whatever it looks like."""

import pytest

from tests.support.agent import in_process, over_stdio
from tests.support.tmux import BINARY, PROMPT, until
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings

BEFORE_AND_AFTER_HOOKS = pytest.mark.parametrize("is_hooked", [False, True], ids=["first", "hooked"])
VI = {
    "bash": "set -o vi",
    "zsh": "bindkey -v; KEYTIMEOUT=1",
    "fish": "fish_vi_key_bindings; function fish_mode_prompt; end",
}


def met(agent, tmux, pane, is_hooked):
    if is_hooked:
        agent.run(pane, "true")
    return tmux.at_prompt(pane)


@BEFORE_AND_AFTER_HOOKS
@pytest.mark.parametrize("name", ["bash", "zsh", "dash", "ssh-bash"])
@pytest.mark.parametrize("ps2", ["∙ ", "more $ "])
def test_an_unfinished_command_under_any_prompt(agent, tmux, home, set_up, name, ps2, is_hooked):
    pane = met(agent, tmux, set_up(name, f"PS2='{ps2}'"), is_hooked)
    tmux.type(pane, "touch x &&")
    until(lambda: tmux.screen(pane).endswith(ps2.strip()))
    assert "typed" in agent.error("tmux_run_command", pane_id=pane, command="echo hi")
    assert not (home / "x").exists()
    tmux.type(pane, "echo $((6*7))")
    tmux.shows(pane, "\n42\n")
    assert (home / "x").exists()


@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "dash"])
def test_no_bell_rings(agent, tmux, set_up, name):
    pane = set_up(name)
    assert agent.run(pane, "echo hi").result == (0, "hi")
    assert tmux.get(pane, "window_bell_flag") == "0"


def test_no_bell_rings_in_a_shell_that_a_hooked_one_started(agent, tmux, pane):
    agent.run(pane, "true")
    agent.submit(pane, "bash")
    assert agent.run(pane, "echo hi").result == (0, "hi")
    assert tmux.get(pane, "window_bell_flag") == "0"


@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "ssh-bash"])
def test_hooks_that_no_server_knows_of_are_loaded_again(tmux, home, set_up, name):
    pane = set_up(name)
    for state in ("one", "two"):
        with in_process(build_gate(Settings(socket=tmux.socket, tmux=BINARY, state_dir=str(home / state)))) as agent:
            assert agent.run(pane, f"echo {state}; false").result == (1, state)
        until(lambda: tmux.get(pane, "pane_pipe") == "0")
    assert tmux.screen(pane) == f"{PROMPT} echo one; false\none\n{PROMPT} echo two; false\ntwo\n{PROMPT}"


def test_a_command_whose_end_was_overwritten_is_not_taken_for_unfinished(agent, tmux, pane):
    """bash counts a line from the row's start. When it seems to fill the row, the output begins on its last part."""
    tmux.type(pane, "PS1='$ '")
    tmux.shows(pane, "\n$")
    agent.run(pane, "printf before")
    agent.run(pane, f": {'x' * 39}; echo output; printf after; (exit 0)")
    assert "(exit 0)" not in tmux.screen(pane)
    with over_stdio(*tmux.flags) as newcomer:
        assert newcomer.run(pane, "echo hi").result == (0, "hi")


@BEFORE_AND_AFTER_HOOKS
@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "ssh-bash", "ssh-zsh"])
def test_vi_command_mode(agent, tmux, home, set_up, name, is_hooked):
    rc = VI[name.removeprefix("ssh-")] + "\nexport EDITOR='touch edited' VISUAL='touch edited'"
    pane = met(agent, tmux, set_up(name, rc), is_hooked)
    agent.press(pane, "Escape")
    reply = agent.attempt("tmux_run_command", pane_id=pane, command="echo hi")
    if is_hooked or not reply.is_error:
        assert reply.result == (0, "hi")
    else:
        assert "vi command mode" in reply.raw
        assert tmux.screen(pane) == PROMPT
    assert not (home / "edited").exists()


@BEFORE_AND_AFTER_HOOKS
@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "ssh-zsh"])
@pytest.mark.parametrize("sought", ["", "ear"])
def test_a_search_of_the_history(agent, tmux, set_up, name, sought, is_hooked):
    pane = met(agent, tmux, set_up(name), is_hooked)
    tmux.type(pane, "echo earlier")
    tmux.shows(pane, f"\nearlier\n{PROMPT}")
    tmux.type(pane, "\x12" + sought, enter=False)
    until(lambda: "search" in (screen := tmux.screen(pane)) and sought in screen.partition("search")[2].split("\n")[0])
    before = tmux.screen(pane)
    assert "typed" in agent.error("tmux_run_command", pane_id=pane, command="echo hi")
    assert tmux.screen(pane) == before


@pytest.mark.parametrize("name", ["bash", "zsh", "dash", "ssh-bash"])
def test_a_bare_prompt_under_a_line_with_a_percent_sign(agent, tmux, set_up, name):
    pane = set_up(name)
    tmux.type(pane, "PS1='> '; echo '100% tests passed'")
    until(lambda: tmux.screen(pane).endswith("passed\n>"))
    for _ in range(2):
        assert agent.run(pane, "echo '100% tests passed'").result == (0, "100% tests passed")


@pytest.mark.parametrize("name", ["ssh-bash", "ssh-zsh"])
@pytest.mark.parametrize("theme", ["~/src \ue0b0 ", "[me@box ~] ", "me@box ~ ⚡ ", "~/src\n± ", "box:~ ::: "])
def test_any_theme_behind_a_relay(agent, tmux, home, set_up, name, theme):
    pane = set_up(name)
    (home / "theme").write_text(f"PS1='{theme}'")
    tmux.type(pane, "clear; . ./theme")
    until(lambda: tmux.screen(pane) == theme.rstrip())
    for _ in range(2):
        assert agent.run(pane, "echo hi").result == (0, "hi")


def test_the_agent_can_vouch_for_a_prompt(agent, tmux, set_up):
    pane = set_up("ssh-bash")
    tmux.type(pane, "clear; PS1='Ready? '")
    until(lambda: tmux.screen(pane) == "Ready?")
    assert "at_prompt" in agent.error("tmux_run_command", pane_id=pane, command="echo hi")
    assert agent.run(pane, "echo hi", at_prompt=True).result == (0, "hi")
    assert agent.run(pane, "echo again").result == (0, "again")


def test_a_pane_that_starts_as_a_slow_relay_is_waited_for(agent, tmux, home):
    (home / ".bashrc").write_text(f"sleep 3; PS1='{PROMPT} '")
    assert agent.run(tmux.start("exec script -qc bash /dev/null"), "echo hi").result == (0, "hi")


@BEFORE_AND_AFTER_HOOKS
def test_a_slow_prompt_after_a_sent_line_is_waited_for(agent, tmux, pane, is_hooked):
    met(agent, tmux, pane, is_hooked)
    tmux.type(pane, "PROMPT_COMMAND='[ -e slow ] && rm slow && sleep 3'")
    until(lambda: tmux.screen(pane).endswith(f"3'\n{PROMPT}"))
    agent.submit(pane, "touch slow", timeout=0.5)
    assert agent.run(pane, "echo hi").result == (0, "hi")
