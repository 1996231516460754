"""What an own pane is like, and how calls find it."""

import fcntl
import os
import shutil
import signal
import struct
import subprocess
import termios

import pytest

from tests.support.needs import require
from tests.support.person import Person
from tests.support.tmux import until

SERVER = "echo up; sleep 600"


def run(agent, command, **arguments):
    return agent("tmux_run_command", command=command, **arguments)


def configure(home, text):
    with (home / ".tmux.conf").open("a") as config:
        config.write(f"{text}\n")


@pytest.mark.also_over_ssh
def test_it_is_wide_and_has_no_pager(agent):
    assert run(agent, "stty size; echo $PAGER $AI_AGENT").result == (0, "50 200\ncat tmux-mcp")
    commit = "git -c user.name=a -c user.email=a@b commit -qm one"
    code, text = run(agent, f"git init -q r; cd r; seq 300 >f; git add f; {commit}; git log -p").result
    assert (code, text.splitlines()[-1]) == (0, "+300")


@pytest.mark.parametrize("name", ["a #{pid} #(touch ran) %H", 'it\'s "so";', "two\nlines", "-x $HOME ~ é"])
def test_any_folder_name(serve_in, tmux, home, name):
    reply = run(serve_in(name), "touch here")
    assert (home / name / "here").exists()
    assert tmux.get(reply.facts["pane"], "window_name")[:3] == name[:3]
    assert not list(home.rglob("ran"))


def test_variables_reach_only_the_pane(serve_in, tmux, pane, home):
    tmux("set-environment", "-g", "CLAUDECODE", "1")
    secret = "s3cr3t #{pid} 'x'\n$y;"
    agent = serve_in("shop", "--toolsets", "all", SERVICE_URL=secret, CLAUDECODE="1", TMUX_MCP_TOKEN="t" * 20)
    reply = run(agent, 'echo "$SERVICE_URL|$CLAUDECODE|$(env | grep TMUX_MCP_)|"')
    assert reply.result == (0, f"{secret}|||")
    own = reply.facts["pane"]
    shown = [
        subprocess.run(["ps", "-A", "-ww", "-o", "args"], capture_output=True, text=True).stdout,
        tmux.get(own, "pane_start_command"),
        tmux("show-options", "-p", "-t", own),
        tmux("show-environment", "-g"),
        tmux("show-environment", "-t", "agent"),
    ]
    assert not [text for text in shown if "s3cr3t" in text]
    agent("tmux_respawn_pane", pane_id=own)
    until(lambda: tmux.screen(own) == "me@box$")
    assert run(agent, 'echo "$SERVICE_URL"').result == (0, secret)


@pytest.mark.parametrize("first", ["tmux_run_command", "tmux_create_session"])
def test_a_tmux_that_we_start_keeps_nothing_of_the_clients(serve_in, tmux, home, first):
    agent = serve_in(NODE_ENV="test", CLAUDECODE="1", LD_LIBRARY_PATH="/none", PATH=f"{home}/shop/bin:/usr/bin:/bin")
    agent(first, **({"command": "true"} if first == "tmux_run_command" else {}))
    inherited = dict(line.split("=", 1) for line in tmux("show-environment", "-g").splitlines() if "=" in line)
    assert not {"NODE_ENV", "CLAUDECODE", "LD_LIBRARY_PATH", "TMUX_MCP_PATH"} & set(inherited)
    assert (inherited["HOME"], inherited["LANG"]) == (str(home), "C.UTF-8")
    assert "/usr/bin" in inherited["PATH"].split(":") and "shop" not in inherited["PATH"]
    assert run(agent, "echo $NODE_ENV ${PATH%%:*}").result == (0, f"test {home}/shop/bin")


def test_a_bare_path_gives_way_to_the_persons(serve_in, tmux, pane):
    tmux("set-environment", "-g", "PATH", "/their/bin:/usr/bin:/bin")
    assert run(serve_in(PATH="/usr/bin:/bin"), "echo $PATH").result == (0, "/their/bin:/usr/bin:/bin")


def test_a_login_shell_keeps_the_servers_path(serve_in, home):
    configure(home, f"set -g default-command ''\nset -g default-shell {shutil.which('bash')}")
    assert "/project/bin" in run(serve_in(PATH="/project/bin:/usr/bin:/bin"), "echo $PATH").text


@pytest.mark.also_over_ssh
def test_variables_stay_on_this_machine(serve_in, reach, home):
    expected = f"{home}:" if "ssh" in reach else f"{home}/shop:here"
    assert run(serve_in(SERVICE_URL="here"), "echo $PWD:$SERVICE_URL").result == (0, expected)


@pytest.mark.parametrize(
    ("command", "login", "expected"),
    [
        ("", "tcsh", "bash"),
        ("", "zsh", "zsh"),
        ("exec tcsh", "zsh", "zsh"),
        ("top", "bash", "bash"),
        ("bash -c cat", "dash", "dash"),
        ("/missing/zsh", "bash", "bash"),
        ("exec env A=1 dash -i", "tcsh", "dash"),
        ("$SHELL", "dash", "dash"),
    ],
)
def test_it_has_a_shell_that_runs_commands(agent, tmux, home, command, login, expected):
    require(shutil.which(login), login)
    configure(home, f"set -g default-command '{command}'\nset -g default-shell {shutil.which(login)}")
    reply = run(agent, "echo hi")
    assert reply.result == (0, "hi")
    assert tmux.get(reply.facts["pane"], "pane_current_command") == expected


@pytest.mark.also_over_ssh
@pytest.mark.parametrize("option", ["-g destroy-unattached", "-s exit-unattached"])
def test_sessions_last_with_nobody_attached(full, tmux, home, option):
    configure(home, f"set {option} on")
    made = full("tmux_create_session", session_name="a.b #1").json
    unnamed = full("tmux_create_session").json
    run(full, "kept=yes")
    full("tmux_launch", session_name="fleet", panes=[{"command": "cat"}])
    assert "already exists" in full.error("tmux_create_session", session_name="fleet")
    assert made["session"] == "a_b #1" and unnamed["session"].isdecimal()
    assert sorted(tmux.sessions()) == sorted([made["session"], unnamed["session"], "agent", "fleet"])
    assert run(full, "echo $kept").result == (0, "yes")


def test_it_follows_a_person_but_is_never_cramped(agent, tmux):
    own = run(agent, "true").facts["pane"]
    person = Person(tmux)

    def resize(rows, columns):
        fcntl.ioctl(person.keyboard, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        os.kill(person.client.pid, signal.SIGWINCH)
        until(lambda: tmux("list-clients", "-F", "#{client_width}") == str(columns))

    def size():
        return tmux.get(own, "pane_height} #{pane_width")

    try:
        resize(30, 100)
        until(lambda: size() == "30 100")
        until(lambda: run(agent, "stty size").text == "30 100")
        resize(10, 40)
        until(lambda: size() == "24 80")
        until(lambda: run(agent, "stty size").text == "24 80")
        resize(40, 120)
        assert run(agent, "stty size").text == "40 120"
    finally:
        person.leave()
    until(lambda: not tmux("list-clients"))
    assert run(agent, "stty size").text == "50 200"
    assert tmux("show-options", "-gwv", "window-size") != "manual"


@pytest.mark.also_over_ssh
def test_it_is_the_default_of_typing_waiting_and_capturing(agent, pane):
    own = run(agent, "cat -n", timeout=0).facts["pane"]
    assert "1\tone" in agent("tmux_send_text", text="one", enter=True, wait_for="1").text
    assert agent("tmux_send_keys", keys="two").facts["pane"] == own
    assert agent("tmux_wait", pattern="2").facts["pane"] == own
    assert "two" in agent("tmux_capture_pane").raw
    assert agent("tmux_press_keys", keys=["C-d"]).facts["pane"] == own


@pytest.mark.also_over_ssh
def test_a_server_keeps_its_pane_and_is_reached_by_its_job(agent, home):
    run(agent, "mkdir sub; cd sub")
    server = run(agent, SERVER, wait_for="up")
    after = run(agent, "pwd")
    assert after.result == (0, f"{home}/sub")
    assert (after.facts["previous_pane"], after.facts["previous_job"]) == (server.facts["pane"], str(server.job))
    assert run(agent, "true").facts["pane"] == after.facts["pane"]
    assert "sleep 600" in agent("tmux_capture_pane", job=server.job).raw
    assert agent("tmux_press_keys", job=server.job, keys=["C-c"]).facts["exit_code"] == "130"


def test_only_a_running_wait_for_command_keeps_its_pane(agent):
    own = run(agent, "echo up; sleep 0.1", wait_for="up").facts["pane"]
    assert run(agent, "true").facts["pane"] == own
    run(agent, "sleep 600", timeout=0)
    assert "restart=true" in agent.error("tmux_run_command", command="true")


def test_a_job_never_stands_for_what_came_after_it(agent, tmux, pane):
    first = run(agent, "true")
    run(agent, SERVER, wait_for="up")
    assert "has ended" in agent.error("tmux_press_keys", job=first.job, keys=["C-c"])
    assert "not both" in agent.error("tmux_capture_pane", job=first.job, pane_id=pane)
    tmux("respawn-pane", "-k", "-t", first.facts["pane"])
    assert "new shell" in agent.error("tmux_send_text", job=first.job, text="x")


def test_a_closed_pane_is_made_again(agent, tmux):
    run(agent, "true")
    tmux("kill-session", "-t", "agent")
    reply = run(agent, "echo hi")
    assert (reply.result, reply.facts["new_pane"]) == ((0, "hi"), "previous_closed")


@pytest.mark.also_over_ssh
@pytest.mark.parametrize(
    ("server", "how"),
    [
        (SERVER, "interrupted"),
        (f"sh -c 'trap \"\" INT; {SERVER}'", "terminated"),
        (f"sh -c 'trap \"\" INT TERM; {SERVER}'", "killed"),
        ("trap '' INT; echo up; read line", "new_shell"),
    ],
)
def test_restart_stops_what_runs_in_a_named_pane(agent, tmux, server, how):
    first = run(agent, server, name="dev", wait_for="up", restart=True)
    assert tmux.get(first.facts["pane"], "window_name") == "dev"
    assert run(agent, "true").facts["pane"] != first.facts["pane"]
    assert "Nothing was typed" in agent.error("tmux_run_command", command="true", name="dev")
    again = run(agent, "echo again", name="dev", restart=True)
    assert (again.result, again.facts["pane"], again.facts["restart"]) == ((0, "again"), first.facts["pane"], how)


def test_a_name_excludes_other_targets(agent, pane):
    assert "not both" in agent.error("tmux_run_command", command="true", name="dev", pane_id=pane)


def test_a_denied_call_makes_and_stops_nothing(governed, tmux):
    agent = governed("version: 1\ncommands: {destructive: deny}")
    agent.denial("tmux_run_command", command="rm -rf build", name="dev")
    assert tmux.sessions() == []
    own = run(agent, SERVER, wait_for="up").facts["pane"]
    agent.denial("tmux_run_command", command="rm -rf build", restart=True)
    agent.denial("tmux_run_command", command="rm -rf build")
    assert tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_current_command}") == f"{own} sleep"
    assert run(agent, "echo hi", restart=True).result == (0, "hi")


def test_the_policy_judges_the_own_pane_and_not_the_active_one(governed, tmux, audited):
    tmux.shell(session="agent")
    agent = governed("version: 1\nsessions: {read_only: [kept]}")
    own = run(agent, "true").facts["pane"]
    assert audited()[-1].get("pane") is None
    run(agent, "true")
    assert audited()[-1]["pane"] == own
    tmux.shell(session="kept")
    tmux("move-window", "-s", own, "-t", "kept:")
    assert "read but not changed" in agent.denial("tmux_run_command", command="true")
    assert "read but not changed" in agent.denial("tmux_send_keys", session_name="agent", keys="x")


def test_a_hidden_agent_session_gets_no_pane(governed, tmux):
    governed("version: 1\nsessions: {deny: [agent]}").denial("tmux_run_command", command="true", name="dev")
    assert tmux.sessions() == []
