"""Moves windows and panes to a position among their neighbours, on any back end."""

from collections.abc import Callable
from dataclasses import dataclass

from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.errors import BadInput
from tmux_mcp.model import Pane
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows.lifecycle import check_pane_move, check_window_move
from tmux_mcp.terminal.windows.tree import PaneTree


@dataclass(frozen=True)
class Position:
    """A place in a list of windows or panes: an index, or next to another."""

    index: int = 0  # past the end means last
    beside: Pane | None = None  # instead of the index
    after: bool = False

    def among(self, others: list[str], name_of: Callable[[Pane], str]) -> int:
        """`others` are the neighbours without the one that moves."""
        if self.beside is None:
            return min(self.index, len(others))
        if (anchor := name_of(self.beside)) not in others:
            raise BadInput("before and after must name another one in the same list. Nothing was moved.")
        return others.index(anchor) + self.after


async def order_window(term: Terminal, outline: PaneTree, pane: Pane, position: Position) -> None:
    session = [each.pane for each in outline.everything if each.pane.session_id == pane.session_id]
    others = [each.window_id for each in session if each.active and each.window_id != pane.window_id]
    await term.windows.order_window(pane, position.among(others, lambda each: each.window_id))


async def order_pane(term: Terminal, outline: PaneTree, surface: Surface, position: Position) -> None:
    others = [each.pane.id for each in _neighbours(term, outline, surface) if each.pane.id != surface.pane.id]
    await term.windows.order_pane(surface.pane, position.among(others, lambda each: each.id))


async def move_window(term: Terminal, outline: PaneTree, pane: Pane, into: Pane) -> None:
    if pane.window_id not in {each.pane.window_id for each in outline.windows(into)}:
        await check_window_move(term, pane, into)
        await term.windows.move_window(pane, into)


async def join(term: Terminal, pane: Pane, beside: Pane) -> None:
    await check_pane_move(term, pane, beside)
    await term.windows.join(pane, beside)


async def move_pane(
    term: Terminal, outline: PaneTree, surface: Surface, to: Surface, position: Position | None, *, into_its_split: bool
) -> None:
    there = outline.tabs(to) if into_its_split else _neighbours(term, outline, to)
    if surface.pane.id not in {each.pane.id for each in there}:
        await join(term, surface.pane, to.pane)
        outline = await PaneTree.of(term)
    if position:
        await order_pane(term, outline, outline.surface(surface.pane), position)


def _neighbours(term: Terminal, pane_tree: PaneTree, surface: Surface) -> list[Surface]:
    return pane_tree.tabs(surface) if term.windows.has_tabs else pane_tree.window(surface.pane)
