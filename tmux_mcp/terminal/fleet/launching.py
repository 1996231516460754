"""Starts many programs in a new session, and gives each its prompt when it is ready."""

import math
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import anyio

from tmux_mcp.backends.layout import PanePlan, WindowPlan
from tmux_mcp.errors import BadInput, TmuxMcpError
from tmux_mcp.model import Facts, Pane, Report, Status, Target
from tmux_mcp.terminal import keys, prompts, running, typing
from tmux_mcp.terminal.fleet.together import in_each
from tmux_mcp.terminal.observing import Observer
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.waiting import Goal, Wait

_PANE_WIDTH, _PANE_HEIGHT = 80, 24
_SHELL_SECONDS = 30.0
_DRAWN_SECONDS = 0.7
_PROGRAM = re.compile(r"\s*(?:\w+=[^\s'\"\\$`(]*\s+)*([\w./~][\w./+~-]*)(?:\s(?!\s*\()|$)")
_ASKS_PERMISSION = re.compile(
    r"(?i)do you trust|trust th(?:is|e) (?:folder|files|directory)|^\W*1\. yes\b", re.MULTILINE
)


@dataclass(frozen=True)
class Launch:
    command: str
    prompt: str | None = None
    title: str | None = None
    directory: str | None = None


async def launch(term: Terminal, session_name: str, launches: Sequence[Launch], timeout: float) -> list[Facts]:
    rows = math.ceil(math.sqrt(len(launches)))  # as tmux tiles
    width, height = math.ceil(len(launches) / rows) * (_PANE_WIDTH + 1) - 1, rows * (_PANE_HEIGHT + 1) - 1
    plan = WindowPlan([PanePlan(each.directory, each.title, each.command) for each in launches], width, height)
    (panes,) = await term.backend.layout.build_session(session_name, [plan])
    return await start_all(term, list(zip(panes, launches, strict=True)), timeout)


async def start_all(term: Terminal, pairs: Sequence[tuple[Pane, Launch]], timeout: float) -> list[Facts]:
    """Starts all or none: if a program is missing, the new session is removed."""
    by_id = {pane.id: each for pane, each in pairs}
    try:
        checks = await in_each(by_id, lambda pane_id: _check_installed(term, pane_id, by_id[pane_id].command))
        if failures := [str(result) for result in checks.values() if result]:
            raise BadInput(f"Nothing was started, and the new session is removed. {' '.join(dict.fromkeys(failures))}")
    except BaseException:
        with anyio.CancelScope(shield=True), suppress(TmuxMcpError):
            await term.backend.kill_session(pairs[0][0].session_id)
        raise
    until = term.until(timeout)
    results = await in_each(by_id, lambda pane_id: _start(term, pane_id, by_id[pane_id], until))
    replies: list[Facts] = []
    for pane, each in pairs:
        result = results[pane.id]
        outcome: Facts = {"status": "error", "error": str(result)} if isinstance(result, TmuxMcpError) else result
        replies.append({"pane_id": pane.id, "session": pane.session, "title": each.title or "", **outcome})
    return replies


async def _check_installed(term: Terminal, pane_id: str, command: str) -> None:
    """Asks the pane's own shell, whose PATH is not ours. This also waits for that shell to start."""
    found = _PROGRAM.match(command)
    check = f"type {found[1]} >/dev/null 2>&1" if found and "PATH=" not in found[0] else "true"
    answer = await running.run_command(term, Target(pane_id), check, _SHELL_SECONDS, None, shown=False)
    if found and answer.facts["exit_code"]:
        raise BadInput(f"{found[1]} is not installed, or not on the shell's PATH: install it, or give its full path.")


async def _start(term: Terminal, pane_id: str, each: Launch, until: float) -> Facts:
    report = await running.run_command(term, Target(pane_id), each.command, 0, None)
    prompt: Facts = {}
    if each.prompt is not None:
        report, obstacle = await _until_ready(term, pane_id, report, until)
        if obstacle is None:
            await typing.type_only(term, Target(pane_id), lambda pane: _strokes(term, pane, each.prompt or ""))
        prompt = {"prompt": f"not sent: {obstacle}" if obstacle else "sent"}
    status = Status.RUNNING if prompt.get("prompt") == "sent" else report.facts["status"]
    facts: Facts = {"status": status, "job": report.facts["job"], "exit_code": report.facts["exit_code"], **prompt}
    return {name: value for name, value in facts.items() if value is not None}


async def _until_ready(term: Terminal, pane_id: str, report: Report, until: float) -> tuple[Report, str | None]:
    """With what stands in the way of typing the prompt, if anything does."""
    watch, job = term.watch(pane_id), term.jobs.get(int(report.facts["job"] or 0), term.client)
    while not job.ended:
        report = await Wait(term, watch, Goal(until, give_up_when_quiet=_DRAWN_SECONDS), job=job).run()
        sight = await Observer(term, watch).observe()
        status = report.facts["status"]
        if sight is None or job.ended:
            break
        shown = "\n".join(sight.screen.rows)
        yes_or_no = prompts.asks_yes_or_no(prompts.before_cursor(sight.screen))
        if status == Status.NEEDS_SECRET or yes_or_no or _ASKS_PERMISSION.search(shown):
            return report, "it asks a question that is the person's to answer"
        # Coding agents draw their own input box, and leave the cursor on an empty line.
        takes_keys = sight.foreground is not None and not sight.foreground.canonical and job.output.size > 0
        if status in (Status.NEEDS_INPUT, Status.FULLSCREEN) or (status == Status.IDLE and takes_keys):
            return report, None
        if time.monotonic() >= until:
            return report, "it was not ready in time; use tmux_wait, then tmux_send_text"
    return await Wait(term, watch, Goal(until), job=job).run(), "the program ended"


def _strokes(term: Terminal, pane: Pane, prompt: str) -> list[bytes]:
    return [*typing.pasted(term, pane, prompt, only_if_needed=True), keys.ENTER]
