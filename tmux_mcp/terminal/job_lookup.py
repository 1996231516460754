"""Finds jobs, whichever server began them."""

from contextlib import suppress
from typing import TYPE_CHECKING

from tmux_mcp.backends.logs.protocol import logs_of
from tmux_mcp.errors import BackendFailure
from tmux_mcp.model import Pane
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.pane.job import Job, owner_of
from tmux_mcp.terminal.pane.jobs import no_job
from tmux_mcp.terminal.pane.stream import PaneStream
from tmux_mcp.terminal.terminal import Terminal

if TYPE_CHECKING:
    from tmux_mcp.store.jobs import Record


async def find_job(term: Terminal, number: int) -> Job:
    """One of the caller's. If it still runs, this server follows it from now on."""
    known = term.jobs.find(number)
    if known and not term.history.is_stored(known):
        return term.jobs.get(number, term.client)
    record = await term.history.record(number)
    if record and record.result is None and record.beginning.owner == owner_of(term.client):
        await term.watch(record.beginning.pane_id).take_up_jobs()
        if job := term.jobs.find(number):
            return job
        record = await term.history.record(number)
    if record is None or record.result is None or record.beginning.owner != owner_of(term.client):
        raise no_job(number)
    job = term.history.job_of(record)
    term.history.take_up(job, record)
    return job


async def running_jobs(term: Terminal, pane: Pane) -> list[Job]:
    """Outermost first."""
    watch = term.watch(pane.id)
    await watch.take_up_jobs()
    return list(watch.jobs)


async def current_records(term: Terminal, *, of_everyone: bool = False) -> "list[Record]":
    """Oldest first, after finding out whether those with no result yet have ended."""

    async def records() -> "list[Record]":
        mine = term.history.place, owner_of(term.client)
        stored = await term.history.records()
        return [each for each in stored if of_everyone or (each.beginning.place, each.beginning.owner) == mine]

    if of_everyone or not owner_of(term.client):
        with suppress(*([BackendFailure] if of_everyone else [])):
            await _take_in_notes(term)
    before = await records()
    running = [each.beginning for each in before if each.result is None and each.beginning.place == term.history.place]
    for pane_id in dict.fromkeys(each.pane_id for each in running):
        watch = term.watch(pane_id)
        with watch.in_use(), suppress(*([BackendFailure] if of_everyone else [])):
            await watch.take_up_jobs()
            if watch.jobs and (observation := await Observer(term, watch).observe()) and watch.jobs:
                await watch.stream.catch_up(observation.screen.pane)
    return await records() if running else before


async def _take_in_notes(term: Terminal) -> None:
    """Stores what the person has typed in shells with `shell-init`."""
    notes = term.history.notes
    if notes and (found := await notes.all()):
        from tmux_mcp.terminal.pane.noted import import_notes

        pane = next(iter(await term.backend.panes()), None)
        await import_notes(term.history, notes, found, pane, PaneStream(logs_of(term.backend), "", lambda event: None))
