"""A command leaves a shell, its history, its hooks and its screen as the person's own typing would have."""

import gzip
import random

import pytest

from tests.support.tmux import PROMPT, until

EDITORS = ["bash", "zsh", "fish"]
HERE_AND_THERE = [*EDITORS, *(f"ssh-{name}" for name in EDITORS)]
NOTING = {
    "bash": """PS0='$(HISTTIMEFORMAT= history 1 | cut -c8- >>~/noted)'""",
    "zsh": """unsetopt hist_ignore_space; preexec() { print -r -- "$1" >>~/noted }""",
    "fish": "function note --on-event fish_preexec; string match -v ' *' -- $argv >>~/noted; end",
}


@pytest.mark.parametrize("name", HERE_AND_THERE)
def test_history_up_and_preexec_get_the_command_alone(agent, tmux, home, set_up, name):
    pane = set_up(name, NOTING[name.removeprefix("ssh-")] + "\nHISTCONTROL=ignorespace" * ("bash" in name))
    commands = ["echo one", 'echo "a!b" # two']
    assert [agent.run(pane, each).result for each in commands] == [(0, "one"), (0, "a!b")]
    shown = f"{PROMPT} echo one\none\n{PROMPT} {commands[1]}\na!b\n{PROMPT}"
    until(lambda: tmux.screen(pane) == shown)
    assert (home / "noted").read_text().splitlines() == commands
    for recalled in reversed(commands):
        tmux("send-keys", "-t", pane, "Up")
        tmux.shows(pane, f"{shown} {recalled}")
    tmux("send-keys", "-t", pane, "C-u")
    tmux.at_prompt(pane)
    history = agent.run(pane, "history | cat").text
    assert "echo one" in history
    assert "eval" not in history


@pytest.mark.parametrize("name", ["bash", "zsh", "ssh-bash", "ssh-zsh"])
def test_the_last_argument_and_statuses_last(agent, tmux, set_up, name):
    pane = set_up(name)
    tmux.type(pane, "sh -c 'exit 4' typed")
    until(lambda: tmux.screen(pane).endswith(f"typed\n{PROMPT}"))
    assert agent.run(pane, "echo $? $_").text == "4 typed"
    agent.run(pane, "mkdir made")
    assert agent.run(pane, "echo $_").text == "made"
    agent.run(pane, "(exit 3) | false | true")
    assert agent.run(pane, "echo ${PIPESTATUS[@]} $pipestatus").text == "3 1 0"


def test_the_persons_prompt_hook_sees_the_statuses(agent, home, set_up):
    pane = set_up("bash", """PROMPT_COMMAND='echo $? ${PIPESTATUS[@]} $_ >~/seen'""")
    agent.run(pane, "(exit 3) | (exit 5)")
    until(lambda: (home / "seen").read_text().split()[:3] == ["5", "3", "5"])


@pytest.mark.parametrize(
    ("name", "rc"),
    [
        ("zsh", "pair() { LBUFFER+='{'; RBUFFER='}'$RBUFFER }; zle -N pair; bindkey '{' pair"),
        ("ssh-zsh", """pair() { LBUFFER+='"'; RBUFFER='"'$RBUFFER }; zle -N pair; bindkey '"' pair"""),
        ("ssh-zsh", "pair() { LBUFFER+='('; RBUFFER=')'$RBUFFER }; zle -N pair; bindkey '(' pair"),
        ("bash", r"""bind '"{": "\C-v{}\C-b"'"""),
        ("fish", r"""bind \( 'commandline -i "()"; commandline -f backward-char'"""),
    ],
)
def test_a_widget_that_adds_brackets(agent, set_up, name, rc):
    pane = set_up(name, rc)
    for _ in range(2):
        assert agent.run(pane, """echo "{(a)}" """).result == (0, "{(a)}")


TRANSIENT = """precmd() { PS1=$'upper row\\nme@box$ ' }
shrink() { PS1='> '; zle reset-prompt }; zle -N zle-line-finish shrink"""


@pytest.mark.parametrize("command", ["echo two", "echo two; : $PS0"], ids=["typed", "script"])
@pytest.mark.parametrize(
    ("name", "rc", "shown"),
    [
        ("zsh", TRANSIENT, "> {}\n{}\n"),
        ("ssh-zsh", TRANSIENT, "> {}\n{}\n"),
        ("bash", r"PS0='started\n'", PROMPT + " {}\nstarted\n{}\n"),
        ("ssh-bash", r"""PROMPT_COMMAND="PS0='started\n'" """, PROMPT + " {}\nstarted\n{}\n"),
    ],
    ids=["transient", "ssh-transient", "PS0", "ssh-PS0"],
)
def test_a_prompt_that_changes_on_enter(agent, tmux, set_up, name, rc, shown, command):
    pane = set_up(name, rc)
    tmux.type(pane, "echo zero")
    until(lambda: "\nzero\n" in tmux.screen(pane) and tmux.screen(pane).endswith(PROMPT))
    assert [agent.run(pane, each).result for each in ("echo one", command)] == [(0, "one"), (0, "two")]
    expected = shown.format("echo zero", "zero") + shown.format("echo one", "one") + shown.format(command, "two")
    until(lambda: tmux.screen(pane).replace("upper row\n", "") == expected + PROMPT)


@pytest.mark.parametrize("name", ["bash", "zsh", "ssh-bash"])
@pytest.mark.parametrize("rc", ["", "trap ': own' ERR"])
def test_a_sourced_file_cannot_end_the_shell(agent, home, set_up, name, rc):
    pane = set_up(name, rc)
    (home / "strict.sh").write_text("set -e\nkept=yes\n")
    (home / "leaves.sh").write_text("echo bye\nexit 4\necho never\n")
    assert agent.run(pane, "source ./strict.sh && false").result == (1, "")
    assert agent.run(pane, "source ./leaves.sh").result == (4, "bye")
    assert agent.run(pane, "false; echo $kept").result == (0, "yes")


@pytest.mark.parametrize("name", ["bash", "zsh", "ssh-bash"])
def test_an_error_trap_fires_once(agent, tmux, set_up, name):
    pane = set_up(name, "trap 'echo failed' ERR")
    assert [agent.run(pane, each).result for each in ("false", "false", "true")] == [(1, "failed")] * 2 + [(0, "")]
    assert tmux.screen(tmux.at_prompt(pane)).count("failed") == 2


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_output_that_goes_through_tee(agent, set_up, name):
    pane = set_up(name)
    assert agent.run(pane, "exec > >(tee log) 2>&1; echo first").result == (0, "first")
    assert agent.run(pane, "echo second; false").result == (1, "second")


@pytest.mark.parametrize("name", [*EDITORS, "dash", "ssh-bash"])
def test_what_the_terminal_answered_to_a_binary_file_is_dropped(agent, home, set_up, name):
    pane, noise = set_up(name), gzip.compress(random.Random(1).randbytes(300), mtime=0)
    (home / "file.gz").write_bytes(noise + b"\x18\x1b\\\x1b[c\x1b[6n\x1b[>c\x0f\n")
    for _ in range(3):
        assert agent.run(pane, "cat file.gz").result[0] == 0
        assert agent.run(pane, "echo ok").result == (0, "ok")


@pytest.mark.parametrize("name", EDITORS)
def test_a_stopped_job_is_no_success(agent, tmux, set_up, name):
    pane = set_up(name)
    job = agent.run(pane, "sleep 99", timeout=0).job
    tmux.runs(pane, "sleep")
    agent.press(pane, "C-z")
    assert agent("tmux_wait", job=job).result[0] == 148


@pytest.mark.parametrize(
    ("name", "rc", "again"),
    [
        ("bash", "PROMPT_COMMAND='echo >>~/prompts'; PS0=; PS2='… '", "source ~/.bashrc"),
        ("zsh", "note() { echo >>~/prompts }; precmd_functions=(note); preexec_functions=()", "source ~/.zshrc"),
        ("fish", "function note --on-event fish_prompt; echo >>~/prompts; end", "source ~/.config/fish/config.fish"),
    ],
)
@pytest.mark.parametrize("by", ["agent", "person"])
def test_the_hooks_outlast_a_start_up_file_that_is_read_again(agent, tmux, home, set_up, name, rc, again, by):
    pane = set_up(name, rc)
    agent.run(pane, "true")
    if by == "agent":
        assert agent.run(pane, again).result == (0, "")
    else:
        tmux.type(tmux.at_prompt(pane), again)
    until(lambda: tmux.screen(pane).endswith(f"{again}\n{PROMPT}"))
    before = (home / "prompts").read_text()
    assert agent.run(pane, "sh -c 'echo out; exit 3'").result == (3, "out")
    until(lambda: (home / "prompts").read_text() == before + "\n")


@pytest.mark.parametrize("name", ["bash", "zsh", "ssh-fish"])
def test_a_megabyte_of_text(agent, set_up, name):
    pane = set_up(name)
    agent.run(pane, "true")
    assert agent.run(pane, f"printf %s {'x' * 1_000_000} | wc -c", timeout=60).text.strip() == str(1_000_000)


@pytest.mark.parametrize("name", HERE_AND_THERE)
def test_a_line_that_is_sent_gets_its_exit_code(agent, home, set_up, name):
    pane = set_up(name)
    agent.run(pane, "true")
    reply = agent.submit(pane, "sh -c 'echo out; exit 3'")
    assert (reply.status, reply.facts["exit_code"]) == ("finished", "3")
    assert "\nout\n" in reply.text + "\n"
    assert agent("tmux_read_output", job=reply.job).text == "out"
    assert agent("tmux_list_jobs", failed=True).json[-1]["command"] == "sh -c 'echo out; exit 3'"


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_a_line_that_is_no_command_of_its_own_is_no_job(agent, set_up, name):
    pane = set_up(name)
    agent.run(pane, "true")
    replies = [agent.submit(pane, line) for line in ("echo 'open", "shut'", "# a comment" if name == "bash" else " ")]
    assert "open\nshut" in replies[1].text
    assert [reply.facts.get("exit_code") for reply in replies] == [None] * 3
    assert [job["command"] for job in agent("tmux_list_jobs").json] == ["true"]


@pytest.mark.parametrize("is_hooked", [False, True])
def test_a_slow_preexec_hook_is_waited_for(agent, set_up, is_hooked):
    pane = set_up("fish", "function slow --on-event fish_preexec; string match -q 'math*' $argv; and sleep 1.5; end")
    if is_hooked:
        agent.run(pane, "true")
    assert "\n42" in agent.submit(pane, "math 6 x 7").text
