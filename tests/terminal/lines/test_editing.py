import pytest

from tmux_mcp.terminal.lines.editing import Edit

UP = "\x1b[A"


@pytest.mark.parametrize(
    ("keys", "line", "finished", "at_risk", "needs_screen"),
    [
        ("ls", "ls", [], [], []),
        ("ls\rpwd\nid", "id", ["ls", "pwd"], [], []),
        ("ls\x03id\r", "", ["id"], [], []),
        ("\x04ls\r", "", ["ls"], [], []),
        ("lx\x7fs\r", "", ["ls"], [], [4]),
        ("rm a b\x17", "rm a ", [], [], []),
        ("rm\x15ls", "ls", [], [], []),
        (f"{UP}\rls\r", "", ["ls"], [], [3]),
        ("l\t\r", "", [], [], [2]),
        ("ls\x18\x05", "ls", [], ["ls"], []),
        (f"{UP}\x18\x05", "", [], [], [3]),
        ("echo $(id)\t", "echo $(id)", [], ["echo $(id)"], []),
        ("\x1b[200~a\rb\t\x1b[201~", "a\nb\t", [], ["a\n"], []),
    ],
)
def test_keys_at_a_prompt(keys, line, finished, at_risk, needs_screen):
    edit = Edit()
    assert list(edit.feed(keys)) == needs_screen
    assert (edit.line, edit.finished, edit.at_risk) == (line, finished, at_risk)


@pytest.mark.parametrize(
    ("keys", "finished"), [("itext\x1b:w\r", [":w"]), (f":wx\x7fq{UP}\r", [":wq"]), ("a\tb\r", ["a\tb"])]
)
def test_keys_in_a_fullscreen_program(keys, finished):
    edit = Edit(fullscreen=True)
    assert (list(edit.feed(keys)), edit.finished) == ([], finished)
