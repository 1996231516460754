"""Decides which of a client's own panes a call means, and makes one when a command needs it."""

import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from tmux_mcp.backends.own_panes import MAIN, SESSION, STARTING_JOB, Holder, OwnPane, OwnPanes
from tmux_mcp.errors import Ability, NotFound, Refused, Step, TmuxMcpError
from tmux_mcp.model import Facts, Pane, Report, Status, Target
from tmux_mcp.terminal import targets, timing
from tmux_mcp.terminal.caller import hosts_caller
from tmux_mcp.terminal.job_lookup import find_job, running_jobs
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.screen.state import Activity
from tmux_mcp.terminal.shell.launchers import launchers
from tmux_mcp.terminal.terminal import Terminal

_RUN_FIRST = Step("get a pane of your own by running a command with ", Ability.RUN, otherwise="")
_GIVE_ID = Step("give a pane_id from ", Ability.LIST_PANES, otherwise="give a pane_id")


@dataclass(frozen=True)
class NewPane:
    """An own pane that a command needs, to be made once the policy has admitted the call."""

    name: str
    folder: str
    replaces: Pane | None = None
    facts: Facts = field(default_factory=dict)  # tell the agent that its shell is another one now


def own_panes(term: Terminal) -> OwnPanes | None:
    """None on a back end that has none."""
    panes: OwnPanes | None = getattr(term.backend, "own_windows", None)
    if panes:
        panes.launchers = launchers()
    return panes


async def current(term: Terminal, panes: OwnPanes, name: str) -> OwnPane | None:
    """The client's pane of that name, as it is now."""
    own = panes.known(term.client).get(name)
    return own if own and await _refresh(term, own) else await panes.find(term.client, name)


async def by_id(term: Terminal, panes: OwnPanes, pane_id: str) -> OwnPane | None:
    """Costs nothing for a pane that is not known to be the client's."""
    for own in list(panes.known(term.client).values()):
        if own.pane.id == pane_id and await _refresh(term, own):
            return own
    return None


async def meant(term: Terminal, *, by_session: bool, types: bool) -> Pane | None:
    """The pane for a call with no target, or with the agents' session. None leaves the target as it was given."""
    if (panes := own_panes(term)) is None or not term.shows_session(SESSION):
        return None
    had_one = MAIN in panes.known(term.client)
    if own := await current(term, panes, MAIN):
        return own.pane
    if had_one:
        raise NotFound("Your own pane has closed.", next_steps=[_RUN_FIRST, _GIVE_ID])
    if by_session and types and (active := await _active_pane(term)):
        if (await panes.holders(term.client)).get(active.id, Holder.THIS_CLIENT) is not Holder.THIS_CLIENT:
            raise Refused(
                f"The active pane of session {SESSION!r}, {active.id}, is another client's own. Nothing was typed.",
                next_steps=[_RUN_FIRST, _GIVE_ID],
            )
        return active
    return None


async def of_job(term: Terminal, number: int, *, types: bool) -> Pane:
    """The pane in which a job ran, unless that has become another."""
    job = await find_job(term, number)
    ran_in = job.before.pane
    try:
        pane = (await term.backend.look(job.pane_id)).pane
    except NotFound:
        pane = None
    if pane is None or pane.pid != ran_in.pid or not _same_tmux(pane, ran_in):
        raise NotFound(
            f"The pane of job {number} has closed, or has a new shell.",
            next_steps=[Step("get the job's result with ", Ability.WAIT), _GIVE_ID],
        )
    if types and job.ended and (later := [each for each in await running_jobs(term, pane) if each.id > job.id]):
        raise Refused(
            f"Job {number} has ended, and job {later[-1].id} now runs in pane {pane.id}. Nothing was typed.",
            next_steps=[Step("give that job or that pane, if you mean it")],
        )
    return pane


async def for_command(
    term: Terminal, panes: OwnPanes, name: str, *, by_session: bool, restart: bool
) -> OwnPane | NewPane | Pane:
    """Where a command would run. It changes no pane, so that the policy can still refuse."""
    closed = name in panes.known(term.client)  # if it is not found now
    own = await current(term, panes, name)
    if own is None:
        active = await _active_pane(term) if by_session and name == MAIN and not closed else None
        if active and active.id not in await panes.holders(term.client):
            return active  # in a session that the person or a script made, and asks for by name
        return NewPane(name, await panes.project_folder(), facts={"new_pane": "previous_closed"} if closed else {})
    pane = own.pane
    if pane.dead or await hosts_caller(term, pane):
        why = "previous_exited" if pane.dead else "previous_hosts_agent"
        return NewPane(name, await panes.project_folder(), pane, {"new_pane": why, "previous_pane": pane.id})
    if name == MAIN and not restart and await _is_kept(term, own):
        facts: Facts = {"new_pane": "previous_still_running", "previous_pane": pane.id}
        return NewPane(name, await panes.shell_folder(pane), pane, facts | {"previous_job": own.kept_for or None})
    return own


async def made(term: Terminal, panes: OwnPanes, new: NewPane) -> OwnPane:
    """Calls that came together share the pane that the first of them makes."""
    async with term.creation_lock:
        own = await current(term, panes, new.name)
        if own is None or (new.replaces and own.pane.id == new.replaces.id):
            return await panes.make(term.client, new.name, new.folder)
    if term.vet and own.pane.cwd not in ("", new.folder, os.path.realpath(new.folder)):
        raise Refused(
            f"Another call made your pane, {own.pane.id}, and it has left the folder that this call was judged for. "
            "Nothing was typed.",
            next_steps=[Step("repeat the call")],
        )
    return own


@asynccontextmanager
async def keeping(panes: OwnPanes, own: OwnPane) -> AsyncIterator[Callable[[Report], None]]:
    """Around a command that waits for text. It is noted first, as this server may be killed before it can reply."""
    before, reports = own.kept_for, list[Report]()
    await panes.keep(own, STARTING_JOB)
    try:
        yield reports.append
    except Refused:
        await panes.keep(own, before)
        raise
    facts = reports[0].facts
    goes_on = facts.get("status") in (Status.MATCHED, Status.RUNNING) and facts.get("exit_code") is None
    with suppress(TmuxMcpError):  # the command has run, and its reply must not be lost
        await panes.keep(own, int(facts.get("job") or STARTING_JOB) if goes_on else None)


async def share_of_session(term: Terminal, name: str) -> tuple[list[Pane], list[Pane]]:
    """The panes that a call on a whole session acts on, and those that it leaves.

    In the agents' session, these are the client's own windows, or if it has none, all but other live clients'.
    """
    listed = await targets.visible_panes(term, name)
    if name != SESSION or (panes := own_panes(term)) is None:
        return listed, []
    holders = await panes.holders(term.client)

    def windows_of(holder: Holder) -> set[str]:
        return {pane.window_id for pane in listed if holders.get(pane.id) is holder}

    ours = windows_of(Holder.THIS_CLIENT) or {pane.window_id for pane in listed} - windows_of(Holder.OTHER_CLIENT)
    share = [pane for pane in listed if pane.window_id in ours and holders.get(pane.id) is not Holder.OTHER_CLIENT]
    return share, [pane for pane in listed if pane not in share]


def only_others(left: list[Pane]) -> Refused:
    return Refused(
        f"Session {SESSION!r} has only other clients' own panes ({', '.join(pane.id for pane in left)}), "
        "so it was left alone.",
        next_steps=[Step("name a pane by its id, if you mean it")],
    )


async def _refresh(term: Terminal, own: OwnPane) -> bool:
    """Whether the pane is still there, and its id still means it."""
    watch = term.known_watch(Target(own.pane.id))
    try:
        screen = (watch and await watch.unchanged_screen()) or await term.backend.look(own.pane.id)
    except NotFound:
        return False
    if same := _same_tmux(screen.pane, own.pane):
        own.pane = screen.pane
    return same


def _same_tmux(one: Pane, other: Pane) -> bool:
    return (one.server_pid, one.server_started) == (other.server_pid, other.server_started)


async def _active_pane(term: Terminal) -> Pane | None:
    return next(iter(targets.places_of(await term.backend.panes(), Target(session_name=SESSION))), None)


async def _is_kept(term: Terminal, own: OwnPane) -> bool:
    """Whether a command that waited for text still runs there. One that is about to end gets a moment."""
    if own.kept_for is None:
        return False
    job = None
    with suppress(TmuxMcpError):  # without its job, the pane's state decides
        job = await find_job(term, own.kept_for)
    if job and (job.pane_id, job.before.pane.pid) != (own.pane.id, own.pane.pid):
        job = None
    watch, give_up = term.watch(own.pane.id), term.until(timing.PROMPT_GRACE)
    observer = Observer(term, watch)
    with watch.in_use():
        while not (job and job.ended) and (observation := await observer.observe()):
            if observation.state.activity is Activity.PROMPT:
                break  # perhaps that of the ssh or the shell which the command started
            if time.monotonic() >= give_up:
                return not (job and job.ended)
            await watch.changed(timing.RECHECK)
    return False
