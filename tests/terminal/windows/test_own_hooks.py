"""An own pane's shell has the hooks from its start, and is otherwise the shell that the person would get."""

import re
import shutil

import pytest

from tests.support.needs import require
from tests.support.tmux import PROMPT, until

NOTES_LINES = {
    "bash": (".bashrc", "PS0='$(history 1 | cut -c8- >>~/entered)'"),
    "zsh": (".zshrc", 'preexec() { print -r -- "$1" >>~/entered }'),
    "fish": (".config/fish/config.fish", "function note --on-event fish_preexec; echo $argv >>~/entered; end"),
}
START_UP_FILES = [".bashrc", ".bash_login", ".profile", ".zshenv", ".zprofile", ".zshrc", ".zlogin"]
START_UP_FILES += [f"dot/{name}" for name in START_UP_FILES[3:]]
DESCRIBES = {
    "bash": 'shopt; set +o; echo "$HISTFILE $MAILCHECK ${ENV-none}"',
    "zsh": 'setopt; echo "${ZDOTDIR-none}"; bindkey -lL main',
    "fish": "status is-login; echo $status",
}


def append(path, line):
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write(f"{line}\n")


def choose(home, command):
    """Returns the shell's name."""
    shell = re.search("bash|zsh|fish", command)[0]
    require(shutil.which(shell), shell)
    append(home / ".tmux.conf", f"set -g default-command '{command}'")
    append(home / ".bash_login", ". ~/.bashrc")
    append(home / NOTES_LINES[shell][0], NOTES_LINES[shell][1])
    return shell


def run(agent, command, **arguments):
    return agent("tmux_run_command", command=command, **arguments)


@pytest.mark.also_over_ssh
@pytest.mark.parametrize("command", ["bash", "bash -l", "zsh", "fish"])
def test_the_first_command_is_the_first_line_entered(agent, home, command):
    choose(home, command)
    assert run(agent, "echo hi").result == (0, "hi")
    assert (home / "entered").read_text() == "echo hi\n"
    assert not list((home.parent / "tmp").glob("tmp.*"))


def test_a_shell_that_replaces_another_has_them_too(agent, tmux, home):
    choose(home, "bash")
    pane = run(agent, "true").facts["pane"]
    tmux.type(pane, "trap '' INT TERM; exec sleep 600")
    tmux.runs(pane, "sleep")
    assert run(agent, "echo hi", restart=True).facts["restart"] == "new_shell"
    assert (home / "entered").read_text().splitlines()[2:] == ["echo hi"]


@pytest.mark.parametrize(
    "command",
    ["bash", "bash -l", "env ENV=mine bash --login", "zsh", "zsh -l", 'ZDOTDIR="$HOME/dot" zsh -l', "fish -l"],
)
def test_it_starts_as_the_persons_own_would(agent, tmux, home, command):
    shell = choose(home, command)
    for name in START_UP_FILES:
        append(home / name, f'export READ="$READ {name}" EDITOR=vi; PS1="{PROMPT} "')
    (home / "describe").write_text(
        f"echo $READ $SHLVL; {DESCRIBES[shell]}; env | grep -i -e tmux_mcp -e /tmp\\\\.; true"
    )
    theirs = tmux.shell(f"env {command}")
    tmux.type(theirs, "source ./describe >theirs; touch done")
    until((home / "done").exists)
    own = run(agent, "true").facts["pane"]
    tmux.type(own, "source ./describe >ours; rm done")
    until(lambda: not (home / "done").exists())
    assert (home / "ours").read_text() == (home / "theirs").read_text()


def test_a_zshenv_may_move_the_other_files(agent, home):
    choose(home, "zsh")
    append(home / ".zshenv", "ZDOTDIR=~/dot")
    append(home / "dot/.zshrc", "source ~/.zshrc; precmd_functions=(); moved=yes")
    assert run(agent, "echo $moved; printenv ZDOTDIR").result == (1, "yes")
    assert len((home / "entered").read_text().splitlines()) == 1


def test_a_start_up_file_that_fails_under_errexit_leaves_the_shell(agent, home):
    append(home / ".bashrc", "set -e; [ -f missing ] && . missing")
    assert run(agent, "echo hi").result == (0, "hi")


@pytest.mark.parametrize("command", ["bash --rcfile .shrc", "zsh -f", "TMPDIR=/missing bash", "TMPDIR=/missing zsh"])
def test_otherwise_the_first_command_brings_them(agent, home, command):
    choose(home, command)
    assert run(agent, "env | grep -i -e tmux_mcp -e ZDOTDIR").result == (1, "")


def test_it_starts_again_without_us(agent, tmux):
    pane = run(agent, "echo before").facts["pane"]
    tmux("respawn-pane", "-k", "-t", pane)
    until(lambda: tmux.screen(pane) == PROMPT)
    assert agent.run(pane, "echo after").result == (0, "after")
