"""What can happen in a pane. Jobs change only through these."""

from dataclasses import dataclass
from pathlib import Path

from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import Kind, Marker, Markers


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
class CommandEnd:
    """The command with this nonce has ended, and all its output came before."""

    nonce: str
    exit_code: int | None


@dataclass(frozen=True)
class Gap:
    """Some of what the pane printed will never arrive. `what` is the value of the `lost` fact."""

    what: str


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


@dataclass(frozen=True)
class PaneExited:
    """The pane's process has ended or been replaced."""

    exit_code: int | None = None


@dataclass(frozen=True)
class Reported:
    """A reply has given the client a command's output so far."""


Event = (
    Output
    | Hello
    | CommandStart
    | CommandEnd
    | Gap
    | ScreenOutput
    | ScriptSent
    | SeemsOver
    | BusyAgain
    | NoMarkComing
    | PaneExited
    | Reported
)


def event_of(piece: bytes | Marker) -> Event:
    if isinstance(piece, bytes):
        return Output(piece)
    number = int(piece.value) if piece.value.isascii() and piece.value.isdigit() else None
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
