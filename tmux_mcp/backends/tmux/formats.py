"""Asks tmux about sessions and panes, and reads its answers."""

import operator
import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tmux_mcp.backends.layout import Buffer, Place
from tmux_mcp.backends.protocol import ALL_HISTORY
from tmux_mcp.backends.tmux.script import Command
from tmux_mcp.model import ANCHOR_ROWS, Mouse, Pane, PaneSize, Screen, Session, cells

if TYPE_CHECKING:
    from libtmux.common import tmux_cmd

Record = TypeVar("Record")

TITLE_OPTION, LAUNCH_OPTION = "@tmux-mcp-title", "@tmux-mcp-command"

_AMONG_TITLES = f"<{secrets.token_hex(4)}>"
_MOST_FILTERED = 100  # past that, tmux takes longer over the filter than over listing every pane


class RecordFormat(Generic[Record]):
    """A tmux format for one kind of record. Separators are random, as names may hold any text."""

    def __init__(self, build: Callable[..., Record], **fields: tuple[str, Callable[[str], Any]]) -> None:
        self._build, self._names = build, list(fields)
        self._converters = [convert for _, convert in fields.values()]
        self._numbers = [index for index, convert in enumerate(self._converters) if convert is int]
        self._between, self._end = f"<{secrets.token_hex(4)}>", f"<{secrets.token_hex(4)}>"
        self.text = self._between.join(f"#{{{variable}}}" for variable, _ in fields.values()) + self._end

    def parse(self, output: str) -> Iterator[Record]:
        for record in output.split(f"{self._end}\n")[:-1]:
            values = record.split(self._between)
            # For a missing target tmux fills in nothing, and for one that is just closing only a part.
            if values[0] and all(values[index] for index in self._numbers):
                converted = map(operator.call, self._converters, values)
                yield self._build(**dict(zip(self._names, converted, strict=True)))


def _flag(value: str) -> bool:
    return value not in ("", "0")


def _title(values: str) -> str:
    """Ours if we set one. tmux's own default is the host's name, which says nothing."""
    ours, host, shown = values.rsplit(_AMONG_TITLES, 2)
    return ours or ("" if shown == host else shown)


def _is_visible(values: str) -> bool:
    viewers, zoomed, active = map(_flag, values.split(" "))
    return viewers and (active or not zoomed)


def _mouse(flags: str) -> Mouse | None:
    wanted, sgr, utf8 = map(_flag, flags.split(" "))
    return (Mouse.SGR if sgr else Mouse.UTF8 if utf8 else Mouse.BYTES) if wanted else None


def _optional_number(value: str) -> int | None:
    return int(value) if value else None


SESSION = RecordFormat(
    Session,
    id=("session_id", str),
    name=("session_name", str),
    windows=("session_windows", int),
    created=("session_created", int),
    attached=("session_attached", _flag),
)

PANE = RecordFormat(
    Pane,
    id=("pane_id", str),
    index=("pane_index", int),
    active=("pane_active", _flag),
    session=("session_name", str),
    session_id=("session_id", str),
    window=("window_index", int),
    window_id=("window_id", str),
    window_name=("window_name", str),
    window_active=("window_active", _flag),
    width=("pane_width", int),
    height=("pane_height", int),
    # Three variables, which are cheaper than a conditional.
    title=(f"{TITLE_OPTION}}}{_AMONG_TITLES}#{{host}}{_AMONG_TITLES}#{{pane_title", _title),
    command=("pane_current_command", str),
    cwd=("pane_current_path", str),
    pid=("pane_pid", int),
    tty=("pane_tty", str),
    dead=("pane_dead", _flag),
    exit_code=("pane_dead_status", _optional_number),
    input_off=("pane_input_off", _flag),
    alternate_screen=("alternate_on", _flag),
    application_keys=("keypad_cursor_flag", _flag),
    cursor_x=("cursor_x", int),
    cursor_y=("cursor_y", int),
    history_size=("history_size", int),
    history_limit=("history_limit", int),
    server_pid=("pid", int),
    server_started=("start_time", int),
    mouse=("mouse_any_flag} #{mouse_sgr_flag} #{mouse_utf8_flag", _mouse),
    visible=("window_active_clients} #{window_zoomed_flag} #{pane_active", _is_visible),
    # tmux 3.2a crashes when asked for a time of something that is not there.
    window_activity=("?window_id,#{window_activity},", lambda value: int(value or 0)),
    program_title=("pane_title", str),
)

PANE_SIZE = RecordFormat(
    PaneSize,
    id=("pane_id", str),
    session=("session_name", str),
    height=("pane_height", int),
    history_size=("history_size", int),
)

PLACE = RecordFormat(
    Place,
    pane_id=("pane_id", str),
    window_id=("window_id", str),
    left=("pane_left", int),
    top=("pane_top", int),
    window_width=("window_width", int),
    window_height=("window_height", int),
    window_layout=("window_layout", str),
    zoomed=("window_zoomed_flag", _flag),
    launch_command=(LAUNCH_OPTION, str),
    start_command=("pane_start_command", str),
    start_directory=("pane_start_path", str),
    title_is_ours=(TITLE_OPTION, bool),
    named_by_program=("automatic-rename", _flag),
)

BUFFER = RecordFormat(Buffer, name=("buffer_name", str), size=("buffer_size", int))


def created_pane(answer: "tmux_cmd") -> Pane:
    return next(PANE.parse("\n".join(answer.stdout) + "\n"))


def screen_commands(target: str, history: int, ansi: bool = False) -> list[Command]:
    commands = [
        ["display-message", "-p", "-t", target, PANE.text],
        ["capture-pane", "-p", "-t", target],
        joined_capture(target, history, ansi),
    ]
    if ansi or history != ANCHOR_ROWS:
        commands.append(joined_capture(target, ANCHOR_ROWS))
    return list(commands)


def parse_screen(outputs: list[str], history: int) -> Screen | None:
    """From the answers to `screen_commands`. None if the pane is gone."""
    pane = next(PANE.parse(outputs[0]), None)
    return _screen(pane, history, *outputs[1:]) if pane else None


def screens_commands(pane_ids: Sequence[str], history: int) -> list[Command]:
    """For many, one listing and one capture each: tmux takes longer to read a format than to fill it in."""
    if len(pane_ids) == 1:
        return screen_commands(pane_ids[0], history)
    wanted = f"#{{m:*|#{{pane_id}}|*,|{'|'.join(pane_ids)}|}}"
    only = ["-f", wanted] if len(pane_ids) <= _MOST_FILTERED else []
    return [["list-panes", "-a", *only, "-F", PANE.text], *(joined_capture(each, history) for each in pane_ids)]


def parse_screens(outputs: list[str], pane_ids: Sequence[str], history: int) -> list[Screen]:
    """From the answers to `screens_commands`. Panes that are gone are left out."""
    if len(pane_ids) == 1:
        return list(filter(None, [parse_screen(outputs, history)]))
    panes = {pane.id: pane for pane in PANE.parse(outputs[0])}
    captured = [(panes[each], joined) for each, joined in zip(pane_ids, outputs[1:], strict=True) if each in panes]
    return list(filter(None, (_screen(pane, history, _wrapped_again(pane, text), text) for pane, text in captured)))


def _wrapped_again(pane: Pane, joined: str) -> str:
    rows = []
    for line in joined.rsplit("\n", pane.height + 1)[-pane.height - 1 : -1]:
        while len(line) * 2 > pane.width and cells(line[: pane.width + 1]) > pane.width:
            cut = next(at for at in range(pane.width, -1, -1) if cells(line[:at]) <= pane.width) or 1
            rows.append(line[:cut].rstrip(" "))
            line = line[cut:]
        rows.append(line.rstrip(" "))
    return "\n".join([""] * (pane.height - len(rows)) + rows[-pane.height :]) + "\n" if joined else ""


def joined_capture(target: str, history: int, ansi: bool = False) -> list[str]:
    start = "-" if history == ALL_HISTORY else str(-history)
    return ["capture-pane", "-peJ" if ansi else "-pJ", "-S", start, "-t", target]


def _screen(pane: Pane, history: int, rows: str, joined: str, anchor: str | None = None) -> Screen | None:
    included = pane.history_size if history == ALL_HISTORY else min(history, pane.history_size)
    lines = _lines(joined)
    return (
        Screen(pane, rows.split("\n")[:-1], lines, included, lines if anchor is None else _lines(anchor))
        if rows
        else None
    )


def trimmed(captured: str) -> str:
    text = captured.rstrip(" \n")
    return "\n".join(line.rstrip(" ") for line in text.split("\n")) if " \n" in text else text


def _lines(captured: str) -> list[str]:
    return text.split("\n") if (text := trimmed(captured)) else []
