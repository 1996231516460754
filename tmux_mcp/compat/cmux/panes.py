"""Lists, makes, focuses and closes panes and their surfaces."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tmux_mcp.backends.window_manager import Direction, Surface, WindowManager
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import replies
from tmux_mcp.compat.cmux.arguments import (
    AnyWorkspace,
    NearSurface,
    OnSurface,
    OnTerminal,
    OnWorkspace,
    Placed,
    Split,
)
from tmux_mcp.compat.cmux.refs import ref
from tmux_mcp.model import Pane, Risk, Submission
from tmux_mcp.terminal.fleet import launching
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import lifecycle, tree
from tmux_mcp.terminal.windows.tree import PaneTree
from tmux_mcp.tools.arguments import Name, SomeText
from tmux_mcp.tools.reasons import CHANGES_LAYOUT, MOVES_FOCUS, RENAMES, SHOWS_NAMES
from tmux_mcp.tools.tool import LISTS, as_json

_ADDS = "Changes the person's layout; in cmux, can also load a web page."


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_list_panes(term: Terminal, args: OnWorkspace) -> str:
    """List the panes of a workspace, each with its size and its surfaces' refs."""
    return as_json(replies.ids(args.here, "workspace") | {"panes": replies.splits(args.pane_tree, args.here)})


def _surface_list(args: OnWorkspace) -> str:
    return as_json(replies.ids(args.here, "workspace") | {"surfaces": replies.surfaces(args.pane_tree, args.surfaces)})


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_list_pane_surfaces(term: Terminal, args: OnWorkspace) -> str:
    """List the surfaces of a workspace, each with its title, program and folder."""
    return _surface_list(args)


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_list_panels(term: Terminal, args: OnWorkspace) -> str:
    """The same as cmux_list_pane_surfaces: a panel is a surface."""
    return _surface_list(args)


async def _made(term: Terminal, pane: Pane) -> str:
    splits = {each.split for each in (await PaneTree.of(term)).window(pane)}
    return as_json({"surface": ref("surface", pane), "pane_count": len(splits), "raw": replies.ok(pane)})


class NewSplit(NearSurface):
    """The arguments of `cmux_new_split`."""

    direction: Direction = Field(description="The side on which the new pane opens.")
    panel: Name | None = Field(None, description="Another name for surface.")

    async def locate(self, term: Terminal) -> Surface:
        return await self.named_or_active(term, self.surface, self.panel)


@alias(Risk.WRITE, CHANGES_LAYOUT)
async def cmux_new_split(term: Terminal, args: NewSplit) -> str:
    """Split a surface, and get the ref of the new shell. The focus stays."""
    return await _made(term, await term.windows.split(args.here.pane, args.direction, None))


class NewContent(Placed):
    """Arguments of a call that opens a terminal or a browser."""

    type: Literal["terminal", "browser"] = Field("terminal", description="A browser needs the cmux app.")
    workspace: AnyWorkspace = None
    url: SomeText | None = Field(None, description="For a browser.")

    @model_validator(mode="after")
    def _url_needs_a_browser(self) -> Self:
        if self.url and self.type != "browser":
            raise ValueError("url needs type browser")
        return self

    async def locate(self, term: Terminal) -> Surface:
        return await self.named_or_active(term, getattr(self, "pane", None))


class NewPane(NewContent):
    """The arguments of `cmux_new_pane`."""

    direction: Direction = Field("right", description="The side on which the new pane opens.")


@alias(Risk.WRITE, _ADDS)
async def cmux_new_pane(term: Terminal, args: NewPane) -> str:
    """Open a pane beside the active one of a workspace. The focus stays."""
    windows, beside = term.windows, args.here.pane
    if args.type == "browser":
        return await _made(term, await windows.open_browser(beside, args.url, args.direction))
    return await _made(term, await windows.split(beside, args.direction, None))


class NewSurface(NewContent):
    """The arguments of `cmux_new_surface`."""

    pane: Name | None = Field(None, description="Pane ref. Default: the active one.")


@alias(Risk.WRITE, _ADDS)
async def cmux_new_surface(term: Terminal, args: NewSurface) -> str:
    """Add a tab to a pane. A terminal that has no such tabs splits the pane instead."""
    windows, beside = term.windows, args.here.pane
    return await _made(
        term,
        await (windows.open_browser(beside, args.url, None) if args.type == "browser" else windows.add_tab(beside)),
    )


class OnSplit(Placed):
    """Arguments that name a split, which cmux calls a pane."""

    pane: Split
    workspace: AnyWorkspace = None

    async def locate(self, term: Terminal) -> Surface:
        return self.find(self.pane, "pane")


@alias(Risk.WRITE, MOVES_FOCUS)
async def cmux_focus_pane(term: Terminal, args: OnSplit) -> str:
    """Make a pane the active one of its window, and the default of your later calls."""
    await tree.choose(term, args.here.pane)
    return replies.ok(args.here, "pane", "workspace")


class RenameTab(NearSurface):
    """The arguments of `cmux_rename_tab`."""

    title: Name = Field(description="The new title.")
    tab: Name | None = Field(None, description="Another name for surface.")

    async def locate(self, term: Terminal) -> Surface:
        return await self.named_or_active(term, self.surface, self.tab)


@alias(Risk.WRITE, RENAMES)
async def cmux_rename_tab(term: Terminal, args: RenameTab) -> str:
    """Set a surface's title."""
    await term.windows.rename(args.here.pane, "pane", args.title)
    return replies.ok(args.here)


@alias(Risk.DESTRUCTIVE, "Ends the surface's programs; unsaved work and scrollback are lost.")
async def cmux_close_surface(term: Terminal, args: OnSurface) -> str:
    """Close a surface and end its programs. The last one takes its workspace with it."""
    await lifecycle.kill_pane(term, args.here.pane.id)
    await tree.follow_own_change(term, args.pane_tree)
    return replies.ok(args.here)


class Respawn(OnTerminal):
    """The arguments of `cmux_respawn_pane`."""

    command: SomeText | None = Field(None, description="Run in the new shell.")

    @property
    def submissions(self) -> tuple[Submission, ...]:
        return tuple(launching.Launch(self.command).submissions)

    @property
    def folders(self) -> tuple[str, ...]:
        return (self.here.pane.cwd,)


@alias(Risk.DESTRUCTIVE, "Ends the surface's programs, and can run any command.", needs=WindowManager.respawn)
async def cmux_respawn_pane(term: Terminal, args: Respawn) -> str:
    """End what runs in a surface, and start a new shell there."""
    try:
        await launching.restart(term, args.here.pane, args.command)
    finally:
        await tree.follow_own_change(term, args.pane_tree)
    return replies.ok(args.here)


TOOLS = (
    cmux_list_panes,
    cmux_list_pane_surfaces,
    cmux_list_panels,
    cmux_new_split,
    cmux_new_pane,
    cmux_new_surface,
    cmux_focus_pane,
    cmux_rename_tab,
    cmux_close_surface,
    cmux_respawn_pane,
)
