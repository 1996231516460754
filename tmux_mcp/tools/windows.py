"""Tools that list, name, size and move windows and panes."""

import shlex
from typing import Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from tmux_mcp.backends.own_panes import Holder
from tmux_mcp.errors import BadInput
from tmux_mcp.model import Pane, Reading, Risk, Submission, Target
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import lifecycle, own
from tmux_mcp.tools.arguments import Args, InWindow, Name, PaneId, SomeText, Targeted, WindowId
from tmux_mcp.tools.arranging import located
from tmux_mcp.tools.reading import ListPanes
from tmux_mcp.tools.reasons import CHANGES_LAYOUT, MOVES_FOCUS, RENAMES
from tmux_mcp.tools.tool import LISTS, as_json, tool


async def _as_now(term: Terminal, before: Pane) -> str:
    """What tmux really made of a request."""
    panes = await targets.visible_panes(term)
    places = [pane for pane in panes if pane.id == before.id] or [before]
    pane = next((place for place in places if place.session_id == before.session_id), places[0])
    more = {"window_name": pane.window_name, "title": pane.title, "size": f"{pane.width}x{pane.height}"}
    if before.session_id not in {each.session_id for each in panes}:
        more["closed_empty_session"] = before.session
    return located(pane, **more)


@tool(Risk.READ, "Shows the names of the person's windows.", LISTS)
async def tmux_list_windows(term: Terminal, args: ListPanes) -> str:
    """List windows, each with its id, panes and layout."""
    panes = await targets.visible_panes(term, args.session_name)
    sessions = dict.fromkeys(pane.session_id for pane in panes)
    places = {place.window_id: place for session in sessions for place in await term.backend.layout.places(session)}
    return as_json(
        [
            {
                "window_id": pane.window_id,
                "session": pane.session,
                "index": pane.window,
                "name": pane.window_name,
                "active": pane.window_active,
                "size": f"{place.window_width}x{place.window_height}",
                "zoomed": place.zoomed,
                "layout": place.window_layout,
                "panes": list(dict.fromkeys(each.id for each in panes if each.window_id == pane.window_id)),
            }
            for pane in panes
            if pane.active and (place := places.get(pane.window_id))
        ]
    )


@tool(Risk.WRITE, MOVES_FOCUS)
async def tmux_select_window(term: Terminal, args: InWindow) -> str:
    """Make a window the current one of its session."""
    window = (await targets.find_pane(term, args.target)).window_id
    pane = await targets.find_pane(term, Target(session_name=args.target.session_name, window_id=window))
    await term.backend.select(pane)
    return located(pane)


class KillWindow(Args):
    """The arguments of `tmux_kill_window`."""

    window_id: WindowId = Field(description="Window id, such as @2.")


@tool(Risk.DESTRUCTIVE, "Ends every program in the window; unsaved work and scrollback are lost.")
async def tmux_kill_window(term: Terminal, args: KillWindow) -> str:
    """Close a window and end every program in it."""
    panes = await lifecycle.kill_window(term, args.window_id)
    return f"Killed window {args.window_id} with panes {', '.join(panes)}."


class Rename(InWindow):
    """The arguments of `tmux_rename`."""

    what: Literal["session", "window", "pane"] = Field(description="Which of the target's names to change.")
    name: Name = Field(description="The new name, or a pane's title.")

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return (Target(session_name=self.name),) if self.what == "session" else ()


@tool(Risk.WRITE, RENAMES)
async def tmux_rename(term: Terminal, args: Rename) -> str:
    """Rename a session or window, or set a pane's title."""
    pane = await targets.find_pane(term, args.target)
    await term.backend.layout.rename(pane, args.what, args.name)
    return await _as_now(term, pane)


class Resize(InWindow):
    """The arguments of `tmux_resize`."""

    width: int | None = Field(None, ge=1, le=2000, description="Columns.")
    height: int | None = Field(None, ge=1, le=2000, description="Rows.")
    zoom: bool | None = Field(None, description="true: the pane fills its window. false: undo that.")
    window: bool = Field(False, description="Size the window, which then no longer follows the terminal.")

    @model_validator(mode="after")
    def _one_request(self) -> Self:
        if (self.zoom is None) != bool(self.width or self.height):
            raise ValueError("give width or height, or else zoom")
        return self


@tool(Risk.WRITE, CHANGES_LAYOUT)
async def tmux_resize(term: Terminal, args: Resize) -> str:
    """Resize a pane or window, or zoom a pane. Answers with the size that the pane really got."""
    pane = await targets.find_pane(term, args.target)
    if args.zoom is None:
        await term.backend.layout.resize(
            pane, args.width, args.height, whole_window=args.window or bool(args.window_id)
        )
    else:
        await term.backend.layout.zoom(pane, args.zoom)
    return await _as_now(term, pane)


class ApplyLayout(InWindow):
    """The arguments of `tmux_apply_layout`."""

    layout: SomeText = Field(
        max_length=20_000,
        description="tiled, even-horizontal, even-vertical, main-horizontal, main-vertical, or one that was listed.",
    )


@tool(Risk.WRITE, CHANGES_LAYOUT)
async def tmux_apply_layout(term: Terminal, args: ApplyLayout) -> str:
    """Arrange the panes of a window."""
    pane = await targets.find_pane(term, args.target)
    await term.backend.layout.apply_layout(pane, args.layout)
    return await _as_now(term, pane)


class MovePane(Args):
    """The arguments of `tmux_move_pane`."""

    pane_id: PaneId = Field(description="The pane to move.")
    how: Literal["swap", "join", "break"] = Field(
        description="swap with, or join beside, to_pane_id; break: to a new window."
    )
    to_pane_id: PaneId | None = Field(None, description="For swap and join.")
    vertical: bool = Field(True, description="For join. true: side by side.")

    @model_validator(mode="after")
    def _has_a_destination(self) -> Self:
        if (self.how == "break") != (self.to_pane_id is None) or self.to_pane_id == self.pane_id:
            raise ValueError("swap and join need another pane in to_pane_id, and break takes none")
        return self

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return (Target(self.to_pane_id),) if self.to_pane_id else ()


@tool(Risk.WRITE, "Moves a running program to another place, or another session.")
async def tmux_move_pane(term: Terminal, args: MovePane) -> str:
    """Swap two panes, join one to another's window, or break one out. Its program goes on."""
    pane, layout = await targets.find_pane(term, args.target), term.backend.layout
    if args.to_pane_id is None:
        await layout.break_out(pane)
    else:
        other = await targets.find_pane(term, Target(args.to_pane_id))
        if args.how == "join":
            await lifecycle.check_pane_move(term, pane, other)
        await (layout.swap(pane, other) if args.how == "swap" else layout.join(pane, other, args.vertical))
    return await _as_now(term, pane)


class MoveWindow(KillWindow):
    """The arguments of `tmux_move_window`."""

    to_session: Name | None = Field(None, description="Default: its own.")
    index: int | None = Field(None, ge=0, lt=1_000_000, description="A free index. Default: the first free one.")

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return (Target(session_name=self.to_session),) if self.to_session else ()


@tool(Risk.WRITE, "Moves running programs to another place, or another session.")
async def tmux_move_window(term: Terminal, args: MoveWindow) -> str:
    """Move a window to another index or session."""
    if args.to_session is None and args.index is None:
        raise BadInput("Give to_session, index or both.")
    pane = await targets.find_pane(term, args.target)
    beside = await targets.find_pane(term, args.other_targets[0]) if args.to_session else pane
    await lifecycle.check_window_move(term, pane, beside)
    await term.backend.layout.move_window(pane, beside.session_id, args.index)
    return await _as_now(term, pane)


class Respawn(Args):
    """The arguments of `tmux_respawn_pane`."""

    pane_id: PaneId = Field(description="Pane id, such as %3.")
    start_directory: SomeText | None = Field(None, description="Default: where it first started.")

    _command: str = PrivateAttr("")
    _is_own: bool = PrivateAttr(False)

    async def prepare(self, term: Terminal) -> None:
        """What would run again is judged like any command."""
        if (panes := own.own_panes(term)) and (await panes.holders(term.client)).get(
            self.pane_id
        ) is Holder.THIS_CLIENT:
            self._is_own = True  # it gets a new shell, with this server's variables
            return
        for pane in [pane for pane in await term.backend.panes() if pane.id == self.pane_id][:1]:
            places = await term.backend.layout.places(pane.session_id)
            self._command = next((place.start_command for place in places if place.pane_id == pane.id), "")

    @property
    def submissions(self) -> tuple[Submission, ...]:
        try:
            words = [word.replace("\\$", "$").replace("\\n", "\n") for word in shlex.split(self._command)]
        except ValueError:
            return (Submission(self._command, Reading.UNREADABLE),)
        return (Submission(words[0] if len(words) == 1 else shlex.join(words), Reading.SCRIPT),) if words else ()


@tool(Risk.DESTRUCTIVE, "Ends the pane's programs, and starts its first one again.")
async def tmux_respawn_pane(term: Terminal, args: Respawn) -> str:
    """Kill what runs in a pane and start its first program again, usually a shell. Also revives a dead pane."""
    pane = await targets.find_pane(term, args.target)
    await targets.refuse_own_pane(term, pane, "Only the person can restart it.")
    panes = own.own_panes(term) if args._is_own else None
    await (panes.renew if panes else term.backend.layout.respawn)(pane, args.start_directory)
    return located(pane)


@tool(Risk.DESTRUCTIVE, "Erases scrollback, which may be the only record of what ran.", "erase scrollback")
async def tmux_clear_history(term: Terminal, args: Targeted) -> str:
    """Erase a pane's scrollback. The screen stays."""
    pane = await targets.find_pane(term, args.target)
    await term.backend.layout.clear_history(pane)
    return f"Erased {pane.history_size} lines of scrollback in pane {pane.id}."


TOOLS = (
    tmux_list_windows,
    tmux_select_window,
    tmux_kill_window,
    tmux_rename,
    tmux_resize,
    tmux_apply_layout,
    tmux_move_pane,
    tmux_move_window,
    tmux_respawn_pane,
    tmux_clear_history,
)
