"""A status that rests on the screen alone says so, and the remote shell's end is never passed over."""

import os
import signal

import pytest

from tests.support.node import package
from tests.support.other_shells import relayed
from tests.support.repls import command_for
from tests.support.tmux import until
from tmux_mcp.backends import tty
from tmux_mcp.backends.processes import PsTable
from tmux_mcp.terminal.screen import prompts

GO = "until [ -e go ]; do sleep 0.05; done"


@pytest.fixture
def ps_only(monkeypatch):
    monkeypatch.setattr(tty, "process_table", PsTable)


@pytest.mark.parametrize("label", ["Checking disk: ", "Refreshing token: "])
def test_a_label_behind_ssh_is_one_marked_guess(agent, open_shell, home, label):
    pane = open_shell("ssh-bash")
    guess = agent.run(pane, f"printf '{label}'; {GO}; echo ok")
    assert (guess.status, guess.facts["guess"]) == ("needs_input", "yes")
    for target in ({"job": guess.job}, {"pane_id": pane}):
        again = agent("tmux_wait", **target, timeout=0.6)
        assert again.status == "running" and "guess" not in again.facts
    (home / "go").touch()
    assert agent("tmux_wait", job=guess.job).result == (0, f"{label}ok")


def test_the_same_question_again_ends_a_wait(agent, open_shell):
    pane = open_shell("ssh-bash")
    agent.run(pane, "read -p 'Name: '; echo 'Go on? [y/N]'; read; read -p 'Passwort für me: ' -s")
    assert [agent.submit(pane, "x").status for _ in range(3)] == ["needs_input", "needs_secret", "finished"]


def test_what_the_system_or_the_hooks_say_is_no_guess(agent, pane, open_shell):
    remote = open_shell("ssh-zsh")
    agent.run(remote, "true")
    assert agent.press(remote, "Enter").facts == {"status": "idle", "pane": remote}
    assert "guess" not in agent.run(pane, command_for("sqlite3")).facts
    assert "guess" not in agent.submit(pane, "select 1;").facts


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("stty -echo; printf Installing...; sleep 1; stty echo", "finished"),
        ("printf 'Checking disk: '; sleep 1", "finished"),
        ("echo 'Continue? [y/N]'; read r", "needs_input"),
        ("sh -c 'printf \"Your name \"; read r'", "needs_input"),
        ("read -sp 'Key: '", "needs_secret"),
        ("echo 'Enter password:'; read -s", "needs_secret"),
        ("python3 -c 'input(\"% \")'", "needs_input"),
        ("python3 -c 'import getpass; getpass.getpass()'", "needs_secret"),
    ],
)
def test_with_ps_only(ps_only, agent, pane, command, status):
    reply = agent.run(pane, command)
    assert (reply.status, reply.facts.get("guess")) == (status, None if status == "finished" else "yes")


@pytest.mark.parametrize("wrap", [str, relayed])
@pytest.mark.parametrize("options", ["message: 'Enter the key'", "message: 'Database password', mask: true"])
def test_inquirer_asks_for_a_password(agent, pane, home, wrap, options):
    module = package("@inquirer/password") / "dist/index.js"
    (home / "ask.mjs").write_text(f"import password from '{module}'; await password({{{options}}})")
    assert agent.run(pane, wrap("node ask.mjs")).status == "needs_secret"


@pytest.mark.parametrize(
    ("line", "is_sure"),
    [
        ("[sudo] Passwort für me: ", True),
        ("[sudo] Mot de passe de me : ", True),
        ("[sudo] me 的密码：", True),  # noqa: RUF001
        ("[sudo] пароль для me: ", True),
        ("king@box's password: ", True),
        ("Existing password: ", True),
        ("Enter passphrase for key '/home/me/.ssh/id_ed25519': ", True),
        ("Paste your token: ", True),
        ("Refreshing token: ", False),
        ("Checking password policy: ", False),
        ("token: ", False),
        ("Password strength: ", False),
        ("Save the password? [y/N]: ", False),
    ],
)
def test_only_strong_words_make_a_secret(line, is_sure):
    assert prompts.surely_asks_secret(line) is is_sure and prompts.asks_secret(line)


@pytest.fixture
def remote(agent, tmux, pane, ssh, home):
    """A pane whose shell has run ssh, and a way to drop the link."""
    agent.run(pane, f"sh -c 'echo $$ >pid; exec \"$@\"' - {ssh} env HOME={home} bash")
    assert agent.run(pane, "echo $SSH_TTY").text.startswith("/dev/")

    def drop():
        os.kill(int((home / "pid").read_text()), signal.SIGTERM)
        tmux.runs(pane, "bash")

    return drop


@pytest.mark.parametrize("tool", ["tmux_run_command", "tmux_send_text"])
def test_input_for_a_link_that_has_dropped_is_refused_once(agent, pane, remote, home, tool):
    remote()
    command = f"touch {home}/ran"
    arguments = {"command": command} if tool == "tmux_run_command" else {"text": command, "enter": True}
    assert "another shell" in agent.error(tool, pane_id=pane, **arguments)
    assert not (home / "ran").exists()
    agent(tool, pane_id=pane, **arguments)
    until((home / "ran").exists)


def test_a_wait_says_that_the_link_has_dropped(agent, pane, remote):
    job = agent.run(pane, "echo begun; sleep 100", wait_for="begun").job
    remote()
    assert agent("tmux_wait", job=job).facts["now_in"] == "another_shell"
    assert agent.run(pane, "echo $SSH_TTY").result == (0, "")


def test_leaving_on_purpose_is_not_refused(agent, tmux, pane, remote):
    agent.run(pane, "exit")
    tmux.runs(pane, "bash")
    assert agent.run(pane, "echo $SSH_TTY").result == (0, "")


@pytest.mark.parametrize("leaves_repl", [False, True])
def test_an_exit_that_leaves_no_shell_does_not_hide_a_drop(agent, pane, remote, leaves_repl):
    agent.run(pane, command_for("python") if leaves_repl else "grep -c exit /dev/null")
    if leaves_repl:
        agent.submit(pane, "exit()")
    remote()
    assert "another shell" in agent.error("tmux_run_command", pane_id=pane, command="true")


@pytest.mark.parametrize("drops", [True, False])
def test_a_repl_that_ssh_started_is_remote_too(agent, tmux, pane, ssh, home, drops):
    agent.run(pane, f"sh -c 'echo $$ >pid; exec \"$@\"' - {ssh} env HOME={home} sqlite3")
    agent.submit(pane, "select 1;")
    if drops:
        os.kill(int((home / "pid").read_text()), signal.SIGTERM)
    else:
        agent("tmux_send_keys", pane_id=pane, keys=".quit")
    tmux.runs(pane, "bash")
    assert agent.attempt("tmux_send_text", pane_id=pane, text="true", enter=True).is_error is drops


@pytest.mark.parametrize("prompt", ["calc: ", "calc> "])
def test_a_quiet_line_behind_a_relay_is_waited_for(agent, tmux, home, prompt):
    (home / "calc").write_text(f"while printf '{prompt}' && read -r l; do sleep 1.4; echo $(($l)); done")
    pane = tmux.start(relayed("dash calc"))
    tmux.shows(pane, prompt.strip())
    assert "42" in agent.submit(pane, "6 * 7").text


@pytest.mark.parametrize("command", ["whiptail --passwordbox Password 8 30", "echo 'Enter password:'; read -s"])
def test_a_password_below_its_label_is_kept_out_of_the_audit_log(governed, tmux, open_shell, audited, command):
    agent, pane = governed("careful"), open_shell("ssh-bash")
    agent("tmux_send_keys", pane_id=pane, keys=f"clear; {command}")
    until(lambda: "assword" in tmux.screen(pane) and "clear" not in tmux.screen(pane))
    agent.submit(pane, "hunter22")
    assert "hunter22" not in str(audited())
