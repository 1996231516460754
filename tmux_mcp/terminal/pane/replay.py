"""Works out what became of a job that another server began."""

from typing import TYPE_CHECKING

from tmux_mcp.model import Pane
from tmux_mcp.terminal.pane.events import CommandEnd, Event, NoMarkComing, PaneExited, Replaying, SeenIn
from tmux_mcp.terminal.pane.history import History
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.stream import PaneStream

if TYPE_CHECKING:
    from tmux_mcp.store.jobs import Record


def is_in(record: "Record", pane: Pane | None) -> bool:
    """Whether the pane that has the job's pane's id is still the one that it ran in."""
    return pane is not None and record.beginning.is_in_tmux_of(pane) and pane.pid == record.beginning.pane_pid


async def replayed(history: History, stream: PaneStream, record: "Record", pane: Pane | None) -> Job | None:
    """The job if it still runs, as of the stream's position. Call it while the stream is paused."""
    began = record.beginning
    job = await (_from_note if began.note else _from_log)(history, stream, record)
    if job.lost:
        # The server that began it may have just stored it, and so let its log go.
        now = await history.record(record.id)
        if now is None or now.result:
            job.output.discard()
            return None
        if job.read_receipt() is not None and not (stream.log and stream.log.folder == began.log):
            job.apply(NoMarkComing())
    same_id = pane if pane and began.is_in_tmux_of(pane) else None
    if same_id:
        job.apply(SeenIn(same_id.session))
    if not is_in(record, pane):
        job.apply(PaneExited(job.read_receipt(), replaced=same_id is not None))
    job.apply(Replaying(False))
    history.take_up(job, record)
    if job.ended:
        history.ended(job)
        return None
    return job


async def _from_log(history: History, stream: PaneStream, record: "Record") -> Job:
    job, began = history.job_of(record), record.beginning
    job.apply(Replaying(True))
    if began.log:
        earlier = await history.store.earlier_nonces(record)

        def apply(event: Event) -> None:
            ends_outer_job = job.started and isinstance(event, CommandEnd) and event.nonce in earlier
            job.apply(NoMarkComing(at_its_end=True) if ends_outer_job else event)

        await stream.replay(began.log, began.log_offset, apply, lambda: job.ended)
    return job


async def _from_note(history: History, stream: PaneStream, record: "Record") -> Job:
    from tmux_mcp.terminal.pane.noted import rebuilt

    return await rebuilt(history, stream, record)
