"""What may be a password is withheld from everything that is stored."""

import sys

import pytest

from tests.support.tmux import until
from tmux_mcp.model import Reading, Risk, Submission
from tmux_mcp.policy.model import Action
from tmux_mcp.policy.secrecy import WITHHELD, storable_arguments

PROMPTS = ["[sudo] Passwort für me: ", "Пароль: ", "密码：", "Mot de passe ? ", "Kennwort> ", "PIN", "", "Salasana # "]  # noqa: RUF001
STARS = """import sys, termios, tty
modes = termios.tcgetattr(0)
tty.setcbreak(0)
print("Wachtwoord ", end="", flush=True)
while sys.stdin.read(1) not in "\\r\\n":
    print("*", end="", flush=True)
termios.tcsetattr(0, termios.TCSANOW, modes)
print()
"""


def stored(home):
    return b"".join(path.read_bytes() for path in (home / "state").rglob("*") if path.is_file())


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_no_wording_of_a_prompt_lets_a_password_be_stored(governed, audited, tmux, shell, home):
    (home / "stars.py").write_text(STARS)
    (home / "ask").write_text(
        "".join(f"read -s -p $'\\nasking {at}\\n{prompt}' p\n" for at, prompt in enumerate(PROMPTS))
        + f"echo; {sys.executable} -S stars.py\n"
    )
    agent = governed("tmux_send_keys: {rules: [{action: require_approval}]}")
    agent.submit(shell, "bash ./ask", timeout=0)
    for shown in [*(f"asking {at}" for at in range(len(PROMPTS))), "Wachtwoord"]:
        tmux.shows(shell, shown)
        if shown == "asking 0":
            agent.denial("tmux_send_keys", pane_id=shell, keys="make hunter2 great")
        agent.submit(shell, "hunter2", timeout=0)
    tmux.at_prompt(shell)
    agent.submit(shell, "uptime", timeout=0)
    assert b"hunter2" not in stored(home)
    assert [audited()[at]["arguments"]["text"] for at in (0, -1)] == ["bash ./ask", "uptime"]


@pytest.mark.parametrize(
    ("text", "is_in_doubt", "kept"),
    [
        ("sudo ls\nhunter2\n", False, f"sudo ls\n{WITHHELD}\n"),
        ("ssh box\rcorrect horse battery\rls -l\r", False, f"ssh box\r{WITHHELD}\rls -l\r"),
        ("cd src\nmake\n", False, "cd src\nmake\n"),
        ("cat and mouse", True, WITHHELD),
        ("rm -rf build", True, "rm -rf build"),
        (["h", "i", "Enter"], True, [WITHHELD, WITHHELD, "Enter"]),
    ],
)
def test_in_doubt_only_keys_and_plain_commands_are_kept(text, is_in_doubt, kept):
    action = Action(
        "tmux_send_text",
        Risk.EXECUTE,
        {"text": text},
        typed_arguments=("text",),
        submissions=(Submission("", Reading.AT_PROMPT),),
        reader_unknown=is_in_doubt,
    )
    assert storable_arguments(action) == {"text": kept}


@pytest.mark.parametrize("shell_name", ["ssh-fish"])
def test_the_read_of_fish_is_not_its_prompt(governed, tmux, shell, home):
    agent = governed("careful")
    agent.run(shell, "true")
    tmux.type(shell, "read -s -P 'Kennwort bitte ' p")
    until(lambda: tmux.screen(shell).endswith("bitte"))
    assert "not typed" in agent.error("tmux_run_command", pane_id=shell, command="hunter2", timeout=0)
    agent("tmux_send_text", pane_id=shell, text="hunter2", timeout=0)
    agent.submit(shell, "hunter2", timeout=0)
    assert b"hunter2" not in stored(home)
