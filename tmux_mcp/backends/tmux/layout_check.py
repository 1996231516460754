"""Checks a layout before tmux sees it: a malformed one can crash the server."""

import re

from tmux_mcp.errors import Ability, BadInput, Step

NAMED = ("tiled", "even-horizontal", "even-vertical", "main-horizontal", "main-vertical")

_DEEPEST = 200  # tmux recurses, and each level costs us a pass
_CELL = r"[0-9]{1,4}x[0-9]{1,4},[0-9]{1,4},[0-9]{1,4}"
_PANE = re.compile(rf"{_CELL},([0-9]+)(?=[,}}\]]|$)")
_ANY_PANE = re.compile(r"\d+x\d+,-?\d+,-?\d+,(\d+)(?![\dx])")  # a floating one too
_GROUP = re.compile(rf"{_CELL}(?:\{{P(?:,P)*\}}|\[P(?:,P)*\])")


def pane_order(layout: str) -> list[str]:
    return [f"%{number}" for number in dict.fromkeys(_ANY_PANE.findall(layout))]


def checked(layout: str, panes: int | None = None) -> str:
    if layout in NAMED:
        return layout
    checksum, _, cells = layout.partition(",")
    reduced, count = _PANE.subn("P", cells)
    for _ in range(_DEEPEST):
        reduced = _GROUP.sub("P", reduced)
    if reduced != "P" or "P" in cells or checksum != _checksum(cells):
        raise BadInput(
            f"{layout[:60]!r} is no layout.",
            next_steps=[Step(f"use {', '.join(NAMED)}"), Step("take one from ", Ability.LIST_WINDOWS)],
        )
    if panes not in (None, count):
        raise BadInput(f"That layout is for {count} panes, and the window has {panes}. Use a named layout.")
    return layout


def signed(cells: str) -> str:
    return f"{_checksum(cells)},{cells}"


def _checksum(cells: str) -> str:
    total = 0
    for byte in cells.encode():
        total = ((total >> 1) + ((total & 1) << 15) + byte) & 0xFFFF
    return f"{total:04x}"
