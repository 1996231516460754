"""Sizes an own window: roomy when nobody looks, as the person's terminal when they do, and never cramped."""

import time
from typing import TYPE_CHECKING

from tmux_mcp.backends.own_panes import HEIGHT, LEAST_HEIGHT, LEAST_WIDTH, WIDTH
from tmux_mcp.backends.tmux import script
from tmux_mcp.model import Pane

if TYPE_CHECKING:
    from tmux_mcp.backends.tmux.server import TmuxServer

_OPTION = "@tmux-mcp-size"  # only our windows have it
_FOLLOWS, _HELD = "follows", "held"  # a held size is fixed by us, and not by a resize that someone asked for
_LEAST = (("width", "-x", LEAST_WIDTH), ("height", "-y", LEAST_HEIGHT))
_TELLS_THE_PANE = 0.3  # tmux passes on a new size at most every 250 ms


def first_commands(window: str) -> list[script.Command]:
    commands: list[script.Command] = [
        ["set-option", "-w", "-t", window, "aggressive-resize", "on"],  # follows only those who look at it
        _resize(window, WIDTH, HEIGHT),
        *_follow(window),
    ]
    # tmux has no least size, so a hook undoes each resize that goes too far.
    for at, (side, flag, least) in enumerate(_LEAST):
        hold = script.in_turn(["resize-window", "-t", window, flag, str(least)], _mark(window, _HELD))
        check = ["if-shell", "-F", "-t", window, f"#{{e|<:#{{window_{side}}},{least}}}", hold]
        commands.append(["set-hook", "-w", "-t", window, f"window-layout-changed[{at}]", script.line(check)])
    return commands


def fit(server: "TmuxServer", pane: Pane) -> None:
    window = pane.window_id
    about_window = f"#{{window_width}} #{{window_height}} #{{window-size}} #{{{_OPTION}}}"
    about_client = "#{window_id} #{client_width} #{client_height} #{status}"
    answer, clients = server.batch(
        [["display-message", "-p", "-t", pane.id, about_window], ["list-clients", "-F", about_client]]
    )
    if len(words := answer.split()) != 4:
        return  # it has closed, or the person has moved it into a window of theirs
    size, sizing, state = (int(words[0]), int(words[1])), words[2], words[3]
    views = [_room(*row[1:]) for row in map(str.split, clients.splitlines()) if len(row) == 4 and row[0] == window]
    commands: list[script.Command] = []
    if not views and size != (WIDTH, HEIGHT) and (state == _HELD or sizing != "manual"):
        commands += [_resize(window, WIDTH, HEIGHT), *_follow(window)]
    elif views and state == _HELD:
        room = min(width for width, _ in views), min(height for _, height in views)
        wanted = max(room[0], LEAST_WIDTH), max(room[1], LEAST_HEIGHT)
        commands += _follow(window) if wanted == room else [_resize(window, *wanted)] * (wanted != size)
    for side, flag, least in _LEAST:
        if getattr(pane, side) < least:  # as after a split
            widen = script.line(["resize-pane", "-t", pane.id, flag, str(least)])
            commands.append(["if-shell", "-F", "-t", pane.id, f"#{{e|<:#{{pane_{side}}},{least}}}", widen])
    if commands:
        server.batch(commands)
        time.sleep(_TELLS_THE_PANE)


def _room(width: str, height: str, status: str) -> tuple[int, int]:
    return int(width), int(height) - (int(status) if status.isdecimal() else status == "on")


def _resize(window: str, width: int, height: int) -> script.Command:
    return ["resize-window", "-t", window, "-x", str(width), "-y", str(height)]


def _follow(window: str) -> list[script.Command]:
    return [_mark(window, _FOLLOWS), ["set-option", "-wu", "-t", window, "window-size"]]


def _mark(window: str, state: str) -> script.Command:
    return ["set-option", "-w", "-t", window, _OPTION, state]
