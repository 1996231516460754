"""Makes stored jobs of the notes that shells with `shell-init` have left."""

import os
import time

import anyio
import anyio.lowlevel

from tmux_mcp.backends.logs.notes import Note, Notes, Sifted
from tmux_mcp.model import Pane
from tmux_mcp.store.jobs import Record
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.pane.events import CommandStart, Gap, Loss, NoMarkComing, Replaying, event_of
from tmux_mcp.terminal.pane.history import History
from tmux_mcp.terminal.pane.stream import PaneStream
from tmux_mcp.terminal.pane.typed_job import TypedJob
from tmux_mcp.terminal.shell.markers import Kind, Marker, MarkerReader

_PIECE_BYTES = 1 << 19
_ATTEMPTS = 3
_NOTES_AT_ONCE = 50  # each question costs a round trip under --ssh


async def import_notes(history: History, notes: Notes, found: list[Note], pane: Pane | None, idle: PaneStream) -> None:
    """Numbers the notes of this terminal, and stores the results of those that are whole.

    `pane` is any of the terminal's. `idle` is a stream that is not open, so that no pane is watched for this.
    """
    oldest = time.time() - (history.keep or timing.KEEP_OUTPUT)
    ours = [note for note in found if _is_of(note, history.place, pane)]
    fresh = [note for note in ours if note.ended is None or note.ended >= oldest]
    spent = [note.token for note in ours if note.ended is not None and note.ended < oldest]
    ended = []
    for note, record in zip(fresh, await history.number(fresh), strict=True):
        if note.ended is not None and (record.result or not record.beginning.note):  # or an agent typed it
            spent.append(note.token)
        elif note.exit_code is not None and not history.knows(record.id):
            ended.append((note, record))
    await notes.remove_for(spent)
    for start in range(0, len(ended), _NOTES_AT_ONCE):
        await _store(history, notes, ended[start : start + _NOTES_AT_ONCE], idle)


async def _store(history: History, notes: Notes, ended: list[tuple[Note, Record]], idle: PaneStream) -> None:
    """One whose end has yet to reach the log is left for a watch on its pane."""
    outputs, stored = await notes.outputs([note.path for note, _ in ended]), []
    for (note, record), output in zip(ended, outputs, strict=True):
        job = await _from_note(history, record, note, output)
        if not job.ended:
            job.output.discard()
            job = await rebuilt(history, idle, record, may_lag=True)
        if not job.ended or history.knows(record.id):
            job.output.discard()
        elif await history.store_now(job, record, note):
            stored.append(note.token)
    await notes.remove_for(stored)


async def rebuilt(history: History, stream: PaneStream, record: Record, *, may_lag: bool = False) -> TypedJob:
    """The job as of the stream's position, from the output in its note and then from the log."""
    notes, log = history.notes, record.beginning.log
    assert notes
    attempts = _ATTEMPTS
    while True:
        before, attempts = await _settled(notes, log), attempts - 1
        job = await _read(history, notes, stream, record, before.offset, may_lag)
        if log is None or await notes.sifted(log) == before:
            return job
        if not attempts:
            job.lost = job.lost or Loss.LAGS
            return job
        job.output.discard()  # the log was sifted meanwhile


async def _read(
    history: History, notes: Notes, stream: PaneStream, record: Record, offset: int, may_lag: bool
) -> TypedJob:
    began = record.beginning
    assert began.note
    note, (output,) = await notes.at(began.note), await notes.outputs([began.note])
    job = await _from_note(history, record, note, output)
    if began.log and not job.ended:
        await stream.replay(began.log, offset, job.apply, lambda: job.ended)
    is_followed = stream.log is not None and stream.log.folder == began.log
    is_due = is_followed or (may_lag and job.lost == Loss.LAGS)
    if note is None or (note.exit_code is not None and not is_due):
        job.apply(NoMarkComing(at_its_end=True))
    if not job.has_seen_its_start and time.time() - began.started > timing.LOG_PATIENCE:
        job.apply(Gap(Loss.NOT_KEPT))
    return job


async def _from_note(history: History, record: Record, note: Note | None, output: bytes) -> TypedJob:
    job = history.job_of(record)
    assert isinstance(job, TypedJob)
    job.noted_code = note.exit_code if note else None
    job.apply(Replaying(True))
    await _feed(job, output)
    if record.beginning.log is None:
        job.apply(Gap(Loss.PIPE_TAKEN))
        if job.noted_code is not None:
            job.apply(NoMarkComing(at_its_end=True))
    return job


async def _feed(job: TypedJob, output: bytes) -> None:
    marks, is_first = MarkerReader(), True
    for start in range(0, len(output), _PIECE_BYTES):
        for piece in filter(None, marks.feed(output[start : start + _PIECE_BYTES])):
            if is_first and not (isinstance(piece, Marker) and piece.kind is Kind.START):
                job.apply(CommandStart(job.markers.nonce))
                job.apply(Gap(Loss.NOT_KEPT))
            is_first = False
            job.apply(event_of(piece))
        await anyio.lowlevel.checkpoint()


async def _settled(notes: Notes, log: str | None) -> Sifted:
    give_up = time.monotonic() + timing.LOG_PATIENCE
    while log:
        sifted = await notes.sifted(log)
        if not sifted.is_moving or time.monotonic() > give_up:
            return sifted
        await anyio.sleep(timing.RECHECK)
    return Sifted(0, is_moving=False)


def _is_of(note: Note, place: str, pane: Pane | None) -> bool:
    """A tmux that has ended is known only by its socket, and one on another machine only by its process."""
    is_running = pane is not None and (pane.server_pid, pane.server_started) == (note.server_pid, note.server_started)
    return is_running or os.path.realpath(note.socket) == place
