import pytest

from tmux_mcp.terminal.shell.endings import Ending, clears_errexit, ending_of

ACCIDENTS = [
    "exit 3",
    "make || exit 1",
    "set -euo pipefail\nmake",
    "set -o errexit; make",
    "set -x -e",
    "setopt err_exit",
    "die() { exit 1; }; die",
    "if true; then\n  exit\nfi",
    "eval 'exit 2'",
    "builtin exit 2",
]
HARMLESS = [
    "echo exit 3",
    "git commit -m 'set -e; exit 1'",
    "(exit 3)",
    "x=$(set -e; false)",
    "bash -c 'set -e; exit 3'",
    "cat >s.sh <<'E'\nset -e\nexit 1\nE",
    "ls # exit",
    "set +e",
    "set -- -e",
    "set -o pipefail",
    "exec >log",
]


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        *((command, Ending.BY_ACCIDENT) for command in ACCIDENTS),
        *((command, Ending.NONE) for command in HARMLESS),
        (" exit\n", Ending.LEAVES),
        ("cd /; exec zsh", Ending.REPLACES),
    ],
)
def test_endings(command, ending):
    assert ending_of(command) is ending


def test_in_fish_set_e_only_erases():
    assert ending_of("set -e name", fish=True) is Ending.NONE
    assert ending_of("if false; echo; else; exit 2; end", fish=True) is Ending.BY_ACCIDENT


@pytest.mark.parametrize(
    ("command", "clears"),
    [("set +e", True), ("ls;set  +xe", True), ("set +o errexit", True), ("unset +e", False), ("set +x", False)],
)
def test_which_commands_clear_errexit(command, clears):
    assert clears_errexit(command) is clears
