import shutil

import pytest

from tests.support.needs import require
from tmux_mcp.terminal.picture.cells import read_rows
from tmux_mcp.terminal.screen.highlights import described, highlights

ITEMS = "a Apple b Banana c Cherry"


def marks(reply):
    return [line for line in reply.text.split("\n") if line.startswith("[highlighted")]


def row_of(reply, text):
    return next(number for number, row in enumerate(reply.text.split("\n"), start=1) if text in row)


def start(agent, pane, command):
    program = command.rpartition("| ")[2].split()[0]
    require(shutil.which(program), program)
    reply = agent.run(pane, command)
    assert reply.status == "fullscreen", reply.raw
    return reply


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_a_menu_shows_its_selection_and_leaves_only_its_result(agent, shell):
    first = start(agent, shell, f"whiptail --menu Fruit 12 40 3 {ITEMS}; echo")
    assert marks(first) == [f"[highlighted in row {row_of(first, 'Apple')}: a Apple]"]
    moved = agent.press(shell, "Down")
    row = row_of(moved, "Banana")
    assert marks(moved) == [f"[highlighted in row {row}: b Banana]"]
    assert moved.facts["cursor"].startswith(f"{row},")
    done = agent.press(shell, "Tab", "Enter")
    assert (done.facts["exit_code"], done.text.split("\n")[0]) == ("0", "b")


def test_a_checklist_shows_one_item_and_escape_is_waited_for(agent, pane):
    start(agent, pane, "whiptail --checklist Fruit 12 40 3 a Apple off b Banana off c Cherry on")
    reply = agent.press(pane, "Down", "Space")
    assert marks(reply) == [f"[highlighted in row {row_of(reply, 'Banana')}: [*] b Banana]"]
    assert agent.press(pane, "Escape").facts["exit_code"] == "255"


@pytest.mark.parametrize(
    ("command", "key", "selected"),
    [(f"dialog --menu Fruit 12 40 3 {ITEMS}", "Down", "b | Banana"), ("seq 11 15 | fzf --height 9", "Up", "> 12")],
    ids=["dialog", "fzf"],
)
def test_programs_without_the_alternate_screen(agent, pane, command, key, selected):
    start(agent, pane, command)
    assert marks(agent.press(pane, key))[0].endswith(f": {selected}]")


@pytest.mark.parametrize("scheme", ["default", "blue"])
def test_a_selection_and_the_cursor_in_vim(agent, pane, home, scheme):
    (home / "notes").write_text("".join(f"line {number} of the notes\n" for number in range(1, 41)))
    start(agent, pane, f"vim -u NONE -N -n -c 'colorscheme {scheme}' -c 'set noshowmode' notes")
    reply = agent.press(pane, "j", "w", "v", "e", "e", "l")
    assert (reply.facts["cursor"], marks(reply)) == ("2,14", ["[highlighted in row 2: 2 of the]"])
    assert marks(agent.press(pane, "V", "1", "9", "j", "$")) == [
        "[highlighted in rows 2-21: line 2 of the notes ... line 21 of the notes]"
    ]


def test_part_of_a_secret_is_not_given_away(governed, pane, home):
    agent = governed('version: "1"\nredact: true')
    (home / "notes").write_text("DB_PASSWORD=Zq81xKp0Lm4wTt7\n")
    start(agent, pane, "less notes")
    reply = agent.submit(pane, "/Z.*4")
    assert marks(reply)[0].startswith("[highlighted in row 1: DB_PASSWORD=")
    assert "xKp0" not in reply.raw


@pytest.mark.parametrize(
    ("picture", "lines"),
    [
        ("plain \x1b[31mred\x1b[m \x1b[1mbold", []),
        ("日本 \x1b[7m語\x1b[m x", ["[highlighted in row 1: 語]"]),
        ("one\n\x1b[3mtwo\x1b[m", ["[highlighted in row 2: two]"]),
        ("\x1b[3mcomment\x1b[m\n\x1b[7mtwo\x1b[m", ["[highlighted in row 2: two]"]),
        ("text" + "\n" * 5 + "F1\x1b[46mHelp\x1b[m" * 5, []),
    ],
    ids=["colours", "wide", "italics", "italics beside reverse", "key bar"],
)
def test_what_counts_as_highlighted(picture, lines):
    assert described(highlights(list(read_rows(picture, 40, 6)), 40)) == lines


def test_many_highlights_are_counted():
    lines = described({row: ["hit"] for row in range(0, 40, 2)})
    assert (len(lines), lines[-1]) == (13, "[highlighted in 8 more places]")


def test_what_follows_a_program_that_ended_by_itself_is_new(agent, tmux, pane, home):
    pause = "until [ -e go ]; do sleep 0.05; done"
    agent.run(pane, rf"printf '\033[?1049hone'; read; seq 9; {pause}; printf '\033[?1049lresult\n'; read")
    assert agent.press(pane, "Enter", wait_for="9").status == "matched"
    (home / "go").touch()
    tmux.shows(pane, "result")
    reply = agent("tmux_wait", pane_id=pane, pattern="result", only_new=True)
    assert (reply.status, reply.text.split("\n")[0]) == ("matched", "result")


def test_a_cut_screen_keeps_its_highlight(agent, pane):
    start(agent, pane, f"whiptail --menu Fruit 12 40 3 {ITEMS}")
    reply = agent.press(pane, "Down", max_chars=100)
    assert len(reply.text) <= 100
    assert reply.text.endswith(": b Banana]")
