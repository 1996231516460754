"""Finds the highlighted text on a screen: what stands on another background than its surroundings."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from tmux_mcp.terminal.picture.cells import Cell
from tmux_mcp.terminal.picture.styles import BACKGROUND, Colour

_FRAME = re.compile(r"[┌┐└┘╔╗╚╝╭╮╰╯│║]|\+--")
_CHECKBOX = re.compile(r"[\[(](?:[ *xX][\])]|$)")
_ORNAMENT = re.compile(r"[\s\u2500-\u25ae↑↓]*")  # shadows, frames and scroll bars
_PANEL_ROWS = 3
_KEY_BAR_ROWS, _KEY_BAR_LABELS = 2, 4
_MOST_LINES, _MOST_CHARS = 12, 120


@dataclass(frozen=True, eq=False)
class _Run:
    """Cells side by side on one background."""

    row: int
    start: int
    end: int
    paper: Colour
    text: str


def highlights(rows: Sequence[Sequence[Cell]], width: int) -> dict[int, list[str]]:
    """The highlighted pieces of each row that has any. Rows count from 0."""
    runs = [list(_runs(number, row)) for number, row in enumerate(rows)]
    grounds = _grounds(runs, width)
    found = {}
    for number, (row, in_row) in enumerate(zip(rows, runs, strict=True)):
        columns = {at for run in in_row if run not in grounds for at in range(run.start, run.end)}
        found[number] = _pieces(row, columns)
    if not any(found.values()):  # with TERM=screen, curses' standout is italics
        found = {at: _pieces(row, {cell.column for cell in row if cell.style.italic}) for at, row in enumerate(rows)}
    last_rows = range(len(rows) - _KEY_BAR_ROWS, len(rows))
    return {at: each for at, each in found.items() if each and not (at in last_rows and len(each) >= _KEY_BAR_LABELS)}


def described(found: dict[int, list[str]]) -> list[str]:
    """One line for each row, or for each block of rows where there are many."""
    texts = {row + 1: _shortened(" | ".join(pieces)) for row, pieces in found.items()}
    lines = []
    for _, numbered in groupby(enumerate(texts), lambda each: each[1] - each[0]):
        first, *further = block = [row for _, row in numbered]
        if len(texts) > _MOST_LINES // 2 and len(block) > _PANEL_ROWS:
            lines.append(f"[highlighted in rows {first}-{further[-1]}: {texts[first]} ... {texts[further[-1]]}]")
        else:
            lines += [f"[highlighted in row {row}: {texts[row]}]" for row in block]
    left_out = [f"[highlighted in {len(lines) - _MOST_LINES} more places]"] if len(lines) > _MOST_LINES else []
    return lines[:_MOST_LINES] + left_out


def _runs(number: int, row: Sequence[Cell]) -> Iterator[_Run]:
    for paper, group in groupby(row, lambda cell: cell.style.ink_and_paper()[1]):
        cells = list(group)
        yield _Run(number, cells[0].column, cells[-1].column + cells[-1].span, paper, "".join(c.text for c in cells))


def _grounds(runs: list[list[_Run]], width: int) -> set[_Run]:
    """The terminal's own background, a colour scheme's in place of it, and the panels and checklists of dialogs."""
    every = [run for row in runs for run in row]
    grounds = {run for run in every if run.paper == BACKGROUND}
    scheme = None if any(run.text.strip() for run in grounds) else _lowest_paper(every)
    for region in _regions(runs):
        rows = {run.row for run in region}
        is_panel = len(rows) >= _PANEL_ROWS and any(_FRAME.search(run.text) for run in region)
        at_edge = any(run.start == 0 or run.end >= width for run in region)
        is_checklist = 1 < len(rows) == len({run.row for run in region if _CHECKBOX.match(run.text)})
        if is_panel or is_checklist or (region[0].paper == scheme and at_edge):
            grounds.update(region)
    return grounds


def _lowest_paper(runs: list[_Run]) -> Colour | None:
    """Of those in several rows. The commonest may be a long selection, but that ends above the command line."""
    rows = Counter(paper for paper, _ in {(run.paper, run.row) for run in runs if run.paper != BACKGROUND})
    return next((run.paper for run in reversed(runs) if rows[run.paper] >= _PANEL_ROWS), None)


def _regions(runs: list[list[_Run]]) -> Iterable[list[_Run]]:
    """Runs of one colour that touch."""
    region_of = {run: [run] for row in runs for run in row if run.paper != BACKGROUND}
    for upper, lower in pairwise([run for run in row if run in region_of] for row in runs):
        for run in lower:
            for above in upper:
                touches = above.paper == run.paper and above.start < run.end and run.start < above.end
                if touches and (joined := region_of[above]) is not region_of[run]:
                    joined += region_of[run]
                    region_of.update(dict.fromkeys(region_of[run], joined))
    return {id(region): region for region in region_of.values()}.values()


def _pieces(row: Sequence[Cell], columns: set[int]) -> list[str]:
    """A checklist marks only the inside of a box, which then stands for the words after it."""
    pieces, before = [], ""
    for is_marked, cells in groupby(row, lambda cell: cell.column in columns):
        text = "".join(cell.text for cell in cells)
        if is_marked and len(text) == 1 and before.endswith(("[", "(")):
            rest = "".join(cell.text for cell in row)[len(before) - 1 :]
            pieces.append(re.split("[│║↑↓▒▮]", rest)[0])
        elif is_marked:
            pieces.append(text)
        before += text
    return [" ".join(piece.split()) for piece in pieces if not _ORNAMENT.fullmatch(piece)]


def _shortened(text: str) -> str:
    return text if len(text) <= _MOST_CHARS else f"{text[:_MOST_CHARS]}..."
