"""Finds the controls in terminal output, and says what each asks for."""

import functools
import re
from typing import Final, NamedTuple

STRING = r"[\]PX^_k][^\x07\x1b\n]{0,100000}"  # a title, link or other text meant for the terminal
# It begins with one set of characters, which `re` finds several times as fast as it finds alternatives.
CONTROL = re.compile(
    rf"[\x00-\x08\x0b-\x1f\x7f](?:(?<=\x1b)(?:\[([0-?]*)[ -/]*([@-~])|{STRING}(?:\x07|\x1b\\)?|[ -/]*[0-~]))?"
)
SCREEN_SWITCH = re.compile(r"\x1b\[\?(?:1049|1047|47)[ -/]*[hl]")

TALLEST_SCREEN = 200  # programs address a row beyond this only to reach the bottom

_FARTHEST_MOVE = 1000
_LONGEST_REMEMBERED = 32


class Does:
    """What a control does to the text or the cursor."""

    # Not an Enum, whose members Python 3.11 looks up several times as slowly.
    NOTHING: Final = "nothing"
    ROW: Final = "row"  # moves by `number` rows
    ROW_START: Final = "row_start"  # the same, to the first column
    COLUMN: Final = "column"  # moves by `number` columns, within the row
    BACKSPACE: Final = "backspace"
    TO_COLUMN: Final = "to_column"
    TO_PLACE: Final = "to_place"  # row `number` of the screen
    HOME: Final = "home"
    CLEAR: Final = "clear"
    ERASE_RIGHT: Final = "erase_right"
    ERASE_LEFT: Final = "erase_left"
    ERASE_ROW: Final = "erase_row"
    ERASE_BELOW: Final = "erase_below"
    DELETE: Final = "delete"
    INSERT: Final = "insert"
    SAVE_CURSOR: Final = "save_cursor"
    RESTORE_CURSOR: Final = "restore_cursor"
    ENTER_FULLSCREEN: Final = "enter_fullscreen"
    LEAVE_FULLSCREEN: Final = "leave_fullscreen"


class Control(NamedTuple):
    """One control. Rows and columns count from 0."""

    does: str
    number: int = 0
    column: int | None = None  # of a place; None leaves it as it is


_FIXED = {
    "\r": Control(Does.TO_COLUMN),
    "\b": Control(Does.BACKSPACE),
    "\x1bM": Control(Does.ROW, -1),
    "\x1bc": Control(Does.CLEAR),
    "\x1b7": Control(Does.SAVE_CURSOR),
    "\x1b8": Control(Does.RESTORE_CURSOR),
}
_IGNORED = Control(Does.NOTHING)


def meaning(control: str) -> Control:
    return _remembered(control) if len(control) <= _LONGEST_REMEMBERED else _read(control)


def _read(control: str) -> Control:
    if SCREEN_SWITCH.fullmatch(control):
        return Control(Does.ENTER_FULLSCREEN if control.endswith("h") else Does.LEAVE_FULLSCREEN)
    found = CONTROL.fullmatch(control)
    if not found or not found[2] or found[1].startswith(("?", ">", "<", "=")):
        return _FIXED.get(control, _IGNORED)
    first, second = (
        min(int(each[:9]), _FARTHEST_MOVE) if each.isdigit() else 0 for each in f"{found[1]};".split(";")[:2]
    )
    count, column = max(first, 1), max(second, 1) - 1
    place = Control(Does.TO_PLACE, count - 1, column) if count > 1 or column else Control(Does.HOME)
    return {
        "A": Control(Does.ROW, -count),
        "B": Control(Does.ROW, count),
        "S": Control(Does.ROW, count),  # the text scrolls up under the cursor, which is irb's way to a new last row
        "C": Control(Does.COLUMN, count),
        "D": Control(Does.COLUMN, -count),
        "E": Control(Does.ROW_START, count),
        "F": Control(Does.ROW_START, -count),
        "G": Control(Does.TO_COLUMN, count - 1),
        "H": place,
        "f": place,
        "d": Control(Does.TO_PLACE, count - 1),
        "J": Control({0: Does.ERASE_BELOW, 2: Does.CLEAR}.get(first, Does.NOTHING)),
        "K": Control({0: Does.ERASE_RIGHT, 1: Does.ERASE_LEFT}.get(first, Does.ERASE_ROW)),
        "P": Control(Does.DELETE, count),
        "@": Control(Does.INSERT, count),
        "s": Control(Does.SAVE_CURSOR),
        "u": Control(Does.RESTORE_CURSOR),
    }.get(found[2], _IGNORED)


_remembered = functools.lru_cache(maxsize=2048)(_read)
