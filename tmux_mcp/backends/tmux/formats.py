"""Asks tmux about sessions and panes, and reads its answers."""

import secrets
from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

from tmux_mcp.backends.layout import Buffer, Place
from tmux_mcp.backends.protocol import ALL_HISTORY
from tmux_mcp.backends.tmux.script import Command
from tmux_mcp.model import ANCHOR_ROWS, Pane, Screen, Session

Record = TypeVar("Record")

TITLE_OPTION, LAUNCH_OPTION = "@tmux-mcp-title", "@tmux-mcp-command"


class RecordFormat(Generic[Record]):
    """A tmux format for one kind of record. Separators are random, as names may hold any text."""

    def __init__(self, build: Callable[..., Record], **fields: tuple[str, Callable[[str], Any]]) -> None:
        self._build, self._fields = build, fields
        self._between, self._end = f"<{secrets.token_hex(4)}>", f"<{secrets.token_hex(4)}>"
        self.text = self._between.join(f"#{{{variable}}}" for variable, _ in fields.values()) + self._end

    def parse(self, output: str) -> Iterator[Record]:
        for record in output.split(f"{self._end}\n")[:-1]:
            values = record.split(self._between)
            if values[0]:  # for a missing target, tmux prints the format with nothing filled in
                pairs = zip(self._fields.items(), values, strict=True)
                yield self._build(**{name: convert(value) for (name, (_, convert)), value in pairs})


def _flag(value: str) -> bool:
    return value not in ("", "0")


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
    title=(
        f"?#{{!=:#{{{TITLE_OPTION}}},}},#{{{TITLE_OPTION}}},#{{?#{{==:#{{pane_title}},#{{host}}}},,#{{pane_title}}}}",
        str,
    ),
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
)

BUFFER = RecordFormat(Buffer, name=("buffer_name", str), size=("buffer_size", int))


def screen_commands(target: str, history: int, ansi: bool = False, *, anchored: bool = True) -> list[Command]:
    start = "-" if history == ALL_HISTORY else str(-history)
    commands: list[Command] = [
        ["display-message", "-p", "-t", target, PANE.text],
        ["capture-pane", "-p", "-t", target],
        ["capture-pane", "-peJ" if ansi else "-pJ", "-S", start, "-t", target],
    ]
    if anchored and (ansi or history != ANCHOR_ROWS):
        commands.append(["capture-pane", "-pJ", "-S", str(-ANCHOR_ROWS), "-t", target])
    return commands


def parse_screen(outputs: list[str], history: int) -> Screen | None:
    """From the answers to `screen_commands`. None if the pane is gone."""
    details, rows, joined, *anchor = outputs
    pane = next(PANE.parse(details), None)
    if pane is None or not rows:
        return None
    included = pane.history_size if history == ALL_HISTORY else min(history, pane.history_size)
    lines = _lines(joined)
    return Screen(pane, rows.split("\n")[:-1], lines, included, _lines(anchor[0]) if anchor else lines)


def parse_screens(outputs: list[str], count: int, history: int) -> list[Screen]:
    """From the same commands for each of several panes. Those that are gone are left out."""
    each = len(outputs) // max(count, 1) or 1
    screens = (parse_screen(outputs[at : at + each], history) for at in range(0, len(outputs), each))
    return [screen for screen in screens if screen]


def _lines(captured: str) -> list[str]:
    lines = [line.rstrip(" ") for line in captured.split("\n")]
    while lines and not lines[-1]:
        lines.pop()
    return lines
