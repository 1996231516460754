"""A job's phases, on events alone."""

from types import SimpleNamespace

import pytest

from tmux_mcp.store.scratch import Scratch
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.pane.events import (
    BusyAgain,
    CommandEnd,
    CommandStart,
    Gap,
    NoMarkComing,
    Output,
    PaneExited,
    ScriptSent,
    SeemsOver,
    events_on_screen,
)
from tmux_mcp.terminal.pane.job import Job, Phase
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import Markers

START, END, TEXT = CommandStart("own", 5), CommandEnd("own", 7), Output(b"text\r\n")


@pytest.fixture
def job_after():
    scratch = Scratch()

    def build(events, visible=False):
        job = Job(
            "me",
            SimpleNamespace(pane=SimpleNamespace(id="%1", session="work")),
            Markers(visible, "own"),
            Spool(scratch),
            99,
        )
        for event in events:
            job.apply(event)
        return job

    yield build
    scratch.remove()


CASES = {
    "the echo is no output": ([TEXT], Phase.STARTING, None, None, ""),
    "running": ([START, TEXT], Phase.RUNNING, None, None, "text"),
    "finished": ([START, TEXT, END, TEXT], Phase.ENDED, "finished", 7, "text"),
    "another's marks": ([CommandStart("other"), TEXT, CommandEnd("other", 1)], Phase.STARTING, None, None, ""),
    "no settling before the start": ([SeemsOver(1)], Phase.STARTING, None, None, ""),
    "settling": ([START, SeemsOver(1)], Phase.SETTLING, None, None, ""),
    "busy again": ([START, SeemsOver(1), BusyAgain()], Phase.RUNNING, None, None, ""),
    "a late mark": ([START, SeemsOver(1), TEXT, END], Phase.ENDED, "finished", 7, "text"),
    "no mark": ([START, SeemsOver(1), NoMarkComing()], Phase.ENDED, "idle", None, ""),
    "exit keeps the last status": ([ScriptSent(Ending.LEAVES), START, NoMarkComing()], Phase.ENDED, "finished", 5, ""),
    "Ctrl-C without a hook": ([START, Output(b"^C"), NoMarkComing()], Phase.ENDED, "finished", 130, "^C"),
    "never started": ([NoMarkComing()], Phase.ENDED, "idle", None, ""),
    "the pane dies": ([START, TEXT, PaneExited(9)], Phase.ENDED, "pane_exited", 9, "text"),
    "an end is final": ([START, END, PaneExited(9), CommandEnd("own", 0)], Phase.ENDED, "finished", 7, ""),
}


@pytest.mark.parametrize(("events", "phase", "status", "exit_code", "text"), CASES.values(), ids=CASES)
def test_phases(job_after, events, phase, status, exit_code, text):
    job = job_after(events)
    assert (job.phase, job.status, job.exit_code, job.output.preview().text) == (phase, status, exit_code, text)


def test_a_gap_is_noted_and_changes_no_phase(job_after):
    job = job_after([START, Gap("some")])
    assert (job.phase, job.caveats["lost"]) == (Phase.RUNNING, "some")


@pytest.mark.parametrize(
    ("lines", "phase", "text", "lost"),
    [
        (["$ echo"], Phase.STARTING, "", None),
        (["$ echo", "<own:S0>", "one"], Phase.RUNNING, "one", None),
        (["<own:S0>", "one", "<own:E3>", "$"], Phase.ENDED, "one", None),
        (["two", "<own:E3>"], Phase.ENDED, "two", "start_of_output_left_the_scrollback"),
    ],
)
def test_a_screen_makes_the_same_events(job_after, lines, phase, text, lost):
    job = job_after(events_on_screen(Markers(True, "own"), lines, started=False), visible=True)
    assert (job.phase, job.output.preview().text, job.lost) == (phase, text, lost)


def test_the_released_way_to_feed_a_job(job_after):
    job = job_after([])
    assert job.feed(b"echo\x1b]7770;<own:S0>\x07out\x1b]7770;<own:E2>\x07prompt") == b"prompt"
    assert (job.exit_code, job.output.preview().text) == (2, "out")
