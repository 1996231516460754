"""tmux_run_command, in every shell, here and behind ssh."""

import hashlib

import pytest

from tests.support.needs import needs_proc
from tests.support.tmux import PROMPT, until

pytestmark = pytest.mark.also_over_ssh


bourne = pytest.mark.parametrize("shell_name", ["bash", "zsh", "dash", "ssh-bash", "ssh-zsh", "ssh-dash"])


def test_back_to_back_commands_keep_their_own_output_and_code(agent, shell):
    assert agent.run(shell, "echo A").result == (0, "A")
    assert agent.run(shell, "echo B; false").result == (1, "B")
    assert agent.run(shell, "sh -c 'echo oops >&2; exit 42'").result == (42, "oops")
    assert agent.run(shell, "printf 'no newline'").result == (0, "no newline")
    assert agent.run(shell, r"printf '\n  a\tb  \n\n'").result == (0, "\n  a\tb  \n")
    assert agent.run(shell, "true").result == (0, "")
    assert agent.run(shell, "no-such-program").result[0] == 127


def test_a_command_right_on_the_heels_of_another(agent, shell):
    assert [agent.run(shell, f"echo {number}").result for number in range(30)] == [(0, str(n)) for n in range(30)]


def test_state_lasts(agent, shell, shell_name, home):
    (home / "sub").mkdir()
    agent.run(shell, "cd sub; export GREETING=hello")
    assert agent.run(shell, "pwd; printenv GREETING; false").result == (1, f"{home}/sub\nhello")
    assert agent.run(shell, "echo $status" if "fish" in shell_name else "echo $?").result == (0, "1")


def test_awkward_text_arrives_exactly(agent, shell, home):
    assert agent.run(shell, "echo 'a\tb!! $HOME' \"it's\" 日本 '~.'").result == (
        0,
        "a\tb!! $HOME it's 日本 ~.",
    )
    assert agent.run(shell, "echo before # it's a comment").result == (0, "before")
    assert agent.run(shell, "echo one\necho two;\n").result == (0, "one\ntwo")
    assert agent.run(shell, "touch made &").result[0] == 0
    until((home / "made").exists)


def test_a_100_kb_command(agent, shell):
    text = "0123456789 é" * 8500
    digest = hashlib.sha256(text.encode()).hexdigest()
    assert agent.run(shell, f"printf %s '{text}' | sha256sum").result == (0, f"{digest}  -")


@bourne
def test_heredocs(agent, shell, home):
    assert agent.run(shell, "cat >f <<'E'\n\t$HOME!\\n ''\nexit 1\nE").result == (0, "")
    assert (home / "f").read_text() == "\t$HOME!\\n ''\nexit 1\n"
    lines = "".join(f"line {number}\n" for number in range(2000))
    assert agent.run(shell, f"wc -l <<E\n{lines}E").result == (0, "2000")


def test_bad_syntax_fails_at_once_and_the_shell_goes_on(agent, shell):
    for command in ('echo "abc', "if true", "echo $(", "echo a |", ")", "-x"):
        code, text = agent.run(shell, command).result
        assert code != 0 and text and "`}" not in text, command
        assert agent.run(shell, "echo ok").result == (0, "ok"), command


def test_a_script_that_exits_leaves_the_shell_alive(agent, shell, home):
    reply = agent.run(shell, "cd /; echo leaving; exit 3")
    assert reply.result == (3, "leaving")
    assert reply.facts["subshell"] == "state_did_not_last"
    assert agent.run(shell, "pwd").result == (0, str(home))


@bourne
def test_set_e_stops_the_script_and_does_not_last(agent, shell):
    options = agent.run(shell, "echo $-").result
    assert agent.run(shell, "set -e; false; echo survived").result == (1, "")
    agent.run(shell, "echo 'set -e' >strict.sh; . ./strict.sh")
    assert agent.run(shell, "echo $-").result == options
    assert agent.run(shell, "false").result == (1, "")


@bourne
def test_a_shell_with_strict_options_survives_and_keeps_them(agent, tmux, shell):
    tmux.type(shell, "set -euC; echo $- >flags; echo strict$?")
    tmux.shows(shell, "strict0")
    assert agent.run(shell, "false").result == (1, "")
    tmux.type(shell, "echo $- >now; cmp now flags && echo same$?")
    tmux.shows(shell, "same0")


def test_a_bare_exit_leaves_the_shell(agent, tmux, shell):
    assert agent.run(shell, "exit").status == "pane_exited"
    until(lambda: not tmux.sessions())


def test_the_person_sees_only_the_plain_command(agent, tmux, shell):
    agent.run(shell, "echo one")
    agent.run(shell, "echo two")
    tmux.at_prompt(shell)
    assert tmux.screen(shell, "-S-").lstrip() == f"{PROMPT} echo one\none\n{PROMPT} echo two\ntwo\n{PROMPT}"


@pytest.mark.parametrize("shell_name", ["bash", "zsh", "fish", "dash", "ssh-bash"])
def test_the_echo_is_erased_at_every_width(agent, tmux, open_shell, shell_name):
    for width in range(30, 46):
        pane = open_shell(shell_name, size=(width, 30))
        agent.run(pane, "echo one")
        assert tmux.screen(tmux.at_prompt(pane), "-S-").lstrip() == f"{PROMPT} echo one\none\n{PROMPT}", width


@pytest.mark.parametrize("shell_name", ["bash", "zsh", "fish", "ssh-bash", "ssh-zsh", "ssh-fish"])
def test_history_keeps_the_persons_commands_and_no_wrapper(agent, tmux, shell, home):
    tmux.type(shell, "echo mine$HOME")
    tmux.shows(shell, f"mine{home}")
    agent.run(shell, "false")
    agent.run(shell, "true")
    tmux.type(tmux.at_prompt(shell), "history >saved; touch done")
    until((home / "done").exists)
    history = (home / "saved").read_text()
    assert "echo mine" in history
    assert "eval" not in history


@pytest.mark.parametrize("shell_name", ["dash", "ssh-dash"])
def test_a_shell_without_hooks_is_left_as_it_was(agent, tmux, shell, home):
    agent.run(shell, "false")
    agent.run(shell, "echo started; sleep 99", wait_for="started")
    agent.press(shell, "C-c")
    tmux.type(tmux.at_prompt(shell), "set >names; touch done")
    until((home / "done").exists)
    left = [line for line in (home / "names").read_text(errors="replace").splitlines() if not line.startswith("_=")]
    assert not [line for line in left if "tmux_mcp" in line]


@pytest.mark.parametrize("setting", ["PROMPT_COMMAND='echo $? >last'", "PROMPT_COMMAND=('echo $? >last' :)"])
def test_prompt_command_keeps_working(agent, tmux, pane, home, setting):
    agent.run(pane, setting)
    tmux.type(tmux.at_prompt(pane), "declare -p PROMPT_COMMAND >before")
    until((home / "before").exists)
    agent.run(pane, "(exit 7)")
    until(lambda: (home / "last").read_text() == "7\n")
    tmux.type(tmux.at_prompt(pane), "declare -p PROMPT_COMMAND | cmp - before && echo same$?")
    tmux.shows(pane, "same0")


def test_a_timeout_leaves_a_job_that_can_be_awaited(agent, shell, home):
    reply = agent.run(shell, "sh -c 'echo early; until [ -e go ]; do sleep 0.05; done; echo late; exit 5'", timeout=0.2)
    assert reply.status == "running"
    (home / "go").touch()
    assert agent("tmux_wait", job=reply.job).result == (5, "early\nlate")
    assert agent("tmux_wait", job=reply.job).result == (5, "early\nlate")


def test_ctrl_c_gets_through_and_stops_the_whole_list(agent, tmux, shell, home):
    waiting = agent.begin("tmux_run_command", pane_id=shell, command="sh -c 'touch began; exec sleep 99'; touch after")
    until((home / "began").exists)
    agent("tmux_send_keys", pane_id=shell, keys="C-c", literal=True)
    assert waiting.result().result[0] == 130
    assert agent.run(shell, "test -e after").result == (1, "")


def test_ctrl_c_stops_a_loop_in_the_shell_itself(agent, shell, shell_name):
    loop = "while true; true; end" if "fish" in shell_name else "while :; do :; done"
    job = agent.run(shell, f"echo started; {loop}", wait_for="started").job
    agent.press(shell, "C-c")
    assert agent("tmux_wait", job=job).status == "finished"
    assert agent.run(shell, "echo ok").result == (0, "ok")


def test_a_question_ends_the_call_and_can_be_answered(agent, shell):
    reply = agent.run(shell, """bash -c 'sleep 0.6; read -p "go? " a; echo "got $a"; exit 4'""")
    assert (reply.status, reply.text) == ("needs_input", "go? ")
    answer = agent.submit(shell, "yes")
    assert answer.facts["exit_code"] == "4"
    assert "got yes" in answer.text


def test_a_password_prompt(agent, shell):
    reply = agent.run(shell, """bash -c 'read -s -p Password: p; echo; echo ${#p}'""")
    assert reply.status == "needs_secret"
    assert "password prompt" in agent.error("tmux_run_command", pane_id=shell, command="echo hi")
    agent.submit(shell, "hunter2")
    assert agent("tmux_wait", job=reply.job).result == (0, "Password:\n7")


@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
@pytest.mark.parametrize("pager", ["less", "less -FRX"])
def test_a_pager(agent, shell, pager):
    reply = agent.run(shell, f"seq 500 | {pager}")
    assert reply.status == "fullscreen"
    assert reply.text.startswith("1\n2\n")
    assert agent.press(shell, "q").facts["exit_code"] == "0"


@pytest.mark.parametrize(
    ("command", "status"),
    [
        pytest.param("cat", "needs_input", marks=needs_proc),
        ("read -e -p 'name: ' a", "needs_input"),
        ("read -n1 -p 'key ' a", "needs_input"),
        ("read -t 60 -p 'sure? ' a", "needs_input"),
        pytest.param("printf 'Building: '; sleep 1", "finished", marks=needs_proc),
        ("stty -echo; sleep 1; stty echo", "finished"),
        ("top", "fullscreen"),
    ],
)
def test_waiting_is_told_from_working(agent, pane, command, status):
    assert agent.run(pane, command).status == status


@pytest.mark.parametrize("remain", ["on", "off"])
def test_a_pane_that_dies(agent, tmux, pane, remain):
    tmux("set", "-g", "remain-on-exit", remain)
    reply = agent.run(pane, "echo last words; exec sh -c 'sleep 0.1; exit 9'")
    assert (reply.status, reply.text) == ("pane_exited", "last words")


def test_wait_for_returns_early_and_ignores_the_command_itself(agent, pane):
    reply = agent.run(pane, "sleep 0.3; echo listening; sleep 99 # listening", wait_for="listening")
    assert (reply.status, reply.text) == ("matched", "listening")


def test_output_cannot_forge_an_ending(agent, pane):
    assert agent.run(pane, r"printf '\033]7770;<00000000:E0>\007real\n'; false").result == (1, "real")


def test_colours_go_and_progress_bars_fold(agent, pane):
    command = r"printf '\033[31mred\033[0m\n 10%%\r 50%%\r100%%\n'"
    assert agent.run(pane, command).result == (0, "red\n100%")


def test_redirecting_the_shell_does_not_hide_the_ending(agent, pane, home):
    assert agent.run(pane, "exec >log; echo hidden").result == (0, "")
    assert (home / "log").read_text() == "hidden\n"


def test_a_shell_started_as_a_command_takes_commands(agent, pane, ssh):
    login = agent.run(pane, f"{ssh} 'env PS1=far\\$\\  dash'")
    assert login.status == "needs_input"
    assert agent.run(pane, 'test -n "$SSH_TTY"').result == (0, "")
    assert agent.run(pane, "exit").result[0] == 0
    assert agent("tmux_wait", job=login.job).result[0] == 0
    assert agent.run(pane, 'test -n "$SSH_TTY"').result == (1, "")


def test_exec_into_another_shell(agent, pane):
    assert agent.run(pane, "exec zsh -d").facts["note"] == "ended_without_exit_code"
    assert agent.run(pane, "echo ${ZSH_VERSION:+zsh}").result == (0, "zsh")


def test_with_no_target_it_makes_the_agent_session_once(agent, tmux):
    calls = [agent.begin("tmux_run_command", command=f"echo {number}") for number in range(5)]
    assert [call.result().result for call in calls] == [(0, str(number)) for number in range(5)]
    assert tmux.sessions() == ["agent"]


def test_panes_run_together(agent, tmux):
    meet = "touch {0}; until [ -e {1} ]; do sleep 0.02; done; echo met"
    calls = [
        agent.begin("tmux_run_command", pane_id=tmux.shell(), command=meet.format(*names)) for names in ("ab", "ba")
    ]
    assert [call.result().result for call in calls] == [(0, "met")] * 2


def test_a_cancelled_call_frees_the_pane(agent, tmux, pane):
    waiting = agent.begin("tmux_run_command", pane_id=pane, command="sleep 99")
    tmux.runs(pane, "sleep")
    waiting.cancel()
    agent.press(pane, "C-c")
    assert agent.run(pane, "echo free", timeout=5).result == (0, "free")


@pytest.mark.parametrize("value", ["${PROMPT_COMMAND:+$PROMPT_COMMAND; }touch ran", "touch ran;$PROMPT_COMMAND"])
def test_a_command_can_add_a_prompt_hook(agent, tmux, pane, home, value):
    agent.run(pane, f'PROMPT_COMMAND="{value}"')
    until((home / "ran").exists)
    (home / "ran").unlink()
    assert agent.run(pane, "(exit 3)").result == (3, "")
    until((home / "ran").exists)


@pytest.mark.parametrize("patience", [1.0, 0.01])  # the short one is what a busy machine makes of the usual one
def test_ctrl_c_after_the_command_replaced_the_prompt_hook(agent, tmux, pane, monkeypatch, patience):
    monkeypatch.setattr("tmux_mcp.terminal.timing.ANSWER_QUIET", patience)
    agent.run(pane, "PROMPT_COMMAND=:; sleep 99", timeout=0)
    tmux.runs(pane, "sleep")
    assert agent.press(pane, "C-c").result[0] == 130


def test_an_alternate_screen_left_on_is_no_full_screen_program(agent, pane):
    agent.run(pane, r"printf '\033[?1049h'")
    assert agent.run(pane, "sleep 0.8; echo ok").result == (0, "ok")


@bourne
def test_odd_endings(agent, shell):
    assert agent.run(shell, "echo a \\\n").result == (0, "a")
    assert agent.run(shell, "return 3").result[0] != 0
    assert agent.run(shell, "f() { return 3; }; kept=1; f").result == (3, "")
    assert agent.run(shell, "echo $kept").result == (0, "1")


def test_git_log_in_its_pager(agent, pane):
    commit = "git -c user.name=a -c user.email=a@example.invalid commit -q --allow-empty -m change$n"
    agent.run(pane, f"unset PAGER GIT_PAGER LESS; git init -q; for n in $(seq 12); do {commit}; done")
    reply = agent.run(pane, "git log")
    assert (reply.status, "change12" in reply.text) == ("fullscreen", True)
    assert agent.press(pane, "q").status == "finished"
