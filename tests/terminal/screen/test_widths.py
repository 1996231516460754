"""Prompts with characters whose width is easy to get wrong."""

import subprocess
import sys
import unicodedata

import pytest

from tests.support.tmux import until
from tmux_mcp.model import cells, widths
from tmux_mcp.terminal.screen.prompts import split_row

TEXTS = {
    "decomposed Hangul": (unicodedata.normalize("NFD", "한글"), 4),
    "Japanese": ("日本", 4),
    "accents": ("e\u0301", 1),
    "Devanagari": ("हिन्दी", 5),
    "soft hyphen": ("a\xadb", 3),
    "joined emoji": ("👩\u200d💻", 2),
    "family": ("👨\u200d👩\u200d👧\u200d👦", 2),
    "emoji selector": ("☁\ufe0f", 2),
    "three selectors": ("☁\ufe0f ⚠\ufe0f ❤\ufe0f", 8),
    "text selector": ("⌚\ufe0e", 2),
    "keycap": ("1\ufe0f\u20e3", 2),
    "flag": ("🇰🇷", 2),
    "joined flag": ("🏳\ufe0f\u200d🌈", 2),
    "skin tone": ("👍\U0001f3fd", 2),
    "newly wide": ("☰", 2),
}


@pytest.mark.parametrize("name", TEXTS)
def test_tmux_keeps_within_the_expected_widths(tmux, name):
    text, usual = TEXTS[name]
    pane = tmux.start(f"printf %s '{text}$'; exec sleep 99")
    tmux.shows(pane, "$")
    _, least, most = map(sum, zip(*widths(text), strict=True))
    assert least <= int(tmux.get(pane, "cursor_x")) - 1 <= most
    assert cells(text) == usual


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("shell_name", ["bash", "zsh", "ssh-bash"])
def test_a_command_runs_at_such_a_prompt(agent, open_shell, home, shell_name, name):
    for file in (".bashrc", ".zshrc"):
        with (home / file).open("a") as start_up:
            start_up.write(f'PS1="{TEXTS[name][0]} $PS1"\n')
    pane = open_shell(shell_name)
    assert [agent.run(pane, "echo hi").result for _ in range(2)] == [(0, "hi")] * 2


@pytest.mark.parametrize("name", ["decomposed Hangul", "three selectors", "skin tone"])
def test_a_half_typed_line_at_such_a_prompt_is_put_back_whole(agent, tmux, home, name):
    (home / ".bashrc").write_text(f"PS1='{TEXTS[name][0]} me@box$ '")
    pane = tmux.shell()
    tmux.type(pane, "echo half >", enter=False)
    tmux.shows(pane, "half >")
    assert "'echo half >'" in agent.error("tmux_run_command", pane_id=pane, command="true")
    tmux.type(pane, "kept")
    assert until(lambda: (home / "kept").exists() and (home / "kept").read_text()) == "half\n"


@pytest.mark.parametrize(
    ("row", "columns", "sides"),
    [
        ("$", [3], ("$  ", "")),
        ("日本 $ ls", [7], ("日本 $ ", "ls")),
        ("日本", [1], (" ", "日本")),
        ("☁\ufe0f $ ls", [4, 5], ("☁\ufe0f $ ", "ls")),
        ("👍\U0001f3fd $ make", [5, 7], ("👍\U0001f3fd $ ", "make")),
    ],
)
def test_a_row_splits_alike_in_terminals_that_disagree(row, columns, sides):
    assert {split_row(row, column) for column in columns} == {sides}


def test_ascii_loads_no_width_tables():
    code = "import sys; from tmux_mcp.model import cells; print(cells('abc'), 'wcwidth' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "3 False\n"
