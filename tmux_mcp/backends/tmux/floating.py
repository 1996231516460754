"""Tells tmux 3.7's floating panes from tiled ones. tmux prints layouts with them, but cannot read those back."""

import re
from dataclasses import dataclass, field

from tmux_mcp.backends.tmux import layout_check

SINCE = (3, 7)

_TOKEN = re.compile(r"(\d+)x(\d+),(-?\d+),(-?\d+)(?:,(\d+)(?![\dx])|([{\[]))|[}\]]")
_ENDS = {"{": "}", "[": "]"}
_LONGEST = 8192  # of what tmux prints
_DEEPEST = 200


@dataclass(eq=False)
class Cell:
    """A pane's place in a layout, or a row or a column of such places."""

    width: int
    height: int
    left: int
    top: int
    pane: str | None = None  # its number
    bracket: str | None = None
    parts: list["Cell"] = field(default_factory=list)

    def __str__(self) -> str:
        inner = f"{self.bracket}{','.join(map(str, self.parts))}{_ENDS[self.bracket]}" if self.bracket else None
        return f"{self.width}x{self.height},{self.left},{self.top}{inner or f',{self.pane}'}"

    @property
    def pane_id(self) -> str:
        return f"%{self.pane}"


@dataclass(frozen=True)
class Separated:
    """A window's layout, taken apart."""

    tiled: str | None  # a layout of the tiled panes alone, if there are any
    panes: list[Cell]  # all of them, in the layout's order
    floating: list[Cell]


def separated(layout: str) -> Separated:
    """Text that is no layout with floating panes comes back as it is, for `layout_check` to judge."""
    cells = layout.partition(",")[2]
    tree, _, listed = cells.partition("<")
    root, panes = _parsed(tree) if len(cells) <= _LONGEST else (None, [])
    if root is None or layout != layout_check.signed(cells):
        return Separated(layout, [], [])
    numbers, floating = {found[5] for found in _TOKEN.finditer(listed)}, list[Cell]()
    rest = _without_floating(root, numbers, floating)
    if not floating:
        return Separated(layout, panes, [])
    return Separated(layout_check.signed(str(rest)) if rest else None, panes, floating)


def _parsed(tree: str) -> tuple[Cell | None, list[Cell]]:
    above = Cell(0, 0, 0, 0)
    groups, panes = [above], list[Cell]()
    for found in _TOKEN.finditer(tree):
        if not 0 < len(groups) <= _DEEPEST:
            return None, []
        if found[1] is None:
            groups.pop()
            continue
        cell = Cell(int(found[1]), int(found[2]), int(found[3]), int(found[4]), found[5], found[6])
        groups[-1].parts.append(cell)
        (groups if cell.bracket else panes).append(cell)
    return (above.parts[0], panes) if [str(each) for each in above.parts] == [tree] else (None, [])


def _without_floating(cell: Cell, listed: set[str], floating: list[Cell]) -> Cell | None:
    """A zoomed window does not list its floating panes, which then show by not fitting their row or column."""
    if not cell.bracket:
        floating += [cell] if cell.pane in listed else []
        return None if cell.pane in listed else cell
    kept = []
    for part in cell.parts:
        in_row = (part.height, part.top) == (cell.height, cell.top)
        in_column = (part.width, part.left) == (cell.width, cell.left)
        if not part.bracket and not (in_row if cell.bracket == "{" else in_column):
            floating.append(part)
        elif rest := _without_floating(part, listed, floating):
            kept.append(rest)
    cell.parts = kept
    return cell if len(kept) > 1 else next(iter(kept), None)
