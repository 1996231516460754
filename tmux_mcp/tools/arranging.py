"""Tools that create, select and remove sessions, windows and panes."""

from pydantic import Field, PrivateAttr

from tmux_mcp.backends.own_panes import MAIN, SESSION
from tmux_mcp.model import Pane, Risk, Target
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import lifecycle, own
from tmux_mcp.tools.arguments import Args, Indexed, Name, PaneId, SomeText, Targeted
from tmux_mcp.tools.reasons import MOVES_FOCUS
from tmux_mcp.tools.tool import as_json, tool


def located(pane: Pane, **more: str) -> str:
    place = {"session": pane.session, "window": pane.window, "window_id": pane.window_id}
    return as_json({**place, "pane_id": pane.id, "index": pane.index, **more})


class CreateSession(Args):
    """The arguments of `tmux_create_session`."""

    session_name: Name | None = Field(None, description="Default: a number. tmux turns . and : into _.")
    start_directory: SomeText | None = Field(None, description="Folder to start in.")

    @property
    def may_create_session(self) -> bool:
        return True


@tool(Risk.WRITE, "Adds a session with an idle shell.")
async def tmux_create_session(term: Terminal, args: CreateSession) -> str:
    """Create a detached session, and get its real name and its pane."""
    pane = await term.backend.create_session(args.session_name, args.start_directory)
    if pane.session == SESSION and (panes := own.own_panes(term)):
        panes.forget(term.client)  # the name now means this session, and not an own pane that has closed
    return located(pane)


class CreateWindow(Args):
    """The arguments of `tmux_create_window`."""

    session_name: Name = Field(description="Exact session name.")
    window_name: Name | None = Field(None, description="Default: named after its program.")
    start_directory: SomeText | None = Field(None, description="Default: the active pane's folder.")

    _own: Pane | None = PrivateAttr(None)

    async def prepare(self, term: Terminal) -> None:
        if self.session_name == SESSION and (panes := own.own_panes(term)):
            found = await own.current(term, panes, MAIN)
            self._own = found.pane if found else None

    @property
    def makes_its_pane(self) -> bool:
        return self._own is not None


@tool(Risk.WRITE, "Adds a window with an idle shell.")
async def tmux_create_window(term: Terminal, args: CreateWindow) -> str:
    """Create a window without moving the person's focus, and get its pane."""
    if args._own and (panes := own.own_panes(term)):
        folder = args.start_directory or await panes.shell_folder(args._own)
        return located((await panes.make(term.client, None, folder, args.window_name)).pane)
    beside = await targets.find_pane(term, Target(session_name=args.session_name))
    return located(await term.backend.create_window(beside, args.window_name, args.start_directory))


class SplitWindow(Targeted):
    """The arguments of `tmux_split_window`."""

    vertical: bool = Field(True, description="true: side by side. false: one above the other.")
    start_directory: SomeText | None = Field(None, description="Default: the split pane's folder.")


@tool(Risk.WRITE, "Changes the person's layout and active pane.")
async def tmux_split_window(term: Terminal, args: SplitWindow) -> str:
    """Split a pane. The new pane becomes active."""
    pane = await targets.find_pane(term, args.target)
    return located(await term.backend.split(pane, args.vertical, args.start_directory))


@tool(Risk.WRITE, MOVES_FOCUS)
async def tmux_select_pane(term: Terminal, args: Indexed) -> str:
    """Make a pane, and its window, the active one."""
    pane = await targets.find_pane(term, args.target)
    await term.backend.select(pane)
    return located(pane)


class KillPane(Args):
    """The arguments of `tmux_kill_pane`."""

    pane_id: PaneId = Field(description="Pane id, such as %3.")


@tool(Risk.DESTRUCTIVE, "Ends the pane's programs; unsaved work and scrollback are lost.")
async def tmux_kill_pane(term: Terminal, args: KillPane) -> str:
    """Close a pane and end its programs."""
    pane = await lifecycle.kill_pane(term, args.pane_id)
    return f"Killed pane {pane.id}."


class KillSession(Args):
    """The arguments of `tmux_kill_session`."""

    session_name: Name = Field(description="Exact session name.")

    _share: list[Pane] = PrivateAttr(default_factory=list)  # only where other panes of the session are to stay

    async def prepare(self, term: Terminal) -> None:
        if self.session_name == SESSION and term.shows_session(SESSION):
            share, left = await own.share_of_session(term, SESSION)
            if not share:
                raise own.only_others(left)
            self._share = share if left else []

    @property
    def target(self) -> Target:
        return Target(self._share[0].id, SESSION) if self._share else super().target

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return tuple(Target(pane.id) for pane in self._share[1:])


@tool(Risk.DESTRUCTIVE, "Ends every program in the session; unsaved work and scrollback are lost.")
async def tmux_kill_session(term: Terminal, args: KillSession) -> str:
    """Close a session and end every program in it. In "agent", others' panes stay."""
    if args.session_name == SESSION:
        share, left = await own.share_of_session(term, SESSION)  # again, as an approval takes time
        if left or args._share:
            judged = {pane.id for pane in args._share or share}
            if not (share := [pane for pane in share if pane.id in judged]):
                raise own.only_others(left)
            await lifecycle.kill_panes(term, share)
            return f"Killed panes {', '.join(pane.id for pane in share)}. The other panes of session {SESSION!r} stay."
    panes = await lifecycle.kill_session(term, args.session_name)
    return f"Killed session {args.session_name!r} with panes {', '.join(pane.id for pane in panes)}."


TOOLS = (
    tmux_create_session,
    tmux_create_window,
    tmux_split_window,
    tmux_select_pane,
    tmux_kill_pane,
    tmux_kill_session,
)
