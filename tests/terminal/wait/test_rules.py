"""When a wait ends, on values alone. The wait began at 0, and the pane last printed at 1."""

import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmux_mcp.model import Status
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal.screen.state import Activity, State
from tmux_mcp.terminal.timing import WaitTiming
from tmux_mcp.terminal.wait.rules import Done, Goal, Observe, Progress, Sleep, next_step

PLAIN = Goal(until=30)
FOR_TEXT = Goal(until=30, pattern=Pattern("ready"))
FOR_QUIET = Goal(until=30, idle=2)
FOR_ANSWER = Goal(until=30, give_up_when_quiet=1)


def seen(activity, at, sure=True, **more):
    """A state that was first observed at 1.01, and last `at` this time."""
    return Progress(quiet_since=1, looked_at=at, state_since=1.01, state=State(activity, "program", sure), **more)


def step(goal, progress, now=None):
    return next_step(goal, progress, progress.looked_at if now is None else now, WaitTiming())


CASES = {
    "a match": (FOR_TEXT, seen(Activity.BUSY, 1.01, matched=True), "matched"),
    "a match beats the job's end": (FOR_TEXT, seen(Activity.BUSY, 2, matched=True, job_status="finished"), "matched"),
    "the job's end, unseen": (FOR_TEXT, Progress(1, 0, 0, job_status=Status.FINISHED), "finished"),
    "a closed pane": (FOR_QUIET, Progress(1, 1, 0, pane_gone=True), "pane_exited"),
    "a busy program": (PLAIN, seen(Activity.BUSY, 20), None),
    "a question, seen once": (PLAIN, replace(seen(Activity.QUESTION, 2), state_since=2), None),
    "a question, just printed": (PLAIN, seen(Activity.QUESTION, 1.03), None),
    "a question": (PLAIN, seen(Activity.QUESTION, 1.05), "needs_input"),
    "a password": (PLAIN, seen(Activity.SECRET, 1.05), "needs_secret"),
    "a guessed question, early": (PLAIN, seen(Activity.QUESTION, 1.3, sure=False), None),
    "a guessed question": (PLAIN, seen(Activity.QUESTION, 1.5, sure=False), "needs_input"),
    "a reader on a blank screen": (PLAIN, seen(Activity.QUESTION, 1.3, half_drawn=True), None),
    "a prompt": (PLAIN, seen(Activity.PROMPT, 1.05), "idle"),
    "a prompt under a job, early": (PLAIN, seen(Activity.PROMPT, 1.05, has_job=True), None),
    "a job that is a shell": (PLAIN, seen(Activity.PROMPT, 1.5, has_job=True, on_job_alone=True), "needs_input"),
    "a job that is settling": (PLAIN, seen(Activity.PROMPT, 9, has_job=True, job_settling=True), None),
    "a prompt is not the text": (FOR_TEXT, seen(Activity.PROMPT, 9), None),
    "a new question is news": (FOR_TEXT, seen(Activity.QUESTION, 2), "needs_input"),
    "an old question is not": (FOR_TEXT, seen(Activity.QUESTION, 2, states_before={Activity.QUESTION}), None),
    "an old question, for no text": (
        PLAIN,
        seen(Activity.QUESTION, 2, states_before={Activity.QUESTION}),
        "needs_input",
    ),
    "top, at first": (PLAIN, replace(seen(Activity.FULLSCREEN, 1.3), quiet_since=1.3), None),
    "top": (PLAIN, replace(seen(Activity.FULLSCREEN, 1.6), quiet_since=1.6), "fullscreen"),
    "not quiet for long enough": (FOR_QUIET, seen(Activity.PROMPT, 2.9), None),
    "quiet": (FOR_QUIET, seen(Activity.BUSY, 3), "idle"),
    "quiet by one poll": (FOR_QUIET, replace(seen(Activity.BUSY, 3, streamed=False), state_since=3), None),
    "no answer": (FOR_ANSWER, seen(Activity.BUSY, 2), "idle"),
    "the time is up": (PLAIN, seen(Activity.BUSY, 30), "running"),
}


@pytest.mark.parametrize(("goal", "progress", "status"), CASES.values(), ids=CASES)
def test_whether_a_wait_is_over(goal, progress, status):
    decided = step(goal, progress)
    assert (decided.status if isinstance(decided, Done) else None) == status


@pytest.mark.parametrize(
    ("goal", "progress", "now", "expected"),
    [
        (PLAIN, Progress(1, 0.9, 0), 1, Sleep(pytest.approx(1.02))),  # soon after output
        (PLAIN, Progress(1, 0.7, 0), 1, Observe()),  # and during a flood
        (PLAIN, seen(Activity.BUSY, 20), 20, Sleep(22)),
        (PLAIN, seen(Activity.BUSY, 20, polled=True), 20, Sleep(20.1)),
        (FOR_QUIET, seen(Activity.BUSY, 2.9), 2.9, Sleep(3)),
        (PLAIN, seen(Activity.BUSY, 29.5), 29.5, Sleep(30)),
        (PLAIN, seen(Activity.BUSY, 29.5), 30, Observe()),  # one last time
        (FOR_ANSWER, seen(Activity.BUSY, 1.1), 2.5, Observe()),  # a stalled machine must still look before giving up
    ],
)
def test_when_it_observes(goal, progress, now, expected):
    assert step(goal, progress, now) == expected


@given(
    st.sampled_from([PLAIN, FOR_TEXT, FOR_QUIET, FOR_ANSWER]), st.sampled_from(Activity), st.booleans(), st.booleans()
)
def test_every_wait_ends_by_its_deadline_without_spinning(goal, activity, sure, settling):
    progress, now = seen(activity, 1.01, sure, job_settling=settling), 1.01
    for _ in range(200):
        decided = step(goal, progress, now)
        if isinstance(decided, Sleep):
            assert now < decided.until <= goal.until
            now = decided.until
        elif isinstance(decided, Observe):
            progress = replace(progress, looked_at=now)
    assert isinstance(decided, Done)


def test_the_debug_log_says_why_a_wait_ended(tmux, pane):
    def logged(tool, *arguments):
        call = [sys.executable, "-m", "tmux_mcp", *tmux.flags, "--log-level", "debug", "call", tool, f"pane_id={pane}"]
        return subprocess.run([*call, *arguments], capture_output=True, text=True, check=True).stderr

    assert logged("tmux_run_command", "command=true").endswith("the job ended\n")
    asking = logged("tmux_run_command", "command=read -p 'go? ' answer")
    assert f"{pane} ended needs_input" in asking and "QUESTION" in asking
