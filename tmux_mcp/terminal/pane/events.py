"""What can happen in a pane. Jobs change only through these."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.hooks import Verdict
from tmux_mcp.terminal.shell.markers import Kind, Marker, Markers

_PROMPT = re.compile(r"\d+x\d+_(\d+),1,(bash|zsh|fish),(.*)")


@dataclass(frozen=True, slots=True)
class Output:
    """Bytes that the pane printed, without our marks."""

    data: bytes


@dataclass(frozen=True)
class Hello:
    """A shell behind a relay has said which shell it is, and waits for its script."""

    nonce: str
    value: str


@dataclass(frozen=True)
class CommandStart:
    """A shell has begun the command with this nonce."""

    nonce: str
    previous_status: int = 0


@dataclass(frozen=True)
class Paused:
    """A hooked shell has taken the command with this nonce, and runs the person's hooks before its next start."""

    nonce: str


@dataclass(frozen=True)
class Prompt:
    """A hooked shell is at the prompt with this token."""

    token: str
    count: int
    dialect: Dialect
    folder: str


@dataclass(frozen=True)
class Answer:
    """A hooked shell has said what stands on its line."""

    nonce: str
    verdict: Verdict


@dataclass(frozen=True)
class CommandEnd:
    """The command with this nonce has ended, and all its output came before."""

    nonce: str
    exit_code: int | None


@dataclass(frozen=True)
class InFolder:
    """The shell that ran the command with this nonce is now in this folder."""

    nonce: str
    folder: str


class Loss(StrEnum):
    """Why output is missing, as the `lost` fact says it."""

    NONE_YET = ""  # the link is down, and the log goes on
    PIPE_TAKEN = "output_after_the_pipe_was_taken"
    LINK_DOWN = "output_while_the_link_was_down"
    OUTRAN_THE_LOG = "output_that_outran_the_log"
    LOG_BROKE = "output_that_the_log_could_not_take"
    LAGS = "output_that_had_not_arrived"
    NOT_KEPT = "output_that_is_no_longer_kept"
    LEFT_THE_SCROLLBACK = "start_of_output_left_the_scrollback"
    SCROLLED_AWAY = "part_of_the_answer_that_is_off_the_screen"
    REPEATS = "count_of_repeated_lines"


@dataclass(frozen=True)
class Gap:
    """Some of what the pane printed will never arrive."""

    what: Loss
    unless_pane_exited: bool = False  # the log seems to have ended with its pane


@dataclass(frozen=True)
class ScreenOutput:
    """All of a command's output so far, as the screen and its scrollback show it."""

    text: str
    from_start: bool


@dataclass(frozen=True)
class ScriptSent:
    """A command is on its way to the shell, which will also write the exit code to `receipt`."""

    ending: Ending
    receipt: Path | None = None
    in_doubt_since: float | None = None  # when it was sent, if nobody is waiting to see it start


@dataclass(frozen=True)
class Numbered:
    """A job has been given its id."""

    id: int
    stored: bool = True


@dataclass(frozen=True)
class Restored:
    """A job's result, as it was stored."""

    output: Transcript
    exit_code: int | None
    lost: str | None
    pane_exited: bool
    has_run: bool
    overran: bool


@dataclass(frozen=True)
class Replaying:
    """The events that follow lie in the past, or no longer do."""

    is_past: bool


@dataclass(frozen=True)
class SeemsOver:
    """A command appears to have ended, though its end mark has not come."""

    at: float


@dataclass(frozen=True)
class BusyAgain:
    """A command does not appear to have ended after all."""


@dataclass(frozen=True)
class NoMarkComing:
    """A command is over, or never began, and there is no end mark to wait for."""

    at_its_end: bool = False  # what came so far is known to be its own


@dataclass(frozen=True)
class PaneExited:
    """The pane's process has ended or been replaced."""

    exit_code: int | None = None
    replaced: bool = False  # so the log may have the new process's output too


@dataclass(frozen=True)
class SeenIn:
    """A job's pane is in this session. A policy that hides the session hides the job, also once the pane has gone."""

    session: str


@dataclass(frozen=True)
class Reported:
    """A reply has given the client a command's output so far."""

    earlier_lines: int | None = None  # instead: an earlier copy of this job had given this many


Event = (
    Output
    | Hello
    | CommandStart
    | Paused
    | Prompt
    | Answer
    | CommandEnd
    | InFolder
    | Gap
    | Numbered
    | Restored
    | Replaying
    | ScreenOutput
    | ScriptSent
    | SeemsOver
    | BusyAgain
    | NoMarkComing
    | PaneExited
    | SeenIn
    | Reported
)


def event_of(piece: bytes | Marker) -> Event:
    if isinstance(piece, bytes):
        return Output(piece)
    number = int(piece.value) if piece.value.isascii() and piece.value.isdigit() else None
    if piece.kind is Kind.FOLDER:
        return InFolder(piece.nonce, piece.value)
    if piece.kind is Kind.PAUSE:
        return Paused(piece.nonce)
    if piece.kind is Kind.ANSWER:
        return Answer(piece.nonce, Verdict(piece.value)) if piece.value in list(Verdict) else Output(b"")
    if piece.kind is Kind.PROMPT:
        found = _PROMPT.fullmatch(f"{piece.nonce},{piece.value}")
        return Prompt(piece.nonce, int(found[1]), Dialect(found[2]), found[3]) if found else Output(b"")
    if piece.kind is Kind.HELLO:
        return Hello(piece.nonce, piece.value)
    return CommandStart(piece.nonce, number or 0) if piece.kind is Kind.START else CommandEnd(piece.nonce, number)


def events_on_screen(markers: Markers, lines: list[str], *, started: bool) -> list[Event]:
    """For a command whose marks are printed as text, because the pane's output cannot be followed."""
    found = {
        marker.kind: (at, marker)
        for at, line in enumerate(lines)
        if markers.nonce in line and (marker := markers.on_line(line))
    }
    events = [event_of(marker) for _, marker in found.values()]
    if started or Kind.START in found or Kind.END in found:
        start = found[Kind.START][0] + 1 if Kind.START in found else 0
        end = found[Kind.END][0] if Kind.END in found else len(lines)
        events.insert(0, ScreenOutput("\n".join(lines[start:end]), from_start=Kind.START in found))
    return events
