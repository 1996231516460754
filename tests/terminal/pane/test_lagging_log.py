"""A log that lags must never hide what was typed, or cut output short without a word."""

import os
import signal

import pytest

from tests.support.logs import copier, lagging_log
from tests.support.needs import needs_proc
from tests.support.tmux import PROMPT, until
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.observer import Observer


@needs_proc
@pytest.mark.parametrize("shell_name", ["bash", "zsh", "fish"])
@pytest.mark.parametrize("keys", ["echo half", "  echo half\x01"])
def test_a_lagging_log_hides_no_half_typed_line(agent, tmux, shell, home, keys, monkeypatch):
    agent.run(shell, "true")
    tmux.at_prompt(shell)
    for patience in ("PROBE_ECHO", "LOG_PATIENCE"):
        monkeypatch.setattr(f"tmux_mcp.terminal.timing.{patience}", 0.3)
    with lagging_log(tmux, shell):
        tmux.type(shell, keys, enter=False)
        tmux.shows(shell, "echo half")
        refusal = agent.error("tmux_run_command", pane_id=shell, command="touch ran")
        assert ("Nothing ran" if "\x01" in keys else "half-typed") in refusal
    until(lambda: tmux.screen(shell).endswith(f"{PROMPT} {keys.rstrip(chr(1))}"))
    assert not (home / "ran").exists()


def test_an_observation_from_before_the_keys_is_not_confirmed(gate, agent, tmux, pane):
    call, watch = agent.portal.call, gate.terminal.watch(pane)
    call(watch.follow)
    observer = Observer(gate.terminal, watch)
    with lagging_log(tmux, pane):
        stale = until(lambda: (sight := call(observer.observe)).foreground.processes[0].runnable is False and sight)
        tmux.type(pane, "echo half", enter=False)
        tmux.shows(pane, "echo half")
        until(lambda: call(gate.terminal.backend.foreground, stale.screen.pane) == stale.foreground)
        assert call(observer.observe) is stale
        assert not call(observer.confirms, stale)
        assert call(observer.observe).screen.lines == [f"{PROMPT} echo half"]


@needs_proc
def test_a_pane_is_looked_at_again_only_once_its_programs_have_run(gate, agent, tmux, home, monkeypatch):
    os.mkfifo(home / "go")
    pane = tmux.start("exec bash -c 'read x <go; read -s x'")
    call, watch, backend = agent.portal.call, gate.terminal.watch(pane), gate.terminal.backend
    call(watch.follow)
    observer, looks, foreground = Observer(gate.terminal, watch), [], backend.foreground
    monkeypatch.setattr(backend, "foreground", lambda *given: looks.append(given) or foreground(*given))

    def needs_no_look():
        looks.clear()
        return call(observer.observe).foreground.echo and not looks

    until(needs_no_look)
    (home / "go").write_text("\n")  # nothing is printed, and no process begins
    until(lambda: not call(observer.observe).foreground.echo, seconds=timing.SCREEN_LIFETIME / 2)


HELD = "echo a; until [ -e go ]; do sleep .02; done; echo ERROR; (exit 4)"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(timing, "LOG_PATIENCE", 0.5)


@pytest.mark.also_over_ssh
@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_a_job_that_ends_while_the_log_lags_has_all_its_output(agent, tmux, shell, home, monkeypatch):
    monkeypatch.setattr(timing, "LOG_PATIENCE", 40)
    job = agent.run(shell, HELD, wait_for="a").job
    with lagging_log(tmux, shell):
        (home / "go").touch()
        tmux.shows(shell, f"ERROR\n{PROMPT}")
        seen = []

        async def note(*progress):
            seen.append(progress)

        waiting = agent.begin("tmux_wait", on_progress=note, job=job)
        until(lambda: seen or waiting.done())
    assert (waiting.result().result, "lost" in waiting.result().facts) == ((4, "a\nERROR"), False)


@pytest.mark.also_over_ssh
@pytest.mark.parametrize("shell_name", ["bash", "ssh-bash"])
def test_a_log_that_stays_stuck_is_reported(agent, tmux, shell, home, impatient):
    job = agent.run(shell, HELD, wait_for="a").job
    with lagging_log(tmux, shell):
        (home / "go").touch()
        tmux.shows(shell, f"ERROR\n{PROMPT}")
        reply = agent("tmux_wait", job=job)
    assert (reply.facts["lost"], reply.text, reply.facts.get("exit_code", "4")) == (
        "output_that_had_not_arrived",
        "a",
        "4",
    )
    assert agent.run(shell, "echo next").result == (0, "next")


def test_a_command_whose_start_is_held_up_is_not_said_to_have_failed(agent, tmux, pane, home, impatient, monkeypatch):
    monkeypatch.setattr(timing, "COMMAND_START", 0.3)
    agent.run(pane, "true")
    tmux.at_prompt(pane)
    with lagging_log(tmux, pane):
        reply = agent.run(pane, "echo once >>ran; (exit 5)")
    assert (reply.result[0], reply.facts["lost"]) == (5, "output_that_had_not_arrived")
    assert (home / "ran").read_text() == "once\n"


def test_an_answer_that_is_held_up_is_not_taken_for_silence(agent, tmux, pane, impatient):
    agent.run(pane, "true")
    with lagging_log(tmux, pane):
        assert agent.submit(pane, "echo answer").facts["lost"] == "output_that_had_not_arrived"


@pytest.mark.parametrize("remain", ["on", "off"])
def test_the_last_words_of_a_pane_that_are_held_up(agent, tmux, pane, home, impatient, remain):
    tmux.shell()
    tmux("set", "-g", "remain-on-exit", remain)
    job = agent.run(pane, "exec sh -c 'echo a; until [ -e go ]; do sleep .02; done; echo last'", wait_for="a").job
    with lagging_log(tmux, pane):
        (home / "go").touch()
        until(lambda: tmux.get(pane, "pane_dead") != "0")
        reply = agent("tmux_wait", job=job)
    assert (reply.status, reply.facts["lost"]) == ("pane_exited", "output_that_had_not_arrived")


@pytest.mark.also_over_ssh
def test_a_writer_that_is_killed_loses_no_line_that_the_screen_has(agent, tmux, pane, home):
    job = agent.run(pane, HELD, wait_for="a").job
    os.kill(copier(tmux, pane), signal.SIGKILL)
    until(lambda: tmux.get(pane, "pane_pipe") == "0")
    (home / "go").touch()
    reply = agent("tmux_wait", job=job)
    assert (reply.facts["lost"], reply.text) == ("output_that_the_log_could_not_take", "a\nERROR")
    assert "markers" not in agent.run(pane, "true").facts
