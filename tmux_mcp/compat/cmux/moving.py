"""Moves, orders and resizes workspaces, panes and surfaces."""

from typing import Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from tmux_mcp.backends.window_manager import Direction, Surface, WindowManager
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import replies
from tmux_mcp.compat.cmux.arguments import AnyWorkspace, NearSurface, Placed, Split, SurfaceRef, Window, Workspace
from tmux_mcp.compat.cmux.panes import OnSplit
from tmux_mcp.compat.cmux.refs import Kind, ref
from tmux_mcp.errors import Ability, BadInput, Step
from tmux_mcp.model import Risk
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import order, tree
from tmux_mcp.terminal.windows.tree import PaneTree
from tmux_mcp.tools.arguments import Name
from tmux_mcp.tools.reasons import CHANGES_LAYOUT

_MOVES = "Moves running programs to another place."
_DIRECTIONS: dict[str, Direction] = {"L": "left", "R": "right", "U": "up", "D": "down"}


class Ordering(Placed):
    """Arguments that give a position: an index, or a neighbour to go before or after."""

    index: int | None = Field(None, ge=0, description="The new position, from 0.")
    before: Name | None = Field(None, description="Or else the ref that it goes before.")
    after: Name | None = Field(None, description="Or else the ref that it goes after.")

    _position: order.Position | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _one_position(self) -> Self:
        if sum(each is not None for each in (self.index, self.before, self.after)) > 1:
            raise ValueError("give only one of index, before and after")
        return self

    def read_position(self, kind: Kind) -> None:
        if name := self.before or self.after:
            self._position = order.Position(beside=self.also(name, kind).pane, after=self.after is not None)
        elif self.index is not None:
            self._position = order.Position(self.index)

    @property
    def position(self) -> order.Position:
        if self._position is None:
            raise BadInput("Give one of index, before and after.")
        return self._position


class ReorderWorkspace(Ordering):
    """The arguments of `cmux_reorder_workspace`."""

    workspace: Workspace
    window: Name | None = Field(None, description="The window that it is in.")

    async def locate(self, term: Terminal) -> Surface:
        self.read_position("workspace")
        found = self.find(self.workspace, "workspace")
        window = self.find(self.window, "window") if self.window else found
        for each in self.pane_tree.everything:
            if (each.pane.id, each.pane.session_id) == (found.pane.id, window.pane.session_id):
                return each
        raise BadInput(
            f"{self.workspace} is not in {self.window}.",
            next_steps=[Step("use ", Ability.MOVE_WORKSPACE, " first", otherwise="leave out the window")],
        )


@alias(Risk.WRITE, CHANGES_LAYOUT, needs=WindowManager.order_window)
async def cmux_reorder_workspace(term: Terminal, args: ReorderWorkspace) -> str:
    """Move a workspace to another position in its window."""
    await order.order_window(term, args.pane_tree, args.here.pane, args.position)
    return replies.ok(args.here, "workspace")


class MoveWorkspace(Placed):
    """The arguments of `cmux_move_workspace_to_window`."""

    workspace: Workspace
    window: Window

    async def locate(self, term: Terminal) -> Surface:
        self.also(self.window, "window")
        found = self.find(self.workspace, "workspace")
        self._others += self._pane_tree.window(found.pane)
        return found


@alias(Risk.WRITE, _MOVES, needs=WindowManager.move_window)
async def cmux_move_workspace_to_window(term: Terminal, args: MoveWorkspace) -> str:
    """Move a workspace to the end of another window."""
    await order.move_window(term, args.pane_tree, args.here.pane, args.destination.pane)
    return f"{replies.ok(args.here, 'workspace')} {ref('window', args.destination)}"


class ReorderSurface(Ordering):
    """The arguments of `cmux_reorder_surface`."""

    surface: SurfaceRef

    async def locate(self, term: Terminal) -> Surface:
        self.read_position("surface")
        return self.find(self.surface, "surface")


@alias(Risk.WRITE, CHANGES_LAYOUT, needs=WindowManager.order_pane)
async def cmux_reorder_surface(term: Terminal, args: ReorderSurface) -> str:
    """Move a surface to another position among the tabs of its pane or, on tmux, the panes of its workspace."""
    await order.order_pane(term, args.pane_tree, args.here, args.position)
    return replies.ok(args.here)


class MoveSurface(Ordering):
    """The arguments of `cmux_move_surface`."""

    surface: SurfaceRef
    pane: Name | None = Field(None, description="Into this pane.")
    workspace: Name | None = Field(None, description="Or into this workspace.")
    window: Name | None = Field(None, description="Or into this window's current workspace.")
    focus: bool = Field(False, description="Make it the active surface.")

    async def locate(self, term: Terminal) -> Surface:
        """The most exact place is noted first, and so is the destination."""
        self.read_position("surface")
        places: tuple[tuple[str | None, Kind], ...] = (
            (self.pane, "pane"),
            (self.workspace, "workspace"),
            (self.window, "window"),
        )
        for name, kind in places:
            if name and replies.ids(self.also(name, kind), kind) != replies.ids(self.destination, kind):
                raise BadInput(f"{name} and the other destination are different places. Give only one.")
        if not (self._others or self._position):
            raise BadInput("Say where it goes, with pane, workspace, window, before, after or index.")
        return self.also(self.surface, "surface")


@alias(Risk.WRITE, _MOVES, needs=WindowManager.order_pane)
async def cmux_move_surface(term: Terminal, args: MoveSurface) -> str:
    """Move a surface to another pane, workspace or window. Its program goes on."""
    await order.move_pane(
        term, args.pane_tree, args.here, args.destination, args._position, into_its_split=bool(args.pane)
    )
    if args.focus:
        await tree.choose(term, (await PaneTree.of(term)).surface(args.here.pane).pane)
    return await _as_now(term, args.here)


class Drag(Placed):
    """The arguments of `cmux_drag_surface_to_split`."""

    surface: SurfaceRef
    direction: Direction = Field(description="The side that it goes to.")
    workspace: AnyWorkspace = None

    async def locate(self, term: Terminal) -> Surface:
        return self.find(self.surface, "surface")


@alias(Risk.WRITE, CHANGES_LAYOUT, needs=WindowManager.move_to_edge)
async def cmux_drag_surface_to_split(term: Terminal, args: Drag) -> str:
    """Move a surface into a pane of its own, on one side."""
    await term.windows.move_to_edge(args.here.pane, args.direction)
    return await _as_now(term, args.here, "surface", "pane")


class Resize(OnSplit):
    """The arguments of `cmux_resize_pane`."""

    direction: Literal["L", "R", "U", "D"] = Field(description="Where the border moves: left, right, up or down.")
    amount: int = Field(1, ge=1, le=2000, description="In cells.")


@alias(Risk.WRITE, CHANGES_LAYOUT)
async def cmux_resize_pane(term: Terminal, args: Resize) -> str:
    """Move a pane's border."""
    await term.windows.nudge(args.here.pane, _DIRECTIONS[args.direction], args.amount)
    return replies.ok(args.here, "pane")


class Swap(OnSplit):
    """The arguments of `cmux_swap_pane`."""

    target_pane: Split

    async def locate(self, term: Terminal) -> Surface:
        return _apart_from(self.also(self.target_pane, "pane"), await super().locate(term))


@alias(Risk.WRITE, _MOVES, needs=WindowManager.swap)
async def cmux_swap_pane(term: Terminal, args: Swap) -> str:
    """Swap the surfaces that two panes show."""
    await term.windows.swap(args.here.pane, args.destination.pane)
    return await _as_now(term, args.here, "surface", "pane")


class Break(NearSurface):
    """The arguments of `cmux_break_pane`."""

    pane: Name | None = Field(None, description="Or a pane ref, for the surface that it shows.")

    async def locate(self, term: Terminal) -> Surface:
        return await self.named_or_active(term, self.surface, self.pane)


@alias(Risk.WRITE, _MOVES)
async def cmux_break_pane(term: Terminal, args: Break) -> str:
    """Move a surface into a new workspace."""
    await term.windows.break_out(args.here.pane)
    return await _as_now(term, args.here)


class Join(Break):
    """The arguments of `cmux_join_pane`."""

    target_pane: Split

    async def locate(self, term: Terminal) -> Surface:
        return _apart_from(self.also(self.target_pane, "pane"), await super().locate(term))


@alias(Risk.WRITE, _MOVES)
async def cmux_join_pane(term: Terminal, args: Join) -> str:
    """Move a surface into another pane: as a tab in cmux, and beside it elsewhere."""
    await order.join(term, args.here.pane, args.destination.pane)
    return await _as_now(term, args.here)


def _apart_from(target: Surface, source: Surface) -> Surface:
    if source.split == target.split:
        raise BadInput("target_pane is the pane itself. Name another.")
    return source


async def _as_now(term: Terminal, before: Surface, *kinds: Kind) -> str:
    return replies.ok((await PaneTree.of(term)).surface(before.pane), *kinds)


TOOLS = (
    cmux_reorder_workspace,
    cmux_move_workspace_to_window,
    cmux_reorder_surface,
    cmux_move_surface,
    cmux_drag_surface_to_split,
    cmux_resize_pane,
    cmux_swap_pane,
    cmux_break_pane,
    cmux_join_pane,
)
