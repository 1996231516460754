"""Starts programs in new panes, and gives each its prompt when it is ready."""

import math
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import anyio

from tmux_mcp.backends.layout import PanePlan, WindowPlan
from tmux_mcp.errors import Ability, BadInput, PartlyDone, Refused, Step, TmuxMcpError
from tmux_mcp.model import Facts, Pane, Reading, Report, Status, Submission, Target, without_none
from tmux_mcp.programs.face import AgentState
from tmux_mcp.terminal import keys, targets, timing
from tmux_mcp.terminal.fleet.together import in_each
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.input.agent_prompt import draws_its_input
from tmux_mcp.terminal.lines.recipient import recipients_of_command
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.run.command import run_command
from tmux_mcp.terminal.screen.foreign import is_foreign
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.loop import Wait
from tmux_mcp.terminal.wait.rules import Goal

_PANE_WIDTH, _PANE_HEIGHT = 80, 24
_PROGRAM = re.compile(r"\s*(?:\w+=[^\s'\"\\$`(]*\s+)*([\w./~][\w./+~-]*)(?:\s(?!\s*\()|$)")


@dataclass(frozen=True)
class Launch:
    """A command to start in a new pane, and the prompt to give it."""

    command: str | None  # None leaves the shell as it is
    prompt: str | None = None
    title: str | None = None
    directory: str | None = None

    @property
    def submissions(self) -> list[Submission]:
        found = [Submission(self.command, Reading.SCRIPT)] if self.command else []
        if self.command and self.prompt:
            for recipient in recipients_of_command(self.command):
                found += recipient.submissions(self.prompt, f"{self.prompt}\n")
        return list(dict.fromkeys(found))


def room_for(columns: int, rows: int) -> tuple[int, int]:
    return columns * (_PANE_WIDTH + 1) - 1, rows * (_PANE_HEIGHT + 1) - 1


async def launch(term: Terminal, session_name: str, launches: Sequence[Launch], timeout: float) -> list[Facts]:
    rows = math.ceil(math.sqrt(len(launches)))  # as tmux tiles
    plans = [PanePlan(each.directory, each.title, each.command) for each in launches]
    window = WindowPlan(plans, *room_for(math.ceil(len(launches) / rows), rows))
    (panes,) = await term.backend.layout.build_session(session_name, [window])
    return await start_all(term, list(zip(panes, launches, strict=True)), timeout)


async def start_all(term: Terminal, pairs: Sequence[tuple[Pane, Launch]], timeout: float) -> list[Facts]:
    """Starts all or none: if a program is missing, the new session is removed."""
    try:
        await check_installed(term, pairs)
    except BaseException:
        with anyio.CancelScope(shield=True), suppress(TmuxMcpError):
            await term.backend.kill_session(pairs[0][0].session_id)
        raise
    return await start(term, pairs, timeout)


async def check_installed(term: Terminal, pairs: Sequence[tuple[Pane, Launch]]) -> None:
    commands = {pane.id: each.command for pane, each in pairs if each.command}
    checks = await in_each(commands, lambda pane_id: _check_installed(term, pane_id, commands[pane_id]))
    if failures := [term.explain(result) for result in checks.values() if result]:
        raise BadInput(f"Nothing was started, and the new panes are removed. {' '.join(dict.fromkeys(failures))}")


async def start(term: Terminal, pairs: Sequence[tuple[Pane, Launch]], timeout: float) -> list[Facts]:
    by_id, until = {pane.id: each for pane, each in pairs}, term.until(timeout)
    results = await in_each(by_id, lambda pane_id: _start(term, pane_id, by_id[pane_id], until))
    replies: list[Facts] = []
    for pane, each in pairs:
        result = results[pane.id]
        outcome: Facts = (
            {"status": Status.ERROR, "error": term.explain(result)} if isinstance(result, TmuxMcpError) else result
        )
        replies.append({"pane_id": pane.id, "session": pane.session, "title": each.title or "", **outcome})
    return replies


async def restart(term: Terminal, pane: Pane, command: str | None) -> None:
    """A new shell in place of whatever ran, and then the command in it."""
    await targets.refuse_own_pane(term, pane, "Only the person can restart it.")
    await term.windows.respawn(pane)
    if command:
        # Old prompts in the scrollback would make a slow shell look busy.
        watch, give_up = term.watch(pane.id), term.until(timing.LAUNCH_SHELL)
        observer = Observer(term, watch)
        while (observation := await observer.observe()) and time.monotonic() < give_up:
            if observation.state.activity in (Activity.PROMPT, Activity.EXITED):
                break
            await watch.changed(timing.LAUNCH_POLL)
        try:
            await _check_installed(term, pane.id, command)
        except BadInput as error:
            raise PartlyDone(
                f"Pane {pane.id} has a new shell, but the command was not started. {error.cause}",
                next_steps=error.next_steps,
            ) from None
        await run_command(term, Target(pane.id), command, 0, None)


def asks_the_person(sight: Observation) -> bool:
    return sight.asks_the_person


async def _check_installed(term: Terminal, pane_id: str, command: str) -> None:
    """Asks the pane's own shell, whose PATH is not ours. This also waits for that shell to start."""
    found = _PROGRAM.match(command)
    check = f"type {found[1]} >/dev/null 2>&1" if found and "PATH=" not in found[0] else "true"
    answer = await run_command(term, Target(pane_id), check, timing.LAUNCH_SHELL, None, shown=False)
    if found and answer.facts["exit_code"] and is_foreign(str(answer.facts["shell"])):  # where that is bad syntax
        answer = await run_command(term, Target(pane_id), f"sh -c '{check}'", timing.LAUNCH_SHELL, None, shown=False)
    if found and answer.facts["exit_code"]:
        raise BadInput(f"{found[1]} is not installed, or not on the shell's PATH: install it, or give its full path.")


async def _start(term: Terminal, pane_id: str, each: Launch, until: float) -> Facts:
    if each.command is None:
        return {"status": Status.IDLE}
    report = await run_command(term, Target(pane_id), each.command, 0, None)
    prompt: Facts = {}
    if each.prompt is not None:
        report, obstacle = await _until_ready(term, pane_id, report, until)
        failure = obstacle or await _give_prompt(term, pane_id, each.prompt)
        prompt = {"prompt": f"not sent: {term.explain(failure)}" if failure else "sent"}
    seen = await Observer(term, term.watch(pane_id)).observe() if each.prompt is not None else None
    prompt |= seen.agent.facts if seen and seen.agent else {}
    status = Status.RUNNING if prompt.get("prompt") == "sent" else report.facts["status"]
    facts: Facts = {"status": status, "job": report.facts["job"], "exit_code": report.facts["exit_code"], **prompt}
    return without_none(facts)


async def _give_prompt(term: Terminal, pane_id: str, prompt: str) -> TmuxMcpError | None:
    seen = await Observer(term, term.watch(pane_id)).observe()
    try:
        if seen and draws_its_input(seen):
            await send.type_only(term, Target(pane_id), send.Text(prompt.rstrip("\r\n"), enter=True, is_for_many=True))
        else:
            await send.type_only(term, Target(pane_id), lambda pane: _strokes(term, pane, prompt))
    except (Refused, PartlyDone) as error:
        return error
    return None


async def _until_ready(term: Terminal, pane_id: str, report: Report, until: float) -> tuple[Report, Refused | None]:
    """With what stands in the way of typing the prompt, if anything does."""
    watch, job = term.watch(pane_id), term.jobs.get(int(report.facts["job"] or 0), term.client)
    while not job.ended:
        report = await Wait(term, watch, Goal(until, give_up_when_quiet=timing.LAUNCH_DRAWN), job=job).run()
        observation = await Observer(term, watch).observe()
        status = report.facts["status"]
        if observation is None or job.ended:
            break
        if status == Status.NEEDS_SECRET or asks_the_person(observation):
            return report, Refused("it asks a question that is the person's to answer")
        # Coding agents draw their own input box, and leave the cursor on an empty line.
        takes_keys = observation.foreground is not None and not observation.foreground.canonical and job.output.size > 0
        is_waiting = status in (Status.NEEDS_INPUT, Status.FULLSCREEN) or (status == Status.IDLE and takes_keys)
        state = observation.agent.state if observation.agent else None
        if state in (AgentState.READY, AgentState.WORKING) or (is_waiting and state is None):
            return report, None
        if time.monotonic() >= until:
            later = Step("use ", Ability.WAIT, ", then ", Ability.SEND_TEXT)
            return report, Refused("it was not ready in time.", next_steps=[later])
    return await Wait(term, watch, Goal(until), job=job).run(), Refused("the program ended")


def _strokes(term: Terminal, pane: Pane, prompt: str) -> list[bytes]:
    return [*send.pasted(term, pane, prompt, only_if_needed=True), keys.ENTER]
