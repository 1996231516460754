"""With `shell-init`, the commands that a person types are jobs, unless they hide them from their history."""

import json
import os
import shutil
import subprocess
import sys

import anyio
import pytest
from click.testing import CliRunner

from tests.support.agent import in_process
from tests.support.logs import log_folder
from tests.support.needs import require
from tests.support.tmux import PROMPT, until
from tmux_mcp import Caller, NotFound, Settings, build_gate
from tmux_mcp.cli.main import main

RC_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
each_shell = pytest.mark.parametrize("name", RC_FILES)
HELD = "sh -c 'echo early; until [ -e go ]; do sleep .02; done; echo late; exit 7'"
SECRET = "echo secret$HOME"


def init_text(name, *flags):
    result = CliRunner().invoke(main, ["shell-init", name, *flags], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def opened(tmux, home):
    """Opens a pane whose rc file has the text between two others."""

    def open_pane(name="bash", before="", after="", flags=(), **options):
        require(shutil.which(name), name)
        with (home / RC_FILES[name]).open("a") as rc:
            rc.write(f"{before}{init_text(name, *flags)}{after}\n")
        return tmux.shell(name, **options)

    return open_pane


@pytest.fixture
def enter(tmux):
    """Types lines as a person would, each at a new prompt."""

    def prompts(pane):
        screen = tmux.screen(pane, "-S", "-")
        return screen.count(PROMPT) if screen.endswith(PROMPT) else 0

    def type_lines(pane, *lines):
        for line in lines:
            before = until(lambda: prompts(pane))
            tmux.type(pane, line)
            until(lambda before=before: prompts(pane) > before)

    return type_lines


@pytest.fixture
def stored(home):
    return home / ".local/state/tmux-mcp"


def listed(agent, **arguments):
    """Each job's command, exit code and output."""
    return [
        (each["command"], each["exit_code"], agent("tmux_read_output", job=each["job"]).text)
        for each in agent("tmux_list_jobs", **arguments).json
    ]


def is_on_disk(folder, text):
    return subprocess.run(["grep", "-rqF", text, folder], stderr=subprocess.DEVNULL).returncode == 0


@each_shell
@pytest.mark.also_over_ssh
def test_what_just_failed_is_two_calls(opened, enter, restart, home, name):
    pane = opened(name)
    (home / "a 100% #folder").mkdir()
    enter(pane, "cd a*folder", "sh -c 'echo é; sleep .2; printf broke >&2; exit 3'", "", "true")
    with restart() as agent:
        (job,) = agent("tmux_list_jobs", failed=True).json
        assert agent("tmux_read_output", job=job["job"]).result == (3, "é\nbroke")
        assert (job["by"], job["pane_id"], job["cwd"]) == ("person", pane, f"{home}/a 100% #folder")
        assert job["status"] == "finished" and 0.19 <= job["seconds"] < 5
        assert [each["command"][:4] for each in agent("tmux_list_jobs").json] == ["cd a", "sh -", "true"]


@each_shell
@pytest.mark.also_over_ssh
def test_a_running_command_can_be_waited_for(opened, tmux, restart, home, name):
    pane = opened(name)
    tmux.type(pane, HELD)
    tmux.shows(pane, "\nearly")
    with restart() as agent:
        (job,) = agent("tmux_list_jobs", running=True).json
        assert agent("tmux_read_output", job=job["job"]).text == "early"
        (home / "go").touch()
        assert agent("tmux_wait", job=job["job"]).result == (7, "early\nlate")


def test_a_command_is_whole_though_its_output_was_moved_and_its_server_left(opened, tmux, restart, home, stored):
    pane = opened()
    tmux.type(pane, HELD)
    until(lambda: list(stored.glob("output/shell-*/1.out")))
    with restart() as first:
        assert listed(first) == [(HELD, None, "early")]
    (home / "go").touch()
    tmux.at_prompt(pane)
    with restart() as second:
        assert listed(second) == [(HELD, 7, "early\nlate")]
    assert not list(stored.glob("output/shell-*/1*"))


HIDING = {
    "bash": (
        "HISTCONTROL=ignoreboth HISTIGNORE='*ignored*'",
        [f"{SECRET} ignored", f" for i in 1\rdo {SECRET}; done", "set +o history", SECRET, "set -o history"],
        ["set +o history"],
    ),
    "zsh": (
        "setopt hist_ignore_dups; HISTORY_IGNORE='(ls|*ignored*)'; alias quiet=' echo'\n"
        "zshaddhistory() { [[ $1 != *first* ]] }; refuse() { [[ $1 != *second* ]] || return 2; :; }\n"
        "zshaddhistory_functions=(refuse)",
        [f"{SECRET} ignored", f"{SECRET} first", f"{SECRET} second", "quiet secret$HOME"],
        [],
    ),
    "fish": (
        "function fish_should_add_to_history; not string match -q '*ignored*' -- $argv; end",
        [f"{SECRET} ignored", "# a comment", "set -g fish_private_mode 1", SECRET, "set -e fish_private_mode"],
        ["set -g fish_private_mode 1"],
    ),
}


def test_what_is_hidden_from_history_is_neither_listed_nor_left_on_disk(opened, enter, agent, stored):
    panes = {name: opened(name, after=settings) for name, (settings, _, _) in HIDING.items()}
    for name, pane in panes.items():
        enter(pane, "echo twice", "echo twice", " echo twice", f" {SECRET}", *HIDING[name][1], "echo last")
    until(lambda: sum(is_on_disk(each, "last") for each in stored.glob("output/shell-*/*.out")) == len(panes))
    until(lambda: not is_on_disk(stored, "secret"))
    for name, pane in panes.items():
        switches = [(line, 0, "") for line in HIDING[name][2]]
        expected = [*[("echo twice", 0, "twice")] * 2, *switches, ("echo last", 0, "last")]
        assert listed(agent, pane_id=pane) == expected, name


@pytest.mark.parametrize("setting", ["HISTCONTROL=ignoreboth", "HISTCONTROL=erasedups", "HISTIGNORE='&'"])
def test_bash_still_keeps_duplicates_out_of_its_history(opened, enter, agent, setting):
    pane = opened(after=setting)
    loop = "for i in 1\rdo echo $i; done"
    enter(pane, "true", "true", "true", loop, "history")
    *before, (_, _, history) = listed(agent)
    assert before == [*[("true", 0, "")] * 3, ("for i in 1; do echo $i; done", 0, "1")]
    assert [line.split()[1] for line in history.splitlines()] == ["true", "for", "history"]


def test_lines_pasted_into_bash_are_one_job_up_to_a_hidden_one(opened, enter, agent):
    pane = opened(after="HISTCONTROL=ignorespace")
    enter(pane, f"\x1b[200~echo a\necho b; false\n {SECRET}\necho c\x1b[201~", f"\x1b[200~ {SECRET}\necho d\x1b[201~")
    assert listed(agent) == [("echo a\necho b; false", 1, "a\nb")]


@each_shell
def test_an_inner_shell_s_commands_are_not_the_output_of_the_outer(opened, enter, agent, name):
    pane = opened(name, after="HISTCONTROL=ignorespace" if name == "bash" else "")
    inner = "zsh -d" if name == "zsh" else name
    enter(pane, inner, f" {SECRET}", "echo inner", "exit 4", f" {SECRET}", f"exec {inner}", f" {SECRET}", "echo new")
    jobs = listed(agent)
    assert [command for command, _, _ in jobs] == [inner, "echo inner", "exit 4", f"exec {inner}", "echo new"]
    assert (jobs[0][1], jobs[1][1:], jobs[4][1:]) == (4, (0, "inner"), (0, "new"))
    assert agent("tmux_read_output", job=1).facts["lost"] == "output_of_an_inner_shell"
    assert "secret" not in str(jobs) and not agent("tmux_list_jobs", running=True).json


@each_shell
def test_an_agent_s_commands_are_listed_once_and_in_order(opened, enter, agent, name):
    pane = opened(name)
    enter(pane, "echo 1")
    assert agent.run(pane, "echo 2").result == (0, "2")
    enter(pane, "echo 3")
    agent.submit(pane, "echo 4")
    assert listed(agent) == [(f"echo {number}", 0, str(number)) for number in (1, 2, 3, 4)]
    assert [each["by"] for each in agent("tmux_list_jobs").json] == ["person", "agent", "person", "agent"]


def test_a_shell_that_got_its_hooks_from_an_agent_notes_nothing(pane, enter, agent):
    agent.run(pane, "true")
    enter(pane, "false")
    assert [each["by"] for each in agent("tmux_list_jobs").json] == ["agent"]


def test_an_old_log_forges_no_job(opened, enter, tmux, agent, home):
    pane = opened()
    agent("tmux_wait", pane_id=pane)  # while a server reads, the log stays as it was printed
    enter(pane, "echo old; false")
    until(lambda: is_on_disk(log_folder(tmux, pane) / "0", "_2:P"))
    shutil.copy(log_folder(tmux, pane) / "0", home / "old.log")
    enter(pane, "cat old.log; echo; echo end")
    first, (_, code, output) = listed(agent)
    assert (first, code, output.endswith("end")) == (("echo old; false", 1, "old"), 0, True)


def test_several_servers_give_each_command_one_id(opened, enter, restart):
    enter(opened(), *(f"echo {number}" for number in range(8)))
    with restart() as one, restart() as other:
        lists = [each.result().json for each in [one.begin("tmux_list_jobs"), other.begin("tmux_list_jobs")]]
        assert [[each["job"] for each in jobs] for jobs in lists] == [list(range(1, 9))] * 2
        assert listed(one) == listed(other) == [(f"echo {number}", 0, str(number)) for number in range(8)]


def test_commands_outlast_their_pane_and_their_tmux(opened, enter, tmux, agent, stored):
    enter(opened(), "seq 50000 | tail -n 2; false")
    tmux.stop_and_wait()
    until(lambda: not list(stored.glob("output/pane-*")))
    assert listed(agent) == [("seq 50000 | tail -n 2; false", 1, "49999\n50000")]


def test_a_command_that_its_pane_cut_short_says_so(opened, tmux, agent):
    pane, _ = opened(), tmux.shell()
    tmux.type(pane, HELD)
    tmux.shows(pane, "\nearly")
    tmux("kill-pane", "-t", pane)
    (job,) = agent("tmux_list_jobs").json
    assert (job["status"], agent("tmux_read_output", job=job["job"]).text) == ("pane_exited", "early")


@each_shell
def test_the_person_s_own_pipe_is_left_alone(opened, enter, agent, home, name):
    pane = opened(name, after="tmux pipe-pane -o -t $TMUX_PANE 'cat >>$HOME/mine'")
    enter(pane, "echo a$HOME; false")
    until(lambda: is_on_disk(home / "mine", f"a{home}"))
    (job,) = agent("tmux_list_jobs").json
    reply = agent("tmux_read_output", job=job["job"])
    assert (reply.result, "lost" in reply.facts) == ((1, ""), True)


def test_a_pipe_that_the_person_closed_is_taken_again_only_after_theirs(opened, enter, tmux, agent, stored):
    pane = opened()
    enter(pane, "true")
    folder = log_folder(tmux, pane)
    tmux("pipe-pane", "-t", pane)
    until(lambda: not (folder / "alive").exists())
    enter(pane, "_tmux_mcp_enrol")  # what each prompt does in the background
    assert tmux.get(pane, "pane_pipe") == "0"
    enter(pane, "tmux pipe-pane 'cat >/dev/null'; _tmux_mcp_enrol", "tmux pipe-pane")
    until(lambda: any(each.read_text() for each in stored.glob("output/shell-*/log")))
    enter(pane, "echo back")
    assert listed(agent)[-1] == ("echo back", 0, "back")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("bash", "set -eu -o noclobber; trap 'echo trapped' ERR\n", "PROMPT_COMMAND=:"),
        ("zsh", "set -eu; setopt noclobber ksh_arrays sh_word_split\n", "precmd_functions=() preexec_functions=()"),
        ("fish", "", ""),
    ],
)
def test_it_is_silent_under_strict_options_when_evaluated_twice(tmux, agent, home, name, before, after):
    ours = f"{sys.executable} -m tmux_mcp shell-init {name}"
    line = f"{ours} | source" if name == "fish" else f'eval "$({ours})"'
    with (home / RC_FILES[name]).open("a") as rc:
        rc.write(f"{before}{line}\n{init_text(name)}{after}\n")
    pane = tmux.start("exec zsh -d" if name == "zsh" else f"exec {name}")
    tmux.type(pane, "echo ahead")  # before the shell has started
    until(lambda: tmux.screen(pane).endswith(f"{PROMPT} echo ahead\nahead\n{PROMPT}"))
    assert set(tmux.screen(pane).replace(PROMPT, "").split()) == {"echo", "ahead"}
    assert listed(agent) == [("echo ahead", 0, "ahead")]


@each_shell
def test_it_does_nothing_outside_tmux(tmux, enter, home, stored, name):
    (home / RC_FILES[name]).write_text((home / RC_FILES[name]).read_text() + init_text(name))
    pane = tmux.at_prompt(tmux.start(f"exec env -u TMUX {'zsh -d' if name == 'zsh' else name}"))
    enter(pane, "set | grep -c '^_tmux_mc[p]'")
    assert "\n0\n" in tmux.screen(pane) and not stored.exists()


def test_a_policy_hides_sessions_and_masks_secrets(opened, enter, tmux, governed, home):
    token = "ghp_" + "a1B2" * 9
    enter(opened(session="work"), f"echo {token}")
    enter(tmux.shell(session="private"), "echo mine")
    tmux("kill-session", "-t", "private")
    agent = governed("redact: true\nsessions: {deny: [private]}")
    ((command, code, output),) = listed(agent)
    assert code == 0 and output and token not in command + output
    assert "mine" not in agent.error("tmux_read_output", job=2)
    assert not is_on_disk(home / "state", token)


def test_a_token_over_http_sees_none_of_them(opened, enter, agent, reach):
    async def as_token(tool, **arguments):
        gate = build_gate(Settings(**reach))
        try:
            return await gate.call(Caller("token:a", "a"), tool, arguments)
        finally:
            await gate.close()

    enter(opened(), "echo mine")
    assert listed(agent) == [("echo mine", 0, "mine")]
    assert anyio.run(as_token, "tmux_list_jobs") == "[]"
    with pytest.raises(NotFound):
        anyio.run(lambda: as_token("tmux_read_output", job=1))


def test_the_command_line_lists_and_forgets_them(opened, enter, cli, home):
    assert "note     shell-init      not in use" in cli("doctor").output
    pane = opened(flags=["--state-dir", str(home / "it's #{a} 100%")])
    flags = ["--state-dir", home / "it's #{a} 100%"]
    enter(pane, "echo one")
    assert json.loads(cli("jobs", "--json", *flags).output)["by"] == "person"
    assert cli("call", "tmux_read_output", "job=1", *flags).output.endswith("\none\n")
    assert "ok       shell-init      in use in 1 running shell" in cli("doctor", *flags).output
    enter(pane, "echo two")
    assert cli("jobs", "--forget", *flags).output == "Removed 2 job(s), with their output.\n"
    assert cli("jobs", *flags).output == "No jobs are stored.\n"


def test_old_notes_go_with_or_without_a_server(opened, enter, reach, stored):
    enter(opened(), "echo 1", "echo 2", "echo 3")
    (notes,) = stored.glob("output/shell-*")
    now = (notes / "3.end").stat().st_mtime
    for number, hours in ((1, 25), (2, 2)):
        os.utime(notes / f"{number}.end", (now - hours * 3600,) * 2)
    subprocess.run(["sh", notes / "tidy.sh", notes.parent], capture_output=True)
    assert [(notes / number).exists() for number in "123"] == [False, True, True]
    with in_process(build_gate(Settings(**reach, keep_output="1h"))) as agent:
        assert listed(agent) == [("echo 3", 0, "3")]
    assert not (notes / "2").exists()
