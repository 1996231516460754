import pytest

from tests.support.observations import observed, showing
from tmux_mcp.terminal.lines.recipient import SHELL, Recipient, recipient_of


@pytest.mark.parametrize(
    ("scene", "recipient"),
    [
        *[(scene, SHELL) for scene in ("bash", "zsh, open quote", "dash", "mksh", "sleep", "nested tmux")],
        ("tcsh", Recipient("tcsh")),
        *[(f"relayed {scene}", SHELL) for scene in ("bash", "bash, half typed", "sleep", "tcsh", "tcsh, bare prompt")],
        ("question", Recipient("bash")),
        ("dash, read", Recipient("dash")),
        ("password", Recipient(secret=True)),
        ("cat", Recipient("cat", own_language=True)),
        ("python", Recipient("python3", own_language=True)),
        ("gdb", Recipient("gdb", own_language=True)),
        ("vim", Recipient("vim", own_language=True, fullscreen=True)),
        ("relayed password", Recipient(secret=True)),
        ("relayed python", Recipient("python")),
        ("relayed sqlite3", Recipient("sqlite3")),
        ("relayed redis-cli", Recipient("redis-cli")),
        ("relayed node", Recipient("script")),  # a bare `>` names no program
        ("relayed less", Recipient("less", own_language=True, fullscreen=True)),
    ],
)
def test_who_reads_the_keys(scene, recipient):
    assert recipient_of(observed(scene)) == recipient


@pytest.mark.parametrize(
    ("argv", "recipient"),
    [
        (("claude",), Recipient("claude", own_language=True)),
        (("pwsh", "-NoLogo"), Recipient("pwsh")),
        (("python3", "/usr/bin/xonsh"), Recipient("xonsh")),
        (("-ksh93",), SHELL),
        (("ksh", "menu.sh"), Recipient("ksh")),
    ],
)
def test_the_process_decides_where_the_prompt_is_unknown(argv, recipient):
    assert recipient_of(showing(observed("python"), "~ @ ", argv=argv)) == recipient


@pytest.mark.parametrize(
    ("recipient", "text", "expected"),
    [
        (SHELL, "ls", ["at_prompt ls"]),
        (Recipient(secret=True), "hush\nls", ["stray hush", "at_prompt ls"]),
        (Recipient("gadget"), "ls", ["program ls", "stray ls"]),
        (Recipient("nu"), "ls", ["program ls", "at_prompt ls", "stray ls"]),
        (Recipient("psql", own_language=True), "ls", ["program ls"]),
        (Recipient("psql", own_language=True), "\\q\nls", ["program \\q\nls", "stray ls"]),
        (Recipient("vim", own_language=True), ":wq\nls", ["program :wq\nls", "stray ls"]),
        (Recipient("claude", own_language=True), "!ls", ["program !ls", "stray ls"]),
    ],
)
def test_how_a_recipient_takes_text(recipient, text, expected):
    assert [f"{each.reading} {each.text}" for each in recipient.submissions(text, f"{text}\n")] == expected
