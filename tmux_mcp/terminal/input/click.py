"""Clicks in a program that has asked for the mouse."""

import re
from dataclasses import dataclass, replace

from tmux_mcp.errors import Ability, BadInput, Refused, Step
from tmux_mcp.model import Mouse, Pane, Report, Screen, Target, cells
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import mouse, targets
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.screen.state import Activity, detect_state
from tmux_mcp.terminal.terminal import Terminal

_MOST_LISTED = 8
_LOOK = Step("look at the screen with ", Ability.CAPTURE)


@dataclass(frozen=True)
class Click:
    """A button, and where to press it. Rows and columns count from 1."""

    button: mouse.Button
    text: str | None = None
    row: int | None = None
    column: int | None = None


async def click(term: Terminal, target: Target, wanted: Click, timeout: float, pattern: Pattern | None) -> Report:
    screen = await targets.look(term, target)
    await _refuse_if_unread(term, screen)
    row, column = _place(term, screen, wanted)
    watch = term.watch(screen.pane.id)

    def strokes(pane: Pane) -> list[bytes]:
        report = mouse.encode(wanted.button, row, column, _encoding(pane))
        if term.vet and not mouse.is_wheel(wanted.button):  # it may move the cursor in a line
            watch.typed(replace(watch.pending_line, certain=False))
        return [report]

    # The gate has judged the click. In the older encodings, its place would be taken for typed characters.
    with watch.in_use():
        return await send.type_and_answer(replace(term, vet=None), Target(watch.pane_id), strokes, timeout, pattern)


def _encoding(pane: Pane) -> Mouse:
    if pane.mouse is None:
        raise _no_mouse(f"The program in pane {pane.id} ({pane.command}) has not asked for the mouse.")
    return pane.mouse


async def _refuse_if_unread(term: Terminal, screen: Screen) -> None:
    """A program that is killed leaves the mouse on, and the next one would take a click for text."""
    pane = screen.pane
    if pane.dead:
        return  # the paste says so
    _encoding(pane)
    foreground = await term.backend.foreground(pane)
    state = detect_state(replace(screen, pane=replace(pane, alternate_screen=False)), foreground)
    at_shell = state.activity is Activity.PROMPT and not state.redrawn
    if state.relayed and pane.alternate_screen:  # a program's own prompt may look like a shell's
        at_shell = term.watch(pane.id).shell.is_editing
    if at_shell or (foreground and foreground.canonical):
        raise _no_mouse(f"The program that asked for the mouse in pane {pane.id} no longer reads it.")


def _no_mouse(cause: str) -> Refused:
    return Refused(f"{cause} Nothing was clicked.", next_steps=[Step("use ", Ability.PRESS_KEYS)])


def _place(term: Terminal, screen: Screen, wanted: Click) -> tuple[int, int]:
    pane = screen.pane
    if (wanted.row or 0) > pane.height or (wanted.column or 0) > pane.width:
        raise BadInput(
            f"Pane {pane.id} has {pane.height} rows and {pane.width} columns, counted from 1. Nothing was clicked.",
            next_steps=[_LOOK],
        )
    if wanted.text is None:
        return wanted.row or (pane.height + 1) // 2, wanted.column or (pane.width + 1) // 2
    places = _places_of(term, screen, wanted.text, wanted.row)
    if len(places) == 1:
        return places[0]
    where = f"row {wanted.row} of pane {pane.id}" if wanted.row else f"any row of pane {pane.id}"
    if not places:
        raise BadInput(f"{wanted.text[:80]!r} is not in {where}. Nothing was clicked.", next_steps=[_LOOK])
    listed = "; ".join(f"row={row} column={column}" for row, column in places[:_MOST_LISTED])
    raise BadInput(
        f"{wanted.text[:80]!r} is in {len(places)} places: {listed}. Nothing was clicked.",
        next_steps=[Step("give more of the text, or its row, or a row and a column")],
    )


def _places_of(term: Terminal, screen: Screen, text: str, only_row: int | None) -> list[tuple[int, int]]:
    """Whole words, if there are any. Spaces may differ, as they do in a reply's highlights."""
    words = r"\s+".join(map(re.escape, text.split()))
    masked = term.mask("\n".join(screen.rows)).split("\n")  # or a secret could be guessed letter by letter
    for pattern in (re.compile(rf"(?<!\w){words}(?!\w)"), re.compile(words)):
        places = [
            (number, cells(row[: found.start()]) + 1)
            for number, (row, shown) in enumerate(zip(screen.rows, masked, strict=True), start=1)
            if only_row in (None, number)
            for found, _ in zip(pattern.finditer(row), pattern.finditer(shown), strict=False)
        ]
        if places:
            return places
    return []
