"""tmux_run_command looks before it types."""

import shutil
import sys

import pytest

from tests.support.needs import require
from tests.support.tmux import PROMPT, SHELLS, until

pytestmark = pytest.mark.also_over_ssh


@pytest.mark.parametrize("shell_name", ["bash", "dash", "ssh-bash"])
@pytest.mark.parametrize(
    ("command", "sign", "advice"),
    [
        ("echo $((6*7)); sleep 99", "42", "tmux_wait"),
        ("echo $((6*7)); cat", "42", "tmux_send_text"),
        ("echo $((6*7)); while :; do :; done", "42", "tmux_wait"),
        ("printf 'Name%s ' :; read name", "Name:", "tmux_send_text"),
        (f"{sys.executable} -q", ">>>", "tmux_send_text"),
        ("vim -u NONE", "~", "tmux_press_keys"),
        ("seq 99 | less", "23", "tmux_press_keys"),
        ("bash -c 'read -s -p Pass\\word: p'", "Password:", "password"),
    ],
)
def test_a_busy_pane_is_refused_and_untouched(agent, tmux, shell, command, sign, advice):
    tmux.type(shell, command)
    until(lambda: any(line.startswith(sign) for line in tmux.screen(shell).split("\n")))
    error = agent.error("tmux_run_command", pane_id=shell, command="touch ran")
    assert advice in error
    assert "Nothing was typed" in error
    assert "eval" not in tmux.screen(shell)
    assert not tmux.screen(shell).endswith(",")


@pytest.mark.parametrize("line", ["echo half >", "echo half > ", "echo half", "echo " + "long " * 30 + "> "])
@pytest.mark.parametrize("known_prompt", [False, True])
def test_a_half_typed_line_is_neither_joined_nor_lost(agent, tmux, shell, home, line, known_prompt):
    if known_prompt:
        agent.run(shell, "true")
    tmux.type(tmux.at_prompt(shell), line, enter=False)
    until(lambda: tmux.screen(shell).replace("\n", "").replace(" ", "").endswith(line.replace(" ", "")))
    assert "half-typed" in agent.error("tmux_run_command", pane_id=shell, command="touch ran")
    tmux.type(shell, "kept" if ">" in line else " >kept")
    until(lambda: (home / "kept").exists() and (home / "kept").read_text())
    assert (home / "kept").read_text().split() == line.replace(">", "").split()[1:]
    assert not (home / "ran").exists()


@pytest.mark.parametrize("shell_name", ["bash", "zsh", "fish"])
@pytest.mark.parametrize("indent", ["", "   "])
def test_text_to_the_right_of_the_cursor_counts(agent, tmux, shell, indent):
    agent.run(shell, "true")
    tmux.type(tmux.at_prompt(shell), f"{indent}echo half\x01", enter=False)
    tmux.shows(shell, "echo half")
    until(lambda: tmux.get(shell, "cursor_x") == str(len(PROMPT) + 1))
    assert "half-typed" in agent.error("tmux_run_command", pane_id=shell, command="true")
    until(lambda: tmux.screen(shell).endswith(f"{PROMPT} {indent}echo half"))


def test_an_open_quote_counts(agent, tmux, shell):
    tmux.type(shell, "echo 'open")
    until(lambda: tmux.get(shell, "cursor_y") == "1")
    agent.error("tmux_run_command", pane_id=shell, command="true")
    tmux.type(shell, "shut' | tr a-z A-Z")
    tmux.shows(shell, "OPEN\nSHUT")


@pytest.mark.parametrize(
    ("name", "file"),
    [("bash", ".bashrc"), ("zsh", ".zshrc"), ("dash", ".shrc"), ("fish", ".config/fish/config.fish")],
)
def test_a_starting_shell_is_waited_for_and_runs_the_command_once(agent, tmux, home, name, file):
    require(shutil.which(name), name)
    with (home / file).open("a") as start_up:
        start_up.write("echo welcome\nsleep 1\nbash -c 'while read -t 0.3 -n 1000 junk; do :; done'\n")
    pane = tmux.start(f"exec {SHELLS[name]}")
    assert agent.run(pane, "echo ok >>ran; cat ran").result == (0, "ok")


@pytest.mark.parametrize(
    ("name", "file", "setting"),
    [
        ("bash", ".bashrc", "set -o vi"),
        ("bash", ".bashrc", "PS1="),
        ("bash", ".bashrc", "PS1='> '"),
        ("bash", ".bashrc", r"PS1='\[\e[32m\]\t \w\[\e[0m\]\n[\#] 日本 → '"),
        ("bash", ".bashrc", "PROMPT_COMMAND='sleep 0.7'"),
        ("bash", ".bashrc", "readonly PROMPT_COMMAND=:"),
        ("bash", ".bashrc", "alias printf=false; HISTCONTROL=ignoreboth; HISTTIMEFORMAT='%F '; IFS=:"),
        ("bash --posix", ".shrc", ":"),
        ("bash --noediting", ".bashrc", ":"),
        ("busybox sh", ".shrc", ":"),
        ("zsh -d", ".zshrc", "bindkey -v"),
        ("zsh -d", ".zshrc", "RPROMPT='%T'; setopt rc_quotes; PS1='➜  %~ '"),
        ("fish", ".config/fish/config.fish", "fish_vi_key_bindings"),
        ("fish --no-config", ".shrc", ":"),
    ],
)
def test_shells_as_people_set_them_up(agent, tmux, home, name, file, setting):
    require(shutil.which(name.split()[0]), name)
    with (home / file).open("a") as start_up:
        start_up.write(setting + "\n")
    pane = tmux.start(f"exec {name}")
    assert agent.run(pane, "echo 'a' \"''b\"; false").result == (1, "a ''b")
    assert agent.run(pane, "echo again").result == (0, "again")


def test_copy_mode_and_synchronized_panes_do_no_harm(agent, tmux, pane, home):
    other = tmux.at_prompt(tmux("split-window", "-P", "-F", "#{pane_id}", "-t", pane))
    tmux("set", "-w", "-t", pane, "synchronize-panes", "on")
    tmux("copy-mode", "-t", pane)
    assert agent.run(pane, "echo once >>ran; cat ran").result == (0, "once")
    agent.press(pane, "l", "s", "Enter", wait_for="ran")
    assert tmux.screen(other) == PROMPT
    assert tmux.get(pane, "pane_in_mode") == "1"


def test_a_dead_pane_is_refused_and_tmux_survives(agent, tmux, pane):
    tmux("set", "-g", "remain-on-exit", "on")
    tmux.type(pane, "exit")
    until(lambda: tmux.get(pane, "pane_dead") == "1")
    assert "dead" in agent.error("tmux_run_command", pane_id=pane, command="true")
    assert "dead" in agent.error("tmux_send_keys", pane_id=pane, keys="x")
    assert tmux.sessions() == ["work"]
    assert tmux("list-buffers") == ""


def test_a_pane_with_input_off_is_refused(agent, tmux, pane):
    tmux("select-pane", "-d", "-t", pane)
    assert "input turned off" in agent.error("tmux_run_command", pane_id=pane, command="true")
    assert "input turned off" in agent.error("tmux_send_text", pane_id=pane, text="x")


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("ssh-zsh", "PS1='web1%% '"),
        ("ssh-bash", "PS1='~/src > '"),
        ("ssh-bash", "PS1='~ ➜ '"),
        ("bash", "PS1='~/token-service > '"),
        ("bash", r"PS1='\w\n> '"),
        ("fish", "function fish_prompt; echo -n '~/src > '; end"),
        ("fish", "function fish_prompt; echo -n '[me ~] '; end"),
    ],
)
def test_prompts_that_look_like_something_else(agent, open_shell, name, setting):
    pane = open_shell(name)
    agent.run(pane, setting)
    assert agent.run(pane, "echo ok").result == (0, "ok")


def test_a_very_slow_prompt_is_waited_for(agent, pane):
    agent.run(pane, "PROMPT_COMMAND='sleep 3.5'")
    assert agent.run(pane, "echo ok").result == (0, "ok")


def test_old_output_right_of_the_prompt_is_not_typed_text(agent, shell):
    agent.run(shell, r"printf 'Downloading the files 100%%\r'")
    assert agent.run(shell, "echo ok").result == (0, "ok")


@pytest.mark.parametrize("shell_name", ["bash", "zsh", "fish", "ssh-bash", "ssh-zsh"])
def test_background_output_past_the_prompt(agent, tmux, shell, home):
    agent.run(shell, "sh -c 'until [ -e go ]; do sleep 0.02; done; echo listening$?; exec sleep 99' &")
    tmux.at_prompt(shell)
    (home / "go").touch()
    tmux.shows(shell, "listening0")
    assert agent.run(shell, "echo ok").result == (0, "ok")


@pytest.mark.parametrize("bar", ["####", "50% ", "[##  ] 12.5% "])
def test_a_progress_bar_behind_ssh_is_no_prompt(agent, open_shell, bar):
    pane = open_shell("ssh-bash")
    assert agent.run(pane, f"printf %s '{bar}'; sleep 99", timeout=1).status == "running"
    assert "Nothing was typed" in agent.error("tmux_run_command", pane_id=pane, command="true")


@pytest.mark.parametrize("shell_name", ["dash", "ssh-dash"])
def test_unseen_type_ahead_is_never_joined(agent, tmux, shell, home):
    job = agent.run(shell, "until [ -e go ]; do sleep 0.02; done; echo", timeout=0).job
    tmux.type(shell, "touch joined", enter=False)
    tmux.shows(shell, "joined")
    (home / "go").touch()
    agent("tmux_wait", job=job)
    assert agent.run(shell, "ls").result == (0, "go")
