import shutil
from pathlib import Path

import pytest

from tests.support.needs import require
from tmux_mcp.store.scratch import Scratch
from tmux_mcp.terminal.output.renderer import LineRenderer
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.output.transcript import Transcript

ZSH_PLUGINS = [
    Path(prefix, "share/zsh-autosuggestions/zsh-autosuggestions.zsh")
    for prefix in ("/usr", "/usr/local", "/opt/homebrew")
]


@pytest.fixture
def scratch():
    folder = Scratch()
    yield folder
    folder.remove()


@pytest.fixture(params=["fish", "zsh"])
def suggesting(request, open_shell, tmux, home):
    """A shell that has a long `true push` in its history."""
    if request.param == "zsh":
        plugin = next(filter(Path.exists, ZSH_PLUGINS), None)
        require(plugin, "zsh-autosuggestions")
        (home / ".zshrc").write_text((home / ".zshrc").read_text() + f"source {plugin}\n")
    pane = open_shell(request.param)
    tmux.type(pane, f"true push --force {'x' * 70}; echo done$COLUMNS")
    tmux.shows(pane, "done80")
    tmux.at_prompt(pane)
    tmux("send-keys", "-t", pane, "C-l")
    return pane


def test_a_shells_suggestion_is_not_text(full, tmux, suggesting):
    pane = suggesting
    typing = full.begin("tmux_send_text", pane_id=pane, text="true push", wait_for="--force", timeout=0.5)
    tmux.shows(pane, "true push --force")
    assert (typing.result().status, "--force" in typing.result().text) == ("running", False)
    assert full("tmux_wait", pane_id=pane, pattern="--force", timeout=0).status == "running"
    assert full("tmux_capture_pane", pane_id=pane).raw.endswith("me@box$ true push")
    assert full("tmux_read_panes", pane_ids=[pane]).json[0]["text"].endswith("me@box$ true push")
    assert "--force" in full("tmux_capture_pane", pane_id=pane, ansi=True).raw
    tmux("clear-history", "-t", pane)
    assert full("tmux_search", pattern="xxx").json == []
    full.press(pane, "Right", "C-a")  # now it is the line's own text, though after the cursor
    assert "true push --force" in full("tmux_capture_pane", pane_id=pane).raw


def test_a_wait_on_the_persons_line_skips_the_suggestion(agent, tmux, suggesting):
    tmux.type(suggesting, "true push", enter=False)
    tmux.shows(suggesting, "true push --force")
    reply = agent("tmux_wait", pane_id=suggesting, pattern="--force", timeout=0)
    assert (reply.status, reply.text) == ("running", "me@box$ true push")


def test_nodes_hint_and_preview_are_not_its_answer(agent, tmux, pane):
    require(shutil.which("node"), "node")
    job = agent.run(pane, "node", wait_for="> ").job
    typing = agent.begin("tmux_send_text", pane_id=pane, text="6 * 7", wait_for="42", timeout=0.5)
    tmux.shows(pane, "42")
    assert typing.result().status != "matched"
    assert agent("tmux_wait", job=job, pattern="42", timeout=0).status != "matched"
    assert agent("tmux_capture_pane", pane_id=pane).raw.endswith("> 6 * 7")
    assert agent.press(pane, "Enter", wait_for="42").status == "matched"


def test_grey_output_still_matches(agent, pane):
    assert agent.run(pane, r"printf '\033[90mready in %s' 5; read", wait_for="ready in 5").status == "matched"


@pytest.mark.parametrize(
    ("printed", "text"),
    [
        ("$ git pu\x1b[90msh -f\x1b[39m\x1b[5D", "$ git pu"),
        ("In: 'he\x1b[0;38;5;241mllo')\x1b[5D\x1b[0m", "In: 'he"),
        ("$ a\x1b[2mb c\x1b[m\b\b\b", "$ a"),
        ("$ a\x1b[38;2;98;114;164mbc\x1b[m   12:00\r\x1b[3C", "$ a     12:00"),
        ("$ a\x1b[90mbc\x1b[m\b\bbc\b\b", "$ abc"),
        ("$ a\x1b[90mbc\x1b[md\b\b\b", "$ abcd"),
        ("$ a\x1b[31mbc\x1b[m\b\b", "$ abc"),
        ("\x1b[90m42% done\r", "42% done"),
        ("Name: \r\n\x1b[90mhelp\x1b[m\r\nerror\x1b[2A\x1b[7G", "Name: \nhelp\nerror"),
        ("line\r\n" * 5000 + "$ a\x1b[90mbc\x1b[m\b\b", "line\n$ a"),
    ],
    ids=range(10),
)
def test_only_grey_text_after_the_cursor_goes(scratch, printed, text):
    transcript = Transcript(Spool(scratch), LineRenderer(width=80))
    for at in range(0, len(printed), 7):
        transcript.feed(printed[at : at + 7].encode())
    assert transcript.last_text(len(text)) == text
