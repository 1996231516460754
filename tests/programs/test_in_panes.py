"""The terminal and the policy agree on what each program is. Dangerous text is only ever refused, never run."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

import tmux_mcp
from tests.support.agent import over_stdio
from tests.support.needs import require
from tests.support.tmux import until

# Harmless even if it ran, and as opaque as `curl ... | sh`.
PIPED_TO_SHELL = "date +true | sh"

STAND_IN = """\
import sys
while True:
    line = input(sys.argv[-1])
    with open("received", "a") as received:
        print(line, file=received)
"""


def relayed(command):
    require(shutil.which("script"), "script")
    if sys.platform == "darwin":
        return f"exec script -q /dev/null {command}"
    return f"exec script -qc {shlex.quote(command)} /dev/null"


def stand_in(home, prompt, name="repl.py"):
    (home / name).write_text(STAND_IN)
    return shlex.join([sys.executable, str(home / name), prompt])


def started(tmux, command, prompt):
    pane = tmux.start(command)
    until(lambda: tmux.screen(pane).endswith(prompt.strip()))
    return pane


def test_a_prompt_for_any_shell_needs_approval_as_for_bash(governed, tmux):
    agent = governed("careful", toolsets="fleet")
    commands = [
        *("bash", "tcsh", "csh", "ksh", "mksh", "nu", "xonsh", "pwsh", "busybox sh", "bash5", "/path/to/zsh"),
        *("env X=1 tcsh", "cd .;tcsh", "'tcsh' -f", 'exec "${SHELL}" -l', "python3 -m xonsh", "poetry shell"),
        *("mosh", "docker exec -it c sh", "kubectl attach -it pod", "su", "sudo -i", "script /dev/null", "nix-shell"),
    ]
    for command in commands:
        # A launch starts all or none, so the missing program keeps anything from starting if the policy fails.
        panes = [{"command": command, "prompt": PIPED_TO_SHELL}, {"command": "no-such-program"}]
        assert "needs approval" in agent.denial("tmux_launch", session_name="a", panes=panes), command
    assert tmux.sessions() == []


@pytest.mark.parametrize(
    ("command", "prompt", "verdict"),
    [
        ("mksh", "ls", "allow"),
        ("tcsh", "ls", "require_approval"),
        ("nu", "ls", "require_approval"),
        ("env X=1 redis-cli", "flushall", "require_approval"),
        ("env X=1 redis-cli", "get a", "allow"),
        ("python3 script", "print(1, (2))", "allow"),
        ("claude --add-dir docker", "fix it (carefully)", "allow"),
        ("aider", "fix it (carefully)", "allow"),
    ],
)
def test_a_prompt_is_judged_in_its_programs_language(cli, command, prompt, verdict):
    panes = f'panes=[{{"command": "{command}", "prompt": "{prompt}"}}]'
    explained = cli("--toolsets", "fleet", "policy", "explain", "-c", "careful", "tmux_launch", "session_name=a", panes)
    assert explained.output.startswith(f"{verdict}: ")


@pytest.mark.parametrize("through", [str, relayed])
@pytest.mark.parametrize(("name", "prompt"), [("mksh", "box:~> "), ("mksh", "> "), ("mksh", "box# ")])
def test_a_shell_that_cannot_be_driven_is_still_judged_as_a_shell(governed, tmux, home, name, prompt, through):
    require(shutil.which(name), name)
    (home / ".shrc").write_text(f"PS1='{prompt}'\n")
    agent, pane = governed("careful"), started(tmux, through(name), prompt)
    assert "needs approval" in agent.denial("tmux_send_text", pane_id=pane, text=PIPED_TO_SHELL, enter=True)
    agent.submit(pane, "touch made")
    until((home / "made").exists)


def test_a_foreign_shell_is_opaque_under_its_interpreters_name(governed, tmux, home):
    pane = started(tmux, f"exec {stand_in(home, 'me@box ~ @ ', 'xonsh')}", "@")
    denial = governed("careful").denial("tmux_send_keys", pane_id=pane, keys="ls")
    assert "cannot parse the language of xonsh" in denial
    assert not (home / "received").exists()


@pytest.mark.parametrize(
    "prompt", ["localhost:6379> ", "host.example:6379[1]> ", "db=# ", "db(# ", "MySQL [a]> ", f"{'h' * 72}:6379[11]> "]
)
def test_no_command_is_typed_into_a_repl_behind_a_relay(agent, tmux, home, prompt):
    pane = started(tmux, relayed(stand_in(home, prompt)), prompt)
    assert "Nothing was typed" in agent.error("tmux_run_command", pane_id=pane, command="echo hi")
    tmux.type(pane, "first")
    assert until(lambda: (home / "received").exists() and (home / "received").read_text()) == "first\n"


@pytest.mark.parametrize(
    ("command", "prompt"),
    [(f"{sys.executable} -q", ">>>"), ("redis-cli -s none", "not connected>")],
    ids=["python", "redis-cli"],
)
def test_nor_into_a_real_one(agent, tmux, command, prompt):
    require(shutil.which(command.split()[0]), command)
    pane = started(tmux, relayed(command), prompt)
    before = tmux.screen(pane)
    assert "Nothing was typed" in agent.error("tmux_run_command", pane_id=pane, command="echo hi")
    assert tmux.screen(pane) == before


def test_one_entry_adds_a_repl(governed, tmux, home):
    pane = started(tmux, relayed(stand_in(home, "gadget> ")), "gadget>")
    governed("careful").submit(pane, "swapdb")  # as yet it passes for a shell, to which this means nothing
    until(lambda: tmux.screen(pane).endswith("swapdb\ngadget>"))

    copy = shutil.copytree(Path(tmux_mcp.__file__).parent, home / "copy/tmux_mcp")
    known = copy / "programs/known.py"
    entry = 'Profile(Kind.REPL, "gadget", Language.REDIS, prompt="gadget>"),'
    known.write_text(known.read_text().replace("\nREPLS = (", f"\nREPLS = ({entry}"))
    options = [*tmux.flags, "--policy", "careful", "--state-dir", str(home / "state")]
    with over_stdio(*options, env={"PYTHONPATH": str(copy.parent)}) as knowing:
        assert "Nothing was typed" in knowing.error("tmux_run_command", pane_id=pane, command="echo hi")
        assert "gadget runs swapdb" in knowing.denial("tmux_send_text", pane_id=pane, text="swapdb", enter=True)
        assert "gadget runs swapdb" in knowing.denial("tmux_run_command", command="echo swapdb | gadget")
        knowing.submit(pane, "get a(1)")  # no shell would take this
    until(lambda: (home / "received").read_text() == "swapdb\nget a(1)\n")
