"""Runs a command in a pane's live shell."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

import anyio

from tmux_mcp.errors import TmuxMcpError
from tmux_mcp.model import Report, Screen, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal import targets, timing
from tmux_mcp.terminal.pane import remote_shell
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.run.attempt import Attempt, PromptChanged
from tmux_mcp.terminal.run.hello import vet_for
from tmux_mcp.terminal.run.launch import launch
from tmux_mcp.terminal.run.readiness import Readiness
from tmux_mcp.terminal.screen.foreign import is_foreign
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.loop import Wait
from tmux_mcp.terminal.wait.rules import Goal

_TRIES = 3  # for a prompt that changes just as the command is sent


async def run_command(
    term: Terminal,
    target: Target,
    command: str,
    timeout: float,
    pattern: Pattern | None,
    *,
    shown: bool = True,
    at_prompt: bool = False,
) -> Report:
    """A command that is not `shown` leaves nothing on the screen, if it prints nothing.

    `at_prompt` is the agent's word that what the pane shows is a shell's prompt.
    """
    goal = Goal(term.until(timeout), pattern)
    prompt_by = term.until(max(timeout, timing.SHORTEST_WAIT_FOR_PROMPT))
    screen = await targets.look(term, target)
    await targets.refuse_own_pane(term, screen.pane)
    watch = term.watch(screen.pane.id)
    with watch.in_use():
        async with watch.command_lock.taken(screen.pane, prompt_by) as queued:
            async with watch.input_lock.taken(screen.pane, term.deadline) as waited:
                readiness = Readiness(term, watch, prompt_by, vouched=at_prompt)
                attempt = await _start(readiness, None if queued or waited else screen, command, shown)
            job, dialect = attempt.job, attempt.dialect
            report = await Wait(term, watch, goal, job=job).run()
            shell = dialect if dialect is Dialect.FISH or is_foreign(dialect) else None  # no agent would expect these
            report = replace(report, facts=report.facts | {"shell": shell, "cwd": await _new_folder(term, watch, job)})
    return report


async def _start(readiness: Readiness, screen: Screen | None, command: str, shown: bool) -> Attempt:
    term, watch = readiness.term, readiness.watch
    log = watch.stream.log
    await watch.follow()
    if log is None or log is not watch.stream.log:  # output between that look and the log's start would go unseen
        screen = None
    for tries_left in reversed(range(_TRIES)):
        observation = await readiness.wait_for_prompt(screen)
        remote_shell.refuse_if_gone(term.client, watch, observation)
        vet_for(term, observation.state.foreign, command)
        if term.witness:
            await term.witness.before_typing(observation.screen)
        # From the first key on, a cancel would leave the line half typed.
        with anyio.CancelScope(shield=True), suppress(*[PromptChanged] * bool(tries_left)):
            clearance = await readiness.clearance(observation)
            if term.witness and clearance.prompt:
                await term.witness.at_hooked_prompt(watch.pane_id)
            remote_shell.runs_in(term.client, watch, observation)
            attempt = Attempt(term, watch, observation, command, shown)
            await launch(attempt, clearance)
            break
        screen = None
    if term.witness:
        term.witness.command_started()
    return attempt


async def _new_folder(term: Terminal, watch: Watch, job: Job) -> str | None:
    """The shell's folder, if the client has not been told it. Spaces are escaped, as they part the facts."""
    folder = job.folder
    if folder is None and job.shell_pid and not job.pane_exited:
        with suppress(TmuxMcpError):
            folder = (await term.backend.look(job.pane_id)).pane.cwd
    if not (folder and watch.told(term.client).is_news(job.before.pane.pid, folder)):
        return None
    return re.sub(r"[%\s\x00-\x1f]", lambda found: quote(found[0]), term.mask(folder))
