"""Defines the plain values that every layer shares."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple


class Risk(StrEnum):
    """The most that a tool can do."""

    READ = "read"
    WRITE = "write"
    EXECUTE = "execute"
    DESTRUCTIVE = "destructive"

    @property
    def severity(self) -> str:
        return {"read": "low", "write": "medium", "execute": "high", "destructive": "critical"}[self]


class Status(StrEnum):
    """Why a call that runs, types or waits came back."""

    FINISHED = "finished"
    MATCHED = "matched"
    IDLE = "idle"
    RUNNING = "running"
    NEEDS_INPUT = "needs_input"
    NEEDS_SECRET = "needs_secret"
    FULLSCREEN = "fullscreen"
    PANE_EXITED = "pane_exited"
    SENT = "sent"
    ERROR = "error"  # in one pane of many


class Answer(StrEnum):
    """A person's answer to a request for approval."""

    YES = "yes"
    SESSION = "session"  # yes, and to the same again for as long as this client's session lasts
    NO = "no"
    SILENCE = "silence"


class Mouse(StrEnum):
    """How a program wants the place of a click written."""

    BYTES = "bytes"
    UTF8 = "utf8"
    SGR = "sgr"


class Reading(StrEnum):
    """How submitted text will be taken."""

    SCRIPT = "script"  # by a shell, exactly as it is
    AT_PROMPT = "at_prompt"  # by a shell's prompt, which expands history and may wait for more lines
    PROGRAM = "program"  # by a REPL or an editor
    STRAY = "stray"  # by some program, and perhaps by a shell after all
    UNREADABLE = "unreadable"  # only part of it is known


@dataclass(frozen=True)
class Submission:
    """Text that a call would have run, and who would read it."""

    text: str
    reading: Reading
    program: str | None = None


def without_none(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


JOINER, EMOJI_SELECTOR = "\u200d", "\ufe0f"


class Width(NamedTuple):
    """The columns that a character adds to a row: in a current terminal, and the least and most in any."""

    usual: int
    least: int
    most: int


def cells(text: str) -> int:
    """The columns that text takes on the screen."""
    return len(text) if text.isascii() else sum(width.usual for width in widths(text))


def widths(text: str) -> Iterator[Width]:
    """One for each character. Emoji that join into one picture are wider in a terminal that does not join them."""
    previous, cell = "", 0
    for char in text:
        alone = _width_alone(char)
        if char == EMOJI_SELECTOR and cell == 1:
            cell = 2
            yield Width(1, 0, 1)
        elif cell and (is_skin_tone(char) or (previous == JOINER and not char.isascii())):
            yield Width(0, 0, alone.most)
        else:
            cell = alone.usual or cell
            yield alone
        previous = char


def is_skin_tone(char: str) -> bool:
    return "\U0001f3fb" <= char <= "\U0001f3ff"


@lru_cache(maxsize=4096)
def _width_alone(char: str) -> Width:
    category = unicodedata.category(char)
    # Unlike wcwidth, tmux gives a cell to each spacing mark and to each letter of a flag.
    if char.isascii() or category == "Mc" or "\U0001f1e6" <= char <= "\U0001f1ff":
        return Width(1, 1, 1)
    from wcwidth import wcwidth  # its tables are slow to load, and most screens are ASCII

    width = 2 if is_skin_tone(char) else max(wcwidth(char), 0)
    newly_wide = width == 2 and (category == "Cn" or unicodedata.east_asian_width(char) not in "WF")
    return Width(width, 1 if newly_wide else width, width)


def printable(text: str) -> str:
    """With control and invisible characters spelled out, for showing an agent's text to a person."""
    return "".join(char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n").replace("\t", " ")


def progress_bar(progress: float) -> str:
    return f"[{'=' * round(progress * 10):10}] {progress:.0%}"


Mask = Callable[[str], str]  # hides secrets, and keeps the number of lines


def masked(value: Any, mask: Mask) -> Any:
    """A JSON value with each string in it masked."""
    if isinstance(value, dict):
        return {name: masked(each, mask) for name, each in value.items()}
    if isinstance(value, list):
        return [masked(each, mask) for each in value]
    return mask(value) if isinstance(value, str) else value


ANCHOR_ROWS = 20

Facts = dict[str, str | int | None]


@dataclass(frozen=True)
class Report:
    """A call's reply: facts about what happened, then the text. A fact that is None is left out."""

    facts: Facts
    text: str = ""

    def __str__(self) -> str:
        header = " ".join(f"{key}={value}" for key, value in self.facts.items() if value is not None)
        return f"{header}\n{self.text}" if self.text else header


class Listing(str):
    """A reply in free text, with the ids of the panes and windows that it lists."""

    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Target:
    """A pane as the agent named it. An index picks a pane of the named pane's window."""

    pane_id: str | None = None
    session_name: str | None = None
    pane_index: int | None = None
    window_id: str | None = None  # means its active pane

    @property
    def is_given(self) -> bool:
        return bool(self.pane_id or self.session_name or self.window_id)


@dataclass(frozen=True)
class Session:
    """A named group of windows."""

    id: str
    name: str
    windows: int
    created: int
    attached: bool


@dataclass(frozen=True)
class Pane:
    """One terminal within a window, as its back end lists it."""

    id: str
    index: int
    active: bool
    session: str
    session_id: str
    window: int
    window_id: str
    window_name: str
    window_active: bool
    width: int
    height: int
    title: str  # empty unless someone set it
    command: str
    cwd: str
    pid: int
    tty: str
    dead: bool
    exit_code: int | None
    input_off: bool
    alternate_screen: bool
    application_keys: bool
    cursor_x: int
    cursor_y: int
    history_size: int
    history_limit: int
    server_pid: int = 0  # tmux's own
    server_started: int = 0  # with the pid, it tells one run of tmux from the next
    mouse: Mouse | None = None  # if its program has asked for clicks
    visible: bool = field(default=False, compare=False)  # on a person's screen
    window_activity: int = field(default=0, compare=False)  # when its window last printed or was selected, if known
    program_title: str = field(default="", compare=False, kw_only=True)  # as its program set it, whatever `title` is


@dataclass(frozen=True)
class PaneSize:
    """All that a search needs to know of a pane."""

    id: str
    session: str
    height: int
    history_size: int


@dataclass(frozen=True)
class Screen:
    """A pane's text and cursor at one moment."""

    pane: Pane
    rows: list[str]  # the visible rows, as displayed
    lines: list[str]  # `history` rows of scrollback and then the screen, with wrapped rows joined
    history: int
    anchor: list[str]  # like `lines`, always with ANCHOR_ROWS of scrollback: to find the place again


@dataclass(frozen=True)
class Process:
    """A running program, as the operating system lists it."""

    pid: int
    argv: tuple[str, ...]
    started: float = field(compare=False)  # on the monotonic clock
    runnable: bool = False

    @property
    def name(self) -> str:
        """The program's name, without its folder or a login shell's dash."""
        return self.argv[0].rpartition("/")[2].lstrip("-") if self.argv else ""


@dataclass(frozen=True)
class Foreground:
    """What the operating system says about the programs that own a pane's terminal."""

    processes: tuple[Process, ...]  # the foreground group, its leader first
    root: Process  # the pane's own process
    canonical: bool  # the terminal collects whole lines
    longest_line: int  # and silently cuts them at this many bytes
    echo: bool
    line_editor: bool  # the modes that readline, zle and fish set
    passthrough: bool  # the modes that ssh and other relays set
    unread: int = 0  # bytes typed and not yet read
    reading: bool | None = None  # someone is blocked reading the terminal; None where unknown
    reads_bytewise: bool | None = None  # as a shell's `read` does, and its prompt does not
    polling: bool = False  # someone waits in select or poll, perhaps on the terminal
    shares_files: bool = False  # the leader can open our private files
    wakeups: int | None = field(default=None, compare=False)  # of a line editor, if known: each key adds to them
    has_background: bool = field(default=False, compare=False)  # other processes on the terminal, running or stopped

    @property
    def hides_input(self) -> bool:
        """The modes of a password prompt."""
        return self.canonical and not self.echo
