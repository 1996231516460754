"""One command that was run in a pane: its output, and how it ended."""

import time
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from tmux_mcp.model import Facts, Screen, Status
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane import events
from tmux_mcp.terminal.pane.events import Loss
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import MarkerReader, Markers

_INTERRUPTED = 130
_KEPT_WHILE_PAUSED = 1 << 20
_ENDS_ITS_SHELL = (Ending.LEAVES, Ending.REPLACES)
_THIS_USER = ("stdio", "cli")  # the callers that anyone who can read the store could be


class Phase(Enum):
    """How far a job has come."""

    STARTING = auto()  # typed, and the shell has not said that it began
    RUNNING = auto()
    SETTLING = auto()  # it seems over, and its end mark may yet come
    ENDED = auto()


def owner_of(client: str) -> str:
    """Jobs belong to the user on stdio and the command line, and to a token over HTTP."""
    return "" if client in _THIS_USER else client


class Job:
    """One command in one pane. Only `apply` changes it."""

    def __init__(
        self,
        client: str,
        before: Screen,
        markers: Markers,
        spool: Spool,
        shell_pid: int | None = None,
        command: str = "",
    ) -> None:
        self.id, self.is_stored, self.command = 0, True, command
        self.client, self.before, self.markers = client, before, markers
        self.pane_id = before.pane.id
        self.shell_pid = shell_pid  # None for a shell behind a relay
        self.phase, self.began_at = Phase.STARTING, time.time()
        self.output = Transcript(spool)
        self.ending = Ending.NONE
        self.receipt: Path | None = None
        self.sent_at: float | None = None  # set only while it is in doubt whether it will start
        self.hello: str | None = None
        self.previous_status: int | None = None
        self.seemed_over_at: float | None = None
        self.exit_code: int | None = None
        self.ended_at: float | None = None  # None if it was learnt afterwards
        self.folder: str | None = None  # the shell's, at the end
        self.pane_exited = False
        self.overran = False  # its end could not be placed in the log
        self.sessions = {before.pane.session}
        self.lost: str | None = None  # what part of the output is missing, where it cannot be counted
        self.lines_seen, self.end_reported = 0, False  # by the client
        self._sent = self._paused = self._interrupted = self._is_past = self._lost_only_with_pane = False
        self._spool, self._while_paused = spool, b""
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
        no_code = "ended_without_exit_code" if self.started or self.markers.visible else "never_started"
        return {
            "subshell": "state_did_not_last" if self.ending is Ending.BY_ACCIDENT else None,
            "markers": "visible" if self.markers.visible else None,
            "lost": self.lost,
            "note": no_code if self.status is Status.IDLE else None,
            "extra": "may_include_later_output" if self.overran else None,
            "stored": None if self.is_stored else "no",
        }

    def belongs_to(self, client: str) -> bool:
        return owner_of(client) == owner_of(self.client)

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Numbered(number, stored):
                self.id, self.is_stored = number, stored
            case events.SeenIn(session):
                self.sessions.add(session)
            case events.Reported(int(earlier_lines)):
                self.lines_seen = earlier_lines
            case events.Reported() if self.ended:
                self.end_reported = True
            case events.Reported():
                self.lines_seen = self.output.line_count  # its last line is shown again, as it may yet grow
            case _ if self.ended:
                pass
            case events.Output(data) if self.started and not (self.markers.visible or self._paused):
                self.output.feed(data)
                self._interrupted |= data.startswith(b"^C")
            case events.Output(data) if self._paused and len(self._while_paused) < _KEPT_WHILE_PAUSED:
                self._while_paused += data
            case events.ScreenOutput(text, from_start):
                self._start(0)
                self.lost = None if from_start else Loss.LEFT_THE_SCROLLBACK
                self.output.discard()
                self.output = Transcript.of(self._spool, text)
            case events.Gap(what, unless_pane_exited) if what and not self.markers.visible:
                self._lost_only_with_pane = unless_pane_exited and not self.lost
                self.lost, self._paused = self.lost or what, False
                if self._sent:  # its start mark may be among what is missing
                    self._start(0)
            case events.ScriptSent(ending, receipt, in_doubt_since):
                self.ending, self.receipt, self.sent_at, self._sent = ending, receipt, in_doubt_since, True
                self.hello = None  # that is answered, and another line may have to say it again
            case events.Replaying(is_past):
                self._is_past = is_past
            case events.Restored(output, exit_code, lost, pane_exited, has_run, overran):
                self.overran = overran
                self.phase, self.previous_status = Phase.ENDED, 0 if has_run else None
                self.output, self.exit_code, self.lost, self.pane_exited = output, exit_code, lost, pane_exited
            case events.InFolder(self.markers.nonce, folder):
                self.folder = folder or None
            case events.Hello(self.markers.nonce, value):
                self.hello = value
            case events.CommandStart(self.markers.nonce, previous_status):
                self._start(previous_status)
                self._paused, self._while_paused = False, b""
            case events.Paused(self.markers.nonce):
                self._start(0)
                self._paused = True
            case events.SeemsOver(at) if self.phase is Phase.RUNNING:
                self.phase, self.seemed_over_at = Phase.SETTLING, at
            case events.BusyAgain() if self.phase is Phase.SETTLING:
                self.phase, self.seemed_over_at = Phase.RUNNING, None
            case events.CommandEnd(self.markers.nonce, exit_code):
                self._start(0)
                if self._paused:  # no start mark came, so all that follows the command's echo is its output
                    self.output.feed(
                        b"".join(self._while_paused.split(b"\n", self.command.strip().count("\n") + 1)[1:][-1:])
                    )
                self._end(exit_code)
            case events.Hello() | events.CommandStart() | events.Paused() if (
                self.started and self.ending in _ENDS_ITS_SHELL
            ):
                self._end_unmarked(at_its_end=False)  # the shell that came after it has taken a command
            case events.NoMarkComing(at_its_end):
                self._end_unmarked(at_its_end=at_its_end)
            case events.PaneExited(exit_code, replaced):
                self.lost = None if self._lost_only_with_pane else self.lost
                self.pane_exited, self.overran = True, replaced and self.started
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
        self.ended_at = None if self._is_past else time.time()

    def _end_unmarked(self, *, at_its_end: bool) -> None:
        if self.markers.visible and not self.started and self.sent_at:
            self.lost = Loss.LEFT_THE_SCROLLBACK
        # A receipt means that the end mark is printed too, and so only a gap can have hidden it.
        self.overran = self.started and not (at_its_end or self.lost or self.read_receipt() is not None)
        self._end(self._unmarked_exit_code())

    def _unmarked_exit_code(self) -> int | None:
        if not self.started:
            return None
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
