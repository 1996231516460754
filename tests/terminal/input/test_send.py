import sys
from pathlib import Path

import pytest

from tests.support.tmux import PROMPT, until

pytestmark = pytest.mark.also_over_ssh


BURST_TUI = Path(__file__).parents[2] / "support/burst_tui.py"


@pytest.fixture
def recorder(tmux, home):
    """A pane that stores every byte it gets, and a check on those bytes."""
    pane = tmux.start("stty raw -echo; echo recording; exec cat >bytes")
    tmux.runs(pane, "cat")

    def received(expected):
        until(lambda: (home / "bytes").stat().st_size >= len(expected))
        return (home / "bytes").read_bytes() == expected

    return pane, received


def test_text_arrives_as_exact_bytes(agent, recorder):
    pane, received = recorder
    texts = [
        ";",
        "select 1;",
        "--version",
        "#{pane_id} #(touch x) ~ $HOME \\; %s",
        "日本\n\r\t",
        "end",
        "x" * 300_000,
    ]
    texts.append("".join(map(chr, range(1, 256))))
    for text in texts:
        agent("tmux_send_keys", pane_id=pane, keys=text, literal=True)
    agent("tmux_send_text", pane_id=pane, text="C-c Enter", timeout=0)
    assert received("".join([*texts, "C-c Enter"]).encode())


def test_send_keys_presses_one_name_and_then_enter(agent, recorder):
    pane, received = recorder
    agent("tmux_send_keys", pane_id=pane, keys="Up")
    agent("tmux_send_keys", pane_id=pane, keys="C-c", literal=True)
    agent("tmux_send_keys", pane_id=pane, keys="Up Up")
    agent("tmux_send_keys", pane_id=pane, keys="")
    assert received(b"\x1b[A\r\x03Up Up\r\r")


@pytest.mark.parametrize("application_keys", [False, True])
def test_keys_are_the_bytes_that_tmux_itself_sends(agent, tmux, home, application_keys):
    names = "Up Down Left Right Home End PPage NPage IC DC F1 F4 F5 F12 Tab BTab Space BSpace Enter Escape"
    names += " C-a C-Space C-\\ C-] M-x M-Enter C-M-a C-Left S-Up M-Right C-F5 S-F1 q Q é ^d pageup"
    mode = r"printf '\033[?1h';" * application_keys
    ours, theirs = (tmux.start(f"{mode}stty raw -echo; exec cat >{file}") for file in ("ours", "theirs"))
    for pane in (ours, theirs):
        tmux.runs(pane, "cat")
        until(lambda pane=pane: tmux.get(pane, "keypad_cursor_flag") == str(int(application_keys)))
    agent.press(ours, *names.split(), ".", timeout=0)
    tmux("send-keys", "-t", theirs, *names.split(), ".")
    until(lambda: all((home / file).read_bytes().endswith(b".") for file in ("ours", "theirs")))
    assert (home / "ours").read_bytes() == (home / "theirs").read_bytes()


def test_an_unknown_key_presses_none(agent, recorder):
    pane, received = recorder
    assert "Did you mean Enter?" in agent.error("tmux_press_keys", pane_id=pane, keys=["a", "Entr"])
    agent("tmux_press_keys", pane_id=pane, keys='["b"]', timeout=0)
    assert received(b"b")


def test_calls_on_one_pane_do_not_interleave(agent, recorder, home):
    pane, _ = recorder
    calls = [agent.begin("tmux_send_keys", pane_id=pane, keys=letter * 5000) for letter in "abcd"]
    assert not any(call.result().is_error for call in calls)
    until(lambda: (home / "bytes").read_bytes().count(b"\r") == 4)
    assert sorted((home / "bytes").read_bytes().split()) == [letter.encode() * 5000 for letter in "abcd"]


@pytest.mark.parametrize("call", [{"text": "hello", "enter": True}, {"keys": "hello"}, {"keys": [*"hello", "Enter"]}])
def test_text_and_enter_submit_once_in_a_tui(agent, tmux, call):
    pane = tmux.start(f"exec {sys.executable} {BURST_TUI}")
    tmux.shows(pane, "chat>")
    tool = "tmux_send_text" if "text" in call else "tmux_send_keys" if call["keys"] == "hello" else "tmux_press_keys"
    agent(tool, pane_id=pane, **call)
    agent("tmux_wait", pane_id=pane, pattern="submitted")
    tmux.shows(pane, "submitted b'hello'")
    assert tmux.screen(pane).count("submitted") == 1


def test_a_line_that_the_terminal_would_cut_is_refused(agent, tmux):
    pane = tmux.start("exec cat")
    tmux.runs(pane, "cat")
    assert "would cut" in agent.error("tmux_send_text", pane_id=pane, text="x" * 5000, enter=True)
    assert tmux.screen(pane) == ""


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_a_python_repl(agent, shell):
    assert agent.run(shell, f"{sys.executable} -q").status == "needs_input"
    reply = agent.submit(shell, "6 * 7")
    assert (reply.status, reply.text.split("\n")[-2:]) == ("needs_input", ["42", ">>>"])
    slow = agent.submit(shell, "import time; time.sleep(1.2); print('done')", wait_for="done")
    assert (slow.status, slow.text.split()[0]) == ("matched", "done")
    assert agent.submit(shell, "1", wait_for="never", timeout=0.8).status == "running"
    assert agent.press(shell, "C-d").facts["exit_code"] == "0"


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_editing_in_vim(agent, shell, home):
    assert agent.run(shell, "vim -u NONE -N notes").status == "fullscreen"
    reply = agent("tmux_send_text", pane_id=shell, text="ifirst line\rsecond")
    assert (reply.status, reply.text.split("\n")[:2]) == ("fullscreen", ["first line", "second"])
    saved = agent.press(shell, "Escape", ":", "w", "Enter", wait_for="written")
    assert (saved.status, saved.text.split("\n")[0]) == ("matched", "first line")
    assert agent.submit(shell, ":q").facts["exit_code"] == "0"
    assert (home / "notes").read_text() == "first line\nsecond\n"


def test_typing_at_a_shell_answers_with_the_response(agent, shell):
    reply = agent.submit(shell, "expr 6 + 36")
    assert reply.status == "idle"
    assert reply.text.split("\n")[-2:] == ["42", PROMPT]
    assert "expr" in reply.text.split("\n")[0]


def test_ctrl_c_reports_the_interrupted_job(agent, tmux, pane):
    job = agent.run(pane, "sleep 999", timeout=0).job
    tmux.runs(pane, "sleep")
    reply = agent.press(pane, "C-c")
    assert (reply.job, reply.result[0]) == (job, 130)
    tmux.at_prompt(pane)
