"""A job is one command that was run in a pane: its output, and how it ended."""

import itertools
from contextlib import suppress
from pathlib import Path

from tmux_mcp.errors import NotFound
from tmux_mcp.model import Facts, Screen, Status
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import Kind, Marker, MarkerReader, Markers

_JOBS_KEPT = 1000
_INTERRUPTED = 130


class Job:
    def __init__(self, client: str, before: Screen, markers: Markers, spool: Spool) -> None:
        self.id = 0
        self.client, self.before, self.markers = client, before, markers
        self.pane_id = before.pane.id
        self.output = Transcript(spool)
        self.shell_pid: int | None = None  # None for a shell on another machine
        self.receipt: Path | None = None
        self.ending = Ending.NONE
        self.hello: str | None = None
        self.previous_status: int | None = None
        self.exit_code: int | None = None
        self.ended = self.pane_exited = self.end_reported = self._interrupted = False
        self.seemed_over_at: float | None = None  # though no end marker had come
        self.lines_seen = 0
        self.lost: str | None = None  # what part of the output is missing, where it cannot be counted
        self._spool = spool
        self._reader = MarkerReader(markers.nonce)

    @property
    def started(self) -> bool:
        return self.previous_status is not None

    @property
    def status(self) -> Status | None:
        """None while it runs."""
        if not self.ended:
            return None
        if self.pane_exited:
            return Status.PANE_EXITED
        return Status.IDLE if self.exit_code is None else Status.FINISHED

    @property
    def caveats(self) -> Facts:
        return {
            "subshell": "state_did_not_last" if self.ending is Ending.BY_ACCIDENT else None,
            "markers": "visible" if self.markers.visible else None,
            "lost": self.lost,
            "note": "ended_without_exit_code" if self.status is Status.IDLE else None,
        }

    def count_as_started(self) -> None:
        """For when the start marker went unseen."""
        self.previous_status = self.previous_status or 0

    def feed(self, data: bytes) -> bytes:
        """Takes in the pane's stream. Returns what came after the command ended."""
        if self.markers.visible:
            return b""
        rest = b""
        for piece in self._reader.feed(data):
            if isinstance(piece, Marker):
                self._obey(piece)
            elif self.ended:
                rest += piece
            elif self.started:
                self.output.feed(piece)
                self._interrupted |= piece.startswith(b"^C")
        return rest

    def read_screen(self, lines: list[str]) -> None:
        """With visible markers, takes the output afresh from the screen and its scrollback."""
        found = {
            marker.kind: (at, marker)
            for at, line in enumerate(lines)
            if self.markers.nonce in line and (marker := self.markers.on_line(line))
        }
        if self.started or Kind.START in found or Kind.END in found:
            start = found[Kind.START][0] + 1 if Kind.START in found else 0
            end = found[Kind.END][0] if Kind.END in found else len(lines)
            self.lost = None if Kind.START in found else "start_of_output_left_the_scrollback"
            self.count_as_started()
            self.output.discard()
            self.output = Transcript.of(self._spool, "\n".join(lines[start:end]))
        for _, marker in found.values():
            self._obey(marker)

    def read_receipt(self) -> int | None:
        if self.receipt:
            with suppress(OSError, ValueError):
                return int(self.receipt.read_text())
        return None

    def end(self, exit_code: int | None) -> None:
        if not self.ended:
            self.ended, self.exit_code = True, exit_code
            self.output.close()
            if self.receipt:
                self.receipt.unlink(missing_ok=True)

    def end_unmarked(self) -> None:
        """The shell is gone or back at a prompt, and no end marker came."""
        code = self.previous_status if self.ending is Ending.LEAVES else self.read_receipt()
        # In bash, a command that assigns PROMPT_COMMAND drops the hook that would report a Ctrl-C.
        hook_lost = self._interrupted and self.shell_pid and self.ending is Ending.NONE and not self.pane_exited
        self.end(_INTERRUPTED if code is None and hook_lost else code)

    def _obey(self, marker: Marker) -> None:
        number = int(marker.value) if marker.value.isdigit() else None
        if marker.kind is Kind.HELLO:
            self.hello = marker.value
        elif marker.kind is Kind.START:
            self.previous_status = number or 0
        else:
            self.end(number)


class Jobs:
    """The latest jobs, by number."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._jobs: dict[int, Job] = {}

    def add(self, job: Job) -> None:
        job.id = next(self._numbers)
        self._jobs[job.id] = job
        if len(self._jobs) > _JOBS_KEPT and (old := next((j for j in self._jobs.values() if j.ended), None)):
            old.output.discard()
            del self._jobs[old.id]

    def get(self, number: int, client: str) -> Job:
        job = self._jobs.get(number)
        if job is None or job.client != client:
            raise NotFound(
                f"Job {number} not found. Use the job= number from a reply of tmux_run_command; "
                f"the last {_JOBS_KEPT} are kept while this server runs."
            )
        return job
