"""One command that was run in a pane: its output, and how it ended."""

from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from tmux_mcp.model import Facts, Screen, Status
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane import events
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import MarkerReader, Markers

_INTERRUPTED = 130


class Phase(Enum):
    """How far a job has come."""

    STARTING = auto()  # typed, and the shell has not said that it began
    RUNNING = auto()
    SETTLING = auto()  # it seems over, and its end mark may yet come
    ENDED = auto()


class Job:
    """One command in one pane. Only `apply` changes it."""

    def __init__(
        self, client: str, before: Screen, markers: Markers, spool: Spool, shell_pid: int | None = None
    ) -> None:
        self.id = 0
        self.client, self.before, self.markers = client, before, markers
        self.pane_id = before.pane.id
        self.shell_pid = shell_pid  # None for a shell behind a relay
        self.phase = Phase.STARTING
        self.output = Transcript(spool)
        self.ending = Ending.NONE
        self.receipt: Path | None = None
        self.hello: str | None = None
        self.previous_status: int | None = None
        self.seemed_over_at: float | None = None
        self.exit_code: int | None = None
        self.pane_exited = False
        self.lost: str | None = None  # what part of the output is missing, where it cannot be counted
        self.lines_seen, self.end_reported = 0, False  # by the client
        self._interrupted = False
        self._spool = spool
        self._reader = MarkerReader(markers.nonce)

    @property
    def started(self) -> bool:
        return self.previous_status is not None

    @property
    def ended(self) -> bool:
        return self.phase is Phase.ENDED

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

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Reported() if self.ended:
                self.end_reported = True
            case events.Reported():
                self.lines_seen = self.output.line_count  # its last line is shown again, as it may yet grow
            case _ if self.ended:
                pass
            case events.Output(data) if self.started and not self.markers.visible:
                self.output.feed(data)
                self._interrupted |= data.startswith(b"^C")
            case events.ScreenOutput(text, from_start):
                self._start(0)
                self.lost = None if from_start else "start_of_output_left_the_scrollback"
                self.output.discard()
                self.output = Transcript.of(self._spool, text)
            case events.Gap(what) if not self.markers.visible:
                self.lost = what
            case events.ScriptSent(ending, receipt):
                self.ending, self.receipt = ending, receipt
            case events.Hello(self.markers.nonce, value):
                self.hello = value
            case events.CommandStart(self.markers.nonce, previous_status):
                self._start(previous_status)
            case events.SeemsOver(at) if self.phase is Phase.RUNNING:
                self.phase, self.seemed_over_at = Phase.SETTLING, at
            case events.BusyAgain() if self.phase is Phase.SETTLING:
                self.phase, self.seemed_over_at = Phase.RUNNING, None
            case events.CommandEnd(self.markers.nonce, exit_code):
                self._end(exit_code)
            case events.NoMarkComing():
                self._end(self._unmarked_exit_code())
            case events.PaneExited(exit_code):
                self.pane_exited, self.lost = True, self.lost if self.markers.visible else None
                self._end(exit_code)

    def read_receipt(self) -> int | None:
        if self.receipt:
            with suppress(OSError, ValueError):
                return int(self.receipt.read_text())
        return None

    def _start(self, previous_status: int) -> None:
        self.previous_status = previous_status or self.previous_status or 0
        if self.phase is Phase.STARTING:
            self.phase = Phase.RUNNING

    def _end(self, exit_code: int | None) -> None:
        self.phase, self.exit_code = Phase.ENDED, exit_code
        self.output.close()
        if self.receipt:
            self.receipt.unlink(missing_ok=True)

    def _unmarked_exit_code(self) -> int | None:
        code = self.previous_status if self.ending is Ending.LEAVES else self.read_receipt()
        # In bash, a command that assigns PROMPT_COMMAND drops the hook that would report a Ctrl-C.
        hook_lost = self._interrupted and self.shell_pid and self.ending is Ending.NONE
        return _INTERRUPTED if code is None and hook_lost else code

    # Released ways to apply an event.

    def count_as_started(self) -> None:
        self.apply(events.CommandStart(self.markers.nonce))

    def feed(self, data: bytes) -> bytes:
        """Returns what came after the command ended."""
        rest = b""
        for piece in () if self.markers.visible else self._reader.feed(data):
            rest += piece if self.ended and isinstance(piece, bytes) else b""
            self.apply(events.event_of(piece))
        return rest

    def read_screen(self, lines: list[str]) -> None:
        for event in events.events_on_screen(self.markers, lines, started=self.started):
            self.apply(event)

    def end(self, exit_code: int | None) -> None:
        self.apply(events.CommandEnd(self.markers.nonce, exit_code))

    def end_unmarked(self) -> None:
        self.apply(events.NoMarkComing())
