"""Stores each job as it begins and ends, so that any server can take it up or read it."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tmux_mcp.backends.logs.protocol import LogReader, PaneLogs
from tmux_mcp.errors import BackendFailure, StoreFailure, TmuxMcpError
from tmux_mcp.model import Mask
from tmux_mcp.store.scratch import Scratch
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.output.spool import MEGABYTE, Spool
from tmux_mcp.terminal.pane.events import Numbered, Reported, SeenIn
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.jobs import Jobs
from tmux_mcp.terminal.shell.hooks import shell_of

if TYPE_CHECKING:
    from tmux_mcp.backends.logs.notes import Note, Notes
    from tmux_mcp.store.jobs import Beginning, JobStore, Record

logger = logging.getLogger(__name__)

_ALL_OUTPUT_BYTES = 256 * MEGABYTE
_READ_AFRESH = ""  # the name of no file, for a job in memory that differs from the stored one


class History:
    """The stored jobs of one terminal. Commands still run if the store fails; their jobs are then only in memory."""

    def __init__(
        self,
        jobs: Jobs,
        spool: Spool,
        scratch: Scratch,
        logs: PaneLogs | None,
        state_folder: Callable[[], Path],
        *,
        place: str = "",
        keep: int = timing.KEEP_OUTPUT,
    ) -> None:
        """`place` names the terminal to other servers; without one, no job is stored.

        `keep` is the seconds for which output outlasts its job.
        """
        self.place, self.keep = place, keep
        self._jobs, self._spool, self._scratch, self._logs = jobs, spool, scratch, logs
        self._state_folder = state_folder
        self._mask: Mask = str
        self._unfinished: dict[int, Beginning] = {}  # of the jobs in memory
        self._files: dict[int, str | None] = {}  # where the output of a job in memory was last known to be
        self._storing: set[asyncio.Task[None]] = set()
        self._sweep_due = 0.0
        self._sweeper: asyncio.TimerHandle | None = None
        self._last_stored, self._last_unstored, self._last_trouble = 0, 0, ""

    @cached_property
    def store(self) -> "JobStore":
        from tmux_mcp.store.jobs import JobStore  # SQLite is loaded when first needed

        return JobStore(self._state_folder())

    @cached_property
    def notes(self) -> "Notes | None":
        """Of the lines that the person typed, until they are stored here."""
        from tmux_mcp.backends.logs.notes import Notes

        files = self._logs.files if self._logs and self.place else None
        return Notes(files.note_files(), self.store.output_folder) if files else None

    def mask_with(self, mask: Mask) -> None:
        """Keeps the secrets that it hides out of stored commands and output."""
        self._mask = mask

    def log_homes(self) -> Iterator[Path]:
        """Where a pane's log may go, best first."""
        with suppress(OSError):
            yield self.store.make_output_folder()
        with suppress(BackendFailure):
            yield self._scratch.path("")

    async def begin(self, job: Job, log: LogReader | None, offset: int) -> None:
        """Numbers a job. Call it before the shell gets the command, so that nothing runs unrecorded."""
        from tmux_mcp.terminal.pane.records import beginning_of

        beginning = beginning_of(job, self.place, log.folder if log else None, offset, self.keep, self._mask)
        try:
            job.apply(Numbered(await self.store.add(beginning, self._last_stored) if self.place else 0))
            self._last_stored = job.id
        except StoreFailure as failure:
            self._report(failure)
            # The time in milliseconds, which is far from any stored id and from another server's.
            self._last_unstored = max(self._last_unstored + 1, time.time_ns() // 1_000_000)
            job.apply(Numbered(self._last_unstored, stored=False))
        self._jobs.add(job)
        self._unfinished[job.id] = beginning

    async def number(self, notes: "list[Note]") -> "list[Record]":
        """A line that is already stored keeps its record, also where an agent typed it."""
        from tmux_mcp.terminal.pane.records import beginning_of_note

        beginnings = [beginning_of_note(note, self.place, self.keep, self._mask) for note in notes]
        records = await self.store.add_once(beginnings, self._last_stored)
        self._last_stored = max([self._last_stored, *(each.id for each in records)])
        return records

    def knows(self, number: int) -> bool:
        return self._jobs.find(number) is not None

    async def abandon(self, job: Job, log: LogReader | None) -> None:
        """For a command that never reached the shell, whether or not it was numbered."""
        if self._unfinished.pop(job.id, None):
            self._jobs.remove(job)
            with suppress(StoreFailure):
                await self.store.remove(job.id) if self.place else None
        await self._release(log.folder if log else None, job.markers.nonce, job.receipt)

    def ended(self, job: Job) -> None:
        """Stores the result, off the path of the reply. Until then, the pane's log has it."""
        if job.id in self._unfinished:
            self._in_background(self._store_result(job))

    async def store_now(self, job: Job, record: "Record", note: "Note") -> bool:
        """For a job from `job_of` that has ended. Returns whether its note is no longer needed."""
        self.take_up(job, record)
        self._in_background(self._store_result(job, note))
        await self.flush()
        return job.id in self._files

    async def record(self, number: int) -> "Record | None":
        record, known = await self.store.get(number), self._jobs.find(number)
        if record is None or (known and known.markers.nonce != record.beginning.nonce):
            return None  # a store that was removed starts its ids afresh
        return record if record.beginning.place == self.place else None

    async def records(self) -> "list[Record]":
        """Those of every terminal, oldest first."""
        await self.flush()
        await self._sweep()
        return await self.store.everything()

    async def unknown_unfinished(self, pane_id: str) -> "list[Record]":
        """A pane's jobs that another server began, and that have no result yet."""
        try:
            return [each for each in await self.store.unfinished(self.place, pane_id) if not self._jobs.find(each.id)]
        except StoreFailure as failure:
            self._report(failure)
            return []

    async def may_have_used(self, pane_id: str, shell_pid: int | None) -> bool:
        """Whether any server may have given that shell a command. None stands for any shell behind a relay."""
        try:
            return await self.store.has_job_in(self.place, pane_id, shell_pid)
        except StoreFailure:
            return True

    def job_of(self, record: "Record") -> Job:
        """One that has no result yet comes back as it was before it began, to be replayed."""
        from tmux_mcp.terminal.pane.records import job_of

        known, file = self._jobs.find(record.id), record.result.output if record.result else None
        if known and self._files.get(record.id) == file:
            return known
        job = job_of(record, self._spool, self.store.output_folder)
        if known:
            job.apply(Reported(known.lines_seen))
        return job

    def take_up(self, job: Job, record: "Record") -> None:
        """Keeps a job from `job_of` in memory, and stores its result when that comes."""
        self._jobs.add(job)
        if record.result:
            self._files[job.id] = record.result.output
        else:
            self._unfinished[job.id] = record.beginning

    async def note_session(self, job: Job, session: str) -> None:
        if session not in job.sessions:
            job.apply(SeenIn(session))
            await self._store_session(job, session)

    def is_stored(self, job: Job) -> bool:
        """Whether the store has the last word on this job, which may since have been forgotten."""
        return job.id in self._files

    async def forget(self) -> int:
        """Removes the jobs and logs of every terminal. Returns how many jobs there were."""
        from tmux_mcp.backends.logs.local import sweep

        for record in await self.store.unfinished(self.place):
            await self._release(record.beginning.log, record.beginning.nonce, None)
        noted = await self.notes.forget() if self.notes else set()
        noted -= {each.beginning.nonce for each in await self.store.everything()} if noted else set()
        sweep(self.store.output_folder, everything=True)
        return len(noted) + await self.store.forget()

    async def flush(self) -> None:
        while self._storing:
            await asyncio.wait(self._storing)

    async def close(self) -> None:
        await self.flush()
        if self._sweeper:
            self._sweeper.cancel()
        if "store" in vars(self):
            self.store.close()

    async def _store_result(self, job: Job, note: "Note | None" = None) -> None:
        """A caller that gives the job's note removes it too."""
        from tmux_mcp.terminal.pane.records import output_name, result_of

        await asyncio.sleep(0 if note else timing.AFTER_REPLY)
        if (beginning := self._unfinished.pop(job.id, None)) is None:
            return
        if job.is_stored and self.place:
            await self._complete_from_note(job, beginning, note)
            for session in job.sessions.difference(beginning.sessions):
                await self._store_session(job, session)
            path = self.store.output_folder / output_name(job)
            saved = bool(beginning.keep and job.output.size) and await self._save(job, path)
            result = result_of(job, beginning, path.name if saved else None)
            try:
                is_ours = await self.store.finish(job.id, beginning.nonce, result)
            except StoreFailure as failure:
                self._report(failure)
                path.unlink(missing_ok=True)
                return  # the log is kept, for a server that can store it
            if is_ours or beginning.keep:
                self._files[job.id] = result.output if is_ours else _READ_AFRESH
            if saved:
                self._switch_to(path, job) if is_ours else path.unlink(missing_ok=True)
        if not beginning.note:
            await self._release(beginning.log, beginning.nonce, job.receipt)
        if note is None and shell_of(beginning.nonce) and self.notes:  # typed at a prompt, by the person or an agent
            with suppress(TmuxMcpError):
                await self.notes.remove_for([beginning.nonce])
        if self.place and (job.output.size > MEGABYTE or time.monotonic() > self._sweep_due):
            await self._sweep()

    async def _complete_from_note(self, job: Job, beginning: "Beginning", note: "Note | None") -> None:
        """The shell may have noted more since the job got its id."""
        from tmux_mcp.terminal.pane.records import stored_command

        with suppress(TmuxMcpError):
            if beginning.note and self.notes and (note := note or await self.notes.at(beginning.note)):
                job.sessions.update(note.sessions)
                if note.exit_code is not None:
                    job.exit_code, job.ended_at = note.exit_code, note.ended
                if "\n" in note.command:
                    await self.store.set_command(job.id, stored_command(note.command, beginning.keep, self._mask))

    def _switch_to(self, path: Path, job: Job) -> None:
        """Frees the job's temporary files. Masked text lies at other offsets, and so is read afresh instead."""
        if self._mask is str:
            job.output.moved_to(path)
        else:
            self._files[job.id] = _READ_AFRESH

    async def _store_session(self, job: Job, session: str) -> None:
        if job.is_stored and self.place:
            with suppress(StoreFailure):
                await self.store.add_session(job.id, session)

    async def _save(self, job: Job, path: Path) -> bool:
        output, lost = job.output, job.output.lost.size
        try:
            self.store.make_output_folder()
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                for block in output.blocks():
                    file.write(self._mask(block).encode())
                    await asyncio.sleep(0)
        except (OSError, BackendFailure):
            lost = -1
        if lost != output.lost.size:  # or some of it had to make room meanwhile
            path.unlink(missing_ok=True)
        return lost == output.lost.size

    async def _release(self, log: str | None, nonce: str, receipt: Path | None) -> None:
        if log and self._logs and self._logs.files:
            with suppress(TmuxMcpError):
                await self._logs.files.release(log, nonce)
        elif receipt:
            receipt.unlink(missing_ok=True)

    async def _sweep(self) -> None:
        from tmux_mcp.backends.logs.local import sweep
        from tmux_mcp.backends.logs.note_files import tidy

        pause = min(self.keep or timing.SWEEP, timing.SWEEP)
        self._sweep_due = time.monotonic() + pause
        if self._sweeper:
            self._sweeper.cancel()
        self._sweeper = asyncio.get_running_loop().call_later(pause, lambda: self._in_background(self._sweep()))
        with suppress(StoreFailure):
            await self.store.get(1)  # the logs of a store that cannot be read are left alone too
            removed, log_bytes = sweep(self.store.output_folder)
            noted_bytes = tidy(self.store.output_folder, self.keep or timing.KEEP_OUTPUT)
            await self.store.sweep(_ALL_OUTPUT_BYTES - log_bytes - noted_bytes, removed)

    def _in_background(self, work: Coroutine[object, object, None]) -> None:
        task = asyncio.create_task(work)
        self._storing.add(task)
        task.add_done_callback(self._storing.discard)

    def _report(self, failure: StoreFailure) -> None:
        if failure.cause != self._last_trouble:
            self._last_trouble = failure.cause
            logger.warning("Jobs will not outlast this server. %s", failure.cause)
