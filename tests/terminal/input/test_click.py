import shutil
import sys

import pytest

from tests.support.needs import require

VIM = "vim -u NONE -N -n -c 'set mouse=a ttymouse={}' notes"
RECORDER = """
import os, sys, tty
tty.setcbreak(0)
os.write(1, f"\\x1b[?1049h\\x1b[?1000h\\x1b[?{sys.argv[1]}hready".encode())
while True:
    os.write(1, f"\\r\\n{os.read(0, 99)}".encode())
"""


@pytest.fixture
def notes(home):
    (home / "notes").write_text("日本語 save all\nsave\nsaved\nTOKEN=Zq81xKp0Lm4wTt7\n" + "more\n" * 60)


def recorder(tmux, home, mode):
    (home / "recorder.py").write_text(RECORDER)
    pane = tmux.start(f"exec {sys.executable} recorder.py {mode}", size=(250, 24))
    tmux.shows(pane, "ready")
    return pane


def test_a_dialog_is_answered_by_clicks(full, pane, home):
    require(shutil.which("dialog"), "dialog")
    full.run(pane, "dialog --menu Fruit 12 40 3 a Apple b Banana c Cherry 2>choice")
    assert "c | Cherry]" in full("tmux_click", pane_id=pane, text="Cherry").text
    assert full("tmux_click", pane_id=pane, text="< OK >").facts["exit_code"] == "0"
    assert (home / "choice").read_text() == "c"


@pytest.mark.parametrize("encoding", ["xterm", "sgr"])
def test_places_in_vim(full, pane, notes, encoding):
    full.run(pane, VIM.format(encoding))
    assert full("tmux_click", pane_id=pane, text="all").facts["cursor"] == "1,13"
    assert "row=1 column=8; row=2 column=1." in full.error("tmux_click", pane_id=pane, text="save")
    assert full("tmux_click", pane_id=pane, text="save", row=2).facts["cursor"] == "2,1"
    assert full("tmux_click", pane_id=pane, row=3, column=4).facts["cursor"] == "3,4"
    assert full("tmux_click", pane_id=pane, button="wheel_down").text.startswith("TOKEN")
    assert "is not in any row" in full.error("tmux_click", pane_id=pane, text="saved")
    assert "24 rows and 80 columns" in full.error("tmux_click", pane_id=pane, row=25, column=1)


@pytest.mark.parametrize(
    ("mode", "report"),
    [
        (1000, b'\x1b[M"\xe8#\x1b[M#\xe8#'),
        (1005, b'\x1b[M"\xc3\xa8#\x1b[M#\xc3\xa8#'),
        (1006, b"\x1b[<2;200;3M\x1b[<2;200;3m"),
    ],
    ids=["bytes", "utf8", "sgr"],
)
def test_each_encoding(full, tmux, home, mode, report):
    pane = recorder(tmux, home, mode)
    assert str(report) in full("tmux_click", pane_id=pane, row=3, column=200, button="right").text
    if mode == 1000:
        assert "only to row and column 223" in full.error("tmux_click", pane_id=pane, row=3, column=224)


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_no_click_reaches_a_shell(full, tmux, shell):
    assert "has not asked for the mouse" in full.error("tmux_click", pane_id=shell, row=1, column=1)
    for left_on in ("1000", "1049"):  # as by a program that was killed
        full.run(shell, rf"printf '\033[?{left_on}h'")
        tmux.at_prompt(shell)
        assert "no longer reads it" in full.error("tmux_click", pane_id=shell, row=1, column=1)


def test_a_click_needs_one_place(full, pane):
    for place in ({}, {"row": 1}, {"text": " "}, {"text": "a", "column": 1}, {"button": "wheel_up", "column": 2}):
        assert "give either" in full.error("tmux_click", pane_id=pane, **place)


def test_policy(governed, agent, tmux, pane, notes):
    agent.run(pane, VIM.format("xterm"))
    governed("read-only", toolsets="core,layout").error("tmux_click", pane_id=pane, text="all")
    assert tmux.get(pane, "cursor_x") == "0"
    policy = 'version: "1"\nredact: true\ncommands: {rules: [{match: touch, action: deny}]}'
    guarded = governed(policy, toolsets="core,layout")
    assert guarded("tmux_click", pane_id=pane, text="all").facts["cursor"] == "1,13"
    assert "is not in any row" in guarded.error("tmux_click", pane_id=pane, text="Zq8")
    guarded.denial("tmux_send_text", pane_id=pane, text=":!touch x", enter=True)
    guarded("tmux_send_text", pane_id=pane, text=":!touch x")
    guarded.denial("tmux_click", pane_id=pane, text="all")
