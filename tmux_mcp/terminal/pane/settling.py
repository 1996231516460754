"""Brings a pane's jobs up to date with an observation, and ends those whose end mark will not come."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from tmux_mcp.backends.protocol import Backend
from tmux_mcp.model import Screen
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.pane import events
from tmux_mcp.terminal.pane.events import Gap, Loss
from tmux_mcp.terminal.pane.job import Job, Phase
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.diff import changes_between, look_back_to
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.shell.endings import Ending

_COMPARED_CHARS = 20
_SHORT_OUTPUT = 16_000


@dataclass(frozen=True)
class Look:
    """An observation, with what its observer knows about it."""

    observation: Observation
    began_at: float
    changed: bool  # from the observer's last
    quiet_for: float


async def update_jobs(backend: Backend, watch: Watch, jobs: Sequence[Job], look: Look) -> None:
    """`jobs` are those that were running before the look began."""
    screen = look.observation.screen
    if replaced := [job for job in jobs if job.before.pane.pid != screen.pane.pid]:
        _end_with_pane(watch, replaced, None, is_all_in=await watch.stream.catch_up(screen.pane), replaced=True)
    for job in jobs:
        if job.markers.visible and not job.ended:
            watch.tell(job, *await _events_on_screen(backend, job, look))
        if job.ended or screen.pane.dead:
            continue
        if look.quiet_for >= timing.END_MARK_GRACE and _seems_over(job, look.observation):
            await _settle(backend, watch, job, look)
        else:
            watch.tell(job, events.BusyAgain())
    if look.observation.state.activity is Activity.EXITED and (left := [job for job in jobs if not job.ended]):
        # Nothing can be printed in a dead pane, so its last line must show that the log has caught up.
        is_all_in = await watch.stream.reaches(lambda: left[0].ended or _ends_like(screen, left[0]))
        _end_with_pane(watch, left, screen.pane.exit_code, is_all_in=is_all_in)


async def end_with_closed_pane(watch: Watch) -> None:
    """Its log ends once it has taken the last of the output."""
    _end_with_pane(watch, list(watch.jobs), None, is_all_in=await watch.stream.reaches(lambda: False))
    await watch.close()


def _end_with_pane(
    watch: Watch, jobs: Sequence[Job], exit_code: int | None, *, is_all_in: bool, replaced: bool = False
) -> None:
    for job in reversed(jobs):
        missing = [] if is_all_in else [Gap(Loss.LAGS)]
        watch.tell(job, *missing, events.PaneExited(job.read_receipt() if exit_code is None else exit_code, replaced))


async def _events_on_screen(backend: Backend, job: Job, look: Look) -> list[events.Event]:
    observation, state = look.observation, look.observation.state
    # A full-screen program can cover the start mark before it is seen.
    covered = not job.started and _left_its_shell(job, observation)
    found: list[events.Event] = [events.CommandStart(job.markers.nonce)] if covered else []
    if not look.changed or state.activity is Activity.FULLSCREEN or (state.redrawn and job.shell_pid):
        return found
    view = observation.view if state.redrawn else await look_back_to(backend, job.before, observation.screen)
    return found + events.events_on_screen(job.markers, view.lines, started=job.started or covered)


async def _settle(backend: Backend, watch: Watch, job: Job, look: Look) -> None:
    """It may have ended just now, with its last output newer than the screen, or still on its way to the log."""
    watch.tell(job, events.SeemsOver(time.monotonic()))
    none_due = job.ending in (Ending.LEAVES, Ending.REPLACES) or (job.lost and not job.markers.visible)
    seen_twice = job.seemed_over_at is not None and look.began_at - job.seemed_over_at >= timing.END_MARK_GRACE
    if not (none_due or seen_twice or job.phase is Phase.STARTING):
        return
    screen, was_started, began = look.observation.screen, job.started, time.monotonic()
    if not job.markers.visible and not await watch.stream.catch_up(screen.pane):
        if watch.stream.last_output > began or watch.stream.is_interrupted:
            return  # it is behind, and not stuck
        watch.tell(job, Gap(Loss.LAGS))
    elif job.started != was_started:
        return
    if job.lost == Loss.LOG_BROKE and not job.ended and job.before.anchor:
        watch.tell(job, events.Output(await _rest_on_screen(backend, job, look.observation)))
    watch.tell(job, events.NoMarkComing(at_its_end=_shows_its_first_prompt(job, screen)))


def _shows_its_first_prompt(job: Job, screen: Screen) -> bool:
    """Whether nothing was typed at a prompt since the job began, as far as the look of its output tells."""
    prompt = prompts.before_cursor(screen).strip()
    return job.output.size < _SHORT_OUTPUT and bool(prompt) and job.output.last_text(_SHORT_OUTPUT).count(prompt) <= 1


async def _rest_on_screen(backend: Backend, job: Job, observation: Observation) -> bytes:
    """The lines that followed the last one in the log, up to the next prompt. On a full disk, they say why."""
    changes = changes_between(job.before, await look_back_to(backend, job.before, observation.screen))
    prompt, lines = prompts.before_cursor(job.before).strip(), changes.lines
    if prompt and lines and lines[0].startswith(prompt):
        lines = lines[job.command.rstrip("\n").count("\n") + 1 :]
    next_prompt = next((at for at, line in enumerate(lines) if prompt and line.startswith(prompt)), None)
    at_prompt = observation.state.activity is Activity.PROMPT
    lines = lines[: len(lines) - at_prompt if next_prompt is None else next_prompt]
    logged = job.output.last_text(1000)
    last_logged = logged.rstrip("\n").rpartition("\n")[2].rstrip()
    if last_logged and last_logged in lines:
        lines = lines[len(lines) - lines[::-1].index(last_logged) :]
    return "".join(["\n" * bool(lines and logged and logged[-1] != "\n"), *(f"{line}\n" for line in lines)]).encode()


def _ends_like(dead: Screen, job: Job) -> bool:
    """The last row is tmux's notice. Spaces are left out, as the screen has none of the tabs and wraps."""
    shown = "".join("".join(dead.rows[:-1]).split())[-_COMPARED_CHARS:]
    logged = "".join((job.command + job.output.last_text(1000)).split())[-_COMPARED_CHARS:]
    return job.markers.visible or (job.started and (shown.endswith(logged) or logged.endswith(shown)))


def _left_its_shell(job: Job, observation: Observation) -> bool:
    foreground = observation.foreground
    return bool(
        job.shell_pid and foreground and foreground.processes[0].pid != job.shell_pid and not foreground.canonical
    )


def _seems_over(job: Job, observation: Observation) -> bool:
    """Whether a job ended although no end mark came: `exit`, `exec`, a stolen pipe, a server killed as it typed."""
    state = observation.state
    if (job.started or job.sent_at) and job.read_receipt() is not None:
        return True
    if state.activity is not Activity.PROMPT:
        return False
    if not job.started:
        return job.sent_at is not None and time.time() - job.sent_at > 2 * timing.COMMAND_START
    if job.ending in (Ending.LEAVES, Ending.REPLACES):
        return True
    if job.shell_pid is None:
        return state.shell is not None or job.lost is not None
    back_in_its_shell = state.shell is not None and state.shell.pid == job.shell_pid
    left = prompts.before_cursor(observation.screen)
    return back_in_its_shell and (left == prompts.before_cursor(job.before) or left.endswith(("$ ", "# ", "% ")))
