"""Finds what a line of ours has left on the screen, so that it can be erased."""

from dataclasses import dataclass

from tmux_mcp.model import Screen, cells
from tmux_mcp.terminal.screen import prompts

_TALLEST_PROMPT = 6


@dataclass(frozen=True)
class Echo:
    """Where an entered line starts, counted from the cursor's row, and what the shell has printed since."""

    rows_up: int
    column: int
    below: list[str]


def echo_of(line: str, screen: Screen) -> Echo | None:
    """Spaces are left out of the search, as each editor wraps and pads in its own way."""
    rows, wanted = screen.rows[: screen.pane.cursor_y], "".join(line.split())
    places = [(y, x) for y, row in enumerate(rows) for x, char in enumerate(row) if not char.isspace()]
    start = "".join(rows[y][x] for y, x in places).rfind(wanted)
    if start < 0:
        return None
    (row, index), (last_row, _) = places[start], places[start + len(wanted) - 1]
    indent = len(line) - len(line.lstrip())
    return Echo(len(rows) - row, max(cells(rows[row][:index]) - indent, 0), rows[last_row + 1 :])


def eraser_of_first_contact(before: Screen, after: Screen, nonce: str) -> str:
    """Deletes the rows of the line with this nonce and its prompt, so that the next prompt stands in their place."""
    scrolled = after.pane.history_size - before.pane.history_size
    old_row, new_row = before.pane.cursor_y - scrolled, after.pane.cursor_y
    if scrolled < 0 or new_row <= old_row:
        return ""
    # A prompt that shrinks on Enter has changed the rows above its last.
    above = range(max(old_row - _TALLEST_PROMPT, 0), old_row)
    first = next((y for y in above if after.rows[y] != before.rows[y + scrolled]), max(old_row, 0))
    count = min(new_row - old_row, new_row - first)
    if old_row >= 0 and nonce not in "".join("".join(after.rows[first : first + count]).split()):
        return ""
    return f"\x1b7\x1b[{new_row - first}A\x1b[{count}M\x1b8\x1b[{count}A" if count else ""


def left_of_prompt(before: Screen, after: Screen) -> str:
    """Earlier output that stood on the prompt's row, and has gone from it since."""
    old, new = prompts.before_cursor(before), prompts.before_cursor(after)
    return old.removesuffix(new) if new and old.endswith(new) else ""
