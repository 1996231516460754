"""Tells a pager that waits for a key from one that waits for its input, and may then quit by itself."""

from tmux_mcp.model import Foreground, Screen
from tmux_mcp.programs import lookup
from tmux_mcp.terminal.screen import prompts

_STILL_READING = "Waiting for data"


def awaits_its_input(pager: str, screen: Screen, foreground: Foreground) -> bool:
    """`less -F` and `more` show their prompt only once they know that the text does not fit."""
    profile, pane = lookup.find(pager), screen.pane
    if foreground.reading or not (profile and profile.status_line):
        return False
    if pane.alternate_screen:
        return not any(screen.rows)
    left = prompts.before_cursor(screen)
    if left.startswith(_STILL_READING):
        return not any("+F" in process.argv for process in foreground.processes)  # that follows its input for ever
    if foreground.reading is False and not foreground.polling:
        return True
    return not (lookup.is_pager_status(left) or (left.strip() and pane.cursor_y == pane.height - 1))
