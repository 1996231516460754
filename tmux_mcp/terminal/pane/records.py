"""Turns a job into what is stored of it, and back."""

import secrets
import time
from contextlib import suppress
from dataclasses import MISSING, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tmux_mcp.model import Mask, Pane, Screen, Status, cells
from tmux_mcp.store.jobs import OUTPUT_PREFIX, Beginning, Record, Result
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.output.spool import Extent, Spool
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane.events import Numbered, Restored, ScriptSent, SeenIn
from tmux_mcp.terminal.pane.job import Job, owner_of
from tmux_mcp.terminal.pane.typed_job import TypedJob
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import Markers
from tmux_mcp.terminal.shell.registry import SHELLS

if TYPE_CHECKING:
    from tmux_mcp.backends.logs.notes import Note

_COMMAND_CHARS = 10_000


def beginning_of(job: Job, place: str, log: str | None, offset: int, keep: int, mask: Mask) -> Beginning:
    pane = job.before.pane
    return Beginning(
        owner=owner_of(job.client),
        place=place,
        pane_id=pane.id,
        session=pane.session,
        server_pid=pane.server_pid,
        server_started=pane.server_started,
        pane_pid=pane.pid,
        shell_pid=job.shell_pid,
        command=stored_command(job.command, keep, mask),
        cwd=pane.cwd if job.shell_pid else None,
        started=time.time(),
        nonce=job.markers.nonce,
        ending=job.ending.name,
        prompt=prompts.before_cursor(job.before),
        alternate_screen=pane.alternate_screen,
        log=log,
        log_offset=offset,
        receipt=str(job.receipt) if job.receipt else None,
        keep=keep,
    )


def beginning_of_note(note: "Note", place: str, keep: int, mask: Mask) -> Beginning:
    """It belongs to this user, and so to no token over HTTP."""
    shells = {dialect.value: shell for dialect, shell in SHELLS.items()}
    ending = shells[note.shell].ending_of(note.command) if note.shell in shells else Ending.NONE
    return Beginning(
        owner="",
        place=place,
        pane_id=note.pane_id,
        session=note.sessions[0],
        server_pid=note.server_pid,
        server_started=note.server_started,
        pane_pid=note.pane_pid,
        shell_pid=int(note.token.partition("x")[0]),
        command=stored_command(note.command, keep, mask),
        cwd=note.cwd,
        started=note.started,
        nonce=note.token,
        ending=(Ending.NONE if ending is Ending.BY_ACCIDENT else ending).name,
        prompt="",
        alternate_screen=False,
        log=note.log,
        log_offset=0,
        receipt=f"{note.path}.end",
        keep=keep,
        later_sessions="".join(f"{each}\n" for each in note.sessions[1:]),
        note=note.path,
        outer_prompt=note.outer,
    )


def stored_command(command: str, keep: int, mask: Mask) -> str:
    """If no output is to be kept, neither is the command, which can say as much as its output."""
    return mask(command)[:_COMMAND_CHARS] if keep else ""


def output_name(job: Job) -> str:
    """Two servers may store the same job at once."""
    return f"{OUTPUT_PREFIX}{job.id}-{secrets.token_hex(4)}.txt"


def result_of(job: Job, beginning: Beginning, output: str | None) -> Result:
    assert job.status
    lost, ended = job.output.lost, job.ended_at
    if ended is None and job.receipt and job.read_receipt() is not None:
        with suppress(OSError):
            ended = max(job.receipt.stat().st_mtime, beginning.started)
    return Result(
        status=job.status,
        exit_code=job.exit_code,
        ended=ended,
        has_run=job.started,
        overran=job.overran,
        lost=job.lost,
        dropped_frames=job.output.dropped_frames,
        lost_lines=lost.newlines,
        lost_bytes=lost.size,
        lines=job.output.line_count - lost.newlines,
        bytes=job.output.size - lost.size,
        output=output,
        expires=(ended or time.time()) + (beginning.keep or timing.KEEP_OUTPUT),
    )


def job_of(record: Record, spool: Spool, output_folder: Path) -> Job:
    beginning, result = record.beginning, record.result
    markers = Markers(visible=not (beginning.log or beginning.note), nonce=beginning.nonce)
    kind = TypedJob if beginning.note else Job
    job = kind(beginning.owner, _screen_of(beginning), markers, spool, beginning.shell_pid, beginning.command)
    job.began_at = beginning.started
    if isinstance(job, TypedJob):
        job.outer = beginning.outer_prompt
    job.apply(Numbered(record.id))
    receipt = Path(beginning.receipt) if beginning.receipt else None
    job.apply(ScriptSent(Ending[beginning.ending], receipt, in_doubt_since=beginning.started))
    for session in beginning.sessions:
        job.apply(SeenIn(session))
    if result:
        output, pane_exited = _output_of(result, spool, output_folder), result.status == Status.PANE_EXITED
        job.apply(
            Restored(output, result.exit_code, result.lost, pane_exited, bool(result.has_run), bool(result.overran))
        )
    return job


def _output_of(result: Result, spool: Spool, folder: Path) -> Transcript:
    lost = Extent(result.lost_bytes, result.lost_bytes, result.lost_lines)
    if result.output:
        with suppress(OSError):
            return Transcript.stored(spool, folder / result.output, lost, result.dropped_frames)
    lost.add(Extent(result.bytes, result.bytes, result.lines))
    return Transcript.stored(spool, None, lost, 0)


def _screen_of(beginning: Beginning) -> Screen:
    """Of the screen before a job, only the prompt is stored. The rest is the person's."""
    empty: dict[Any, Any] = {str: "", int: 0, bool: False}
    blank = Pane(**{each.name: empty.get(each.type) for each in fields(Pane) if each.default is MISSING})  # type: ignore[arg-type]
    pane = replace(
        blank,
        id=beginning.pane_id,
        session=beginning.session,
        server_pid=beginning.server_pid,
        server_started=beginning.server_started,
        pid=beginning.pane_pid,
        cwd=beginning.cwd or "",
        alternate_screen=bool(beginning.alternate_screen),
        cursor_x=cells(beginning.prompt),
    )
    return Screen(pane, [beginning.prompt], [], 0, [])
