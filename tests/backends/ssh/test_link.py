"""What is special to --ssh. The behaviour tests in terminal/ and tools/ also run through it."""

import os
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress

import pytest

from tests.support.agent import in_process, over_stdio
from tests.support.logs import log_folder
from tests.support.sshd import config_for_this_test, free_port
from tests.support.tmux import BINARY, PROMPT, until
from tmux_mcp.backends.ssh import link
from tmux_mcp.backends.tmux import server
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings
from tmux_mcp.errors import BackendFailure


class Cable:
    """A TCP relay to sshd, which can be cut, or lose what goes one way."""

    def __init__(self, port):
        self.listener, self.ends, self.losing = socket.create_server(("127.0.0.1", 0)), [], set()
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def _accept(self, port):
        with suppress(OSError):
            while near := self.listener.accept()[0]:
                far = socket.create_connection(("127.0.0.1", port))
                self.ends += [near, far]
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in self.losing:
                    sink.sendall(data)
            if source not in self.losing:
                sink.shutdown(socket.SHUT_WR)

    def lose_answers(self):
        self.losing.update(self.ends[1::2])

    def cut(self):
        for end in self.ends:
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def cable(ssh_config):
    port = int(ssh_config.read_text().partition("Port ")[2].split()[0])
    cable = Cable(port)
    cable.config = f"Port {cable.port}", f"HostKeyAlias [127.0.0.1]:{port}"
    yield cable
    cable.listener.close()
    cable.cut()


@pytest.fixture
def remote(tmux, home, ssh_config):
    with ExitStack() as stack:

        def connect(*lines, **changes):
            config = config_for_this_test(ssh_config, home, *lines)
            options = {"socket": tmux.socket, "tmux": BINARY, "ssh": "box", "ssh_config": config} | changes
            return stack.enter_context(in_process(build_gate(Settings(**options))))

        yield connect


def test_a_wait_hears_of_a_dropped_link_and_the_next_loses_nothing(remote, cable, tmux, pane, home):
    agent = remote(*cable.config)
    waiting = agent.begin(
        "tmux_run_command",
        pane_id=pane,
        command="echo up; until [ -e go ]; do sleep .02; done; echo meanwhile; (exit 7)",
    )
    tmux.shows(pane, "\nup")
    cable.cut()
    error = waiting.result()
    assert (error.is_error, "link to box dropped" in error.raw) == (True, True)
    assert agent("tmux_wait", job=1, timeout=0).status == "running"
    cable.cut()
    (home / "go").touch()
    tmux.at_prompt(pane)
    reply = until(lambda: not (reply := agent.attempt("tmux_wait", job=1)).is_error and reply)
    assert (reply.result, "lost" in reply.facts) == ((7, "up\nmeanwhile"), False)
    assert agent.run(pane, "echo again").result == (0, "again")


def test_input_whose_answer_is_lost_is_not_sent_again(remote, cable, tmux, pane, monkeypatch):
    agent = remote(*cable.config)
    agent("tmux_send_keys", pane_id=pane, keys="a", literal=True)
    backend_paste = server.TmuxServer.batch

    def losing_the_answer(self, commands, **options):
        if options.get("then"):
            cable.lose_answers()
        return backend_paste(self, commands, **options)

    with monkeypatch.context() as patch:
        patch.setattr(server, "DEADLINE", 2)
        patch.setattr(link, "PROBE_SECONDS", 0.2)
        patch.setattr(server.TmuxServer, "batch", losing_the_answer)
        assert "link to box dropped" in agent.error("tmux_send_keys", pane_id=pane, keys="b", literal=True)
    agent("tmux_send_keys", pane_id=pane, keys="c", literal=True)
    until(lambda: tmux.screen(pane) == f"{PROMPT} abc")


def test_a_link_that_dropped_while_idle_is_made_again(remote, cable, pane):
    agent = remote(*cable.config)
    for _ in range(3):
        until(lambda: not agent.attempt("tmux_list_panes").is_error)
        assert agent("tmux_capture_pane", pane_id=pane).raw == PROMPT
        cable.cut()
    assert len(cable.ends) == 2 * 3


def test_a_hung_tmux_is_told_from_a_dead_link(remote, tmux, pane, monkeypatch):
    agent, pid = remote(), int(tmux.get(pane, "pid"))
    agent("tmux_list_panes")
    with monkeypatch.context() as patch:
        patch.setattr(server, "DEADLINE", 0.3)
        os.kill(pid, signal.SIGSTOP)
        try:
            assert "hung" in agent.error("tmux_list_panes")
        finally:
            os.kill(pid, signal.SIGCONT)
    assert agent.run(pane, "echo back").result == (0, "back")


def test_it_never_prompts_or_trusts_a_new_key(remote, home, monkeypatch):
    (home / "ask").write_text("#!/bin/sh\ntouch ~/asked; echo yes\n")
    (home / "ask").chmod(0o755)
    monkeypatch.setenv("SSH_ASKPASS", str(home / "ask"))
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")
    assert "Host key verification failed" in remote(f"UserKnownHostsFile {home}/hosts").error("tmux_list_panes")
    assert "Permission denied" in remote("PubkeyAuthentication no").error("tmux_list_panes")
    assert "ssh box true" in remote(f"Port {free_port()}").error("tmux_list_panes")
    assert [name for name in ("asked", "hosts") if (home / name).exists()] == []


def test_the_persons_login_settings_do_no_harm(remote, home, pane):
    lines = "RequestTTY force", "RemoteCommand tmux attach", "ControlMaster auto", f"ControlPath {home}/theirs"
    assert remote(*lines, "ControlPersist 1h", "StdinNull yes", "SessionType none").run(pane, "echo fine").result == (
        0,
        "fine",
    )
    assert not (home / "theirs").exists()


def test_bad_settings(remote, cli):
    assert "not found at /none on box" in remote(tmux="/none").error("tmux_list_panes")
    assert "is no host" in cli("--ssh=-oProxyCommand=touch ran", "call", "tmux_list_panes").output


def test_paths_are_the_other_machines(remote, tmux, home, monkeypatch):
    (home / "there $x").mkdir()
    monkeypatch.chdir("/usr")
    agent = remote(socket="~/../socket")
    for given, folder in ((None, home), ("there $x", home / "there $x"), ("~/there $x", home / "there $x")):
        pane = tmux.at_prompt(agent("tmux_create_session", start_directory=given).json["pane_id"])
        assert tmux.get(pane, "pane_current_path") == str(folder)
    assert "does not exist on box" in agent.error("tmux_create_session", start_directory="bin")


def test_only_tmux_and_a_shells_usual_tools_are_needed(remote, pane, home):
    (home / "few").mkdir()
    for name in ("sh", "cat", "mkdir", "mkfifo", "rm", "tail"):
        (home / "few" / name).symlink_to(shutil.which(name))
    (home / "few/login").write_text(f"#!/bin/sh\necho Welcome\nPATH={home}/few exec sh\n")
    (home / "few/login").chmod(0o755)
    (home / "bin").mkdir()
    (home / "bin/ssh").write_text(
        f'#!/bin/bash\n[ $1 = -V ] && exit\nexec {shutil.which("ssh")} "${{@:1:$#-1}}" {home}/few/login\n'
    )
    (home / "bin/ssh").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
        agent = remote()
    assert agent.run(pane, "echo é; false").result == (1, "é")


def test_a_killed_server_leaves_nothing_behind(tmux, pane, home, ssh_config):
    flags = [*tmux.flags, "--ssh", "box", "--ssh-config", config_for_this_test(ssh_config, home)]

    def ours():
        listed = subprocess.run(["ps", "-Aww", "-opid=", "-oargs="], capture_output=True, text=True).stdout
        return [line.split(None, 1) for line in listed.splitlines() if flags[-1] in line]

    with over_stdio(*flags) as agent:
        agent.run(pane, "true")
        log = log_folder(tmux, pane)
        os.kill(next(int(pid) for pid, words in ours() if "tmux_mcp" in words), signal.SIGKILL)
        until(lambda: not ours() and tmux.get(pane, "pane_pipe") == "0" and not log.exists())


def test_the_borrowed_names_work_there_too(remote, tmux):
    agent = remote(toolsets="wezterm,cmux")
    first, _ = agent("cmux_launch_grid", rows=1, cols=2, command="echo up$((1))").json["surfaces"]
    until(lambda: "\nup1" in agent("cmux_read_screen", surface=first).raw)
    agent("write_to_terminal", command="echo two$((2))")
    until(lambda: "\ntwo2" in agent("read_terminal_output").raw)


@pytest.mark.parametrize("after", ["'pipe-pane'", '","', "\\036,", "stty -echo", "\\036="])
def test_a_drop_at_each_step_of_a_launch_leaves_the_pane_usable(remote, cable, tmux, pane, home, monkeypatch, after):
    agent, run = remote(*cable.config), link.Link.run
    if after == "\\036,":  # only a shell that may have hooks is asked for them
        agent.run(pane, "true")
        tmux.at_prompt(pane)
        tmux.type(pane, "PS1='new> '")
        until(lambda: tmux.screen(pane).endswith("\nnew>"))

    def dropping(self, command, seconds):
        answer = run(self, command, seconds)
        if after in command:
            cable.cut()
            raise BackendFailure(self.dropped)
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(link.Link, "run", dropping)
        error = agent.error("tmux_run_command", pane_id=pane, command="echo x >>ran")
    started = after == "\\036="
    assert ("job=1" in error) == ("job=" in error) == started
    reply = until(
        lambda: not (reply := agent.attempt("tmux_run_command", pane_id=pane, command="cat ran")).is_error and reply
    )
    assert (reply.result[0], reply.text == "x", "markers" in reply.facts) == (int(not started), started, False)


def test_the_pipe_of_a_link_that_went_silent_is_taken_over(remote, cable, tmux, pane, monkeypatch):
    agent = remote(*cable.config)
    agent("tmux_send_keys", pane_id=pane, keys="true")
    cable.losing.update(cable.ends)
    with monkeypatch.context() as patch:
        patch.setattr(server, "DEADLINE", 0.3)
        patch.setattr(link, "PROBE_SECONDS", 0.2)
        assert "dropped" in agent.error("tmux_list_panes")
    until(lambda: not agent.attempt("tmux_list_panes").is_error)
    assert "markers" not in agent.run(pane, "true").facts
