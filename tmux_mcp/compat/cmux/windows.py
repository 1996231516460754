"""Tools for cmux's windows, which are tmux's sessions."""

from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import replies
from tmux_mcp.compat.cmux.arguments import InWindow, Placed, Window, project_folder
from tmux_mcp.compat.cmux.refs import ref
from tmux_mcp.compat.cmux.workspaces import Current, Rename
from tmux_mcp.model import Risk, Target
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import lifecycle, tree
from tmux_mcp.tools.arguments import Args
from tmux_mcp.tools.reasons import MOVES_FOCUS, RENAMES, SHOWS_NAMES
from tmux_mcp.tools.tool import LISTS, as_json


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_list_windows(term: Terminal, args: InWindow) -> str:
    """List windows. On tmux, those are its sessions."""
    return as_json({"windows": replies.windows(args.pane_tree, args.found)})


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_current_window(term: Terminal, args: Current) -> str:
    """Get the ref of the current window."""
    return as_json(replies.ids(args.here, "window"))


@alias(Risk.WRITE, "Adds a window with an idle shell.")
async def cmux_new_window(term: Terminal, args: Args) -> str:
    """Open a window with one workspace."""
    pane = await term.backend.create_session(None, await project_folder(term))
    refs = {"window_ref": ref("window", pane), "workspace_ref": ref("workspace", pane), "surface": ref("surface", pane)}
    return as_json(refs | {"raw": replies.ok(pane, "window")})


class OnWindow(Placed):
    """Arguments that name a window."""

    window: Window

    async def locate(self, term: Terminal) -> Surface:
        return self.find(self.window, "window")


@alias(Risk.WRITE, MOVES_FOCUS)
async def cmux_focus_window(term: Terminal, args: OnWindow) -> str:
    """Make a window the current one, for the person and for your later calls."""
    await term.windows.show_session(args.here.pane)
    await tree.choose(term, args.here.pane)
    return replies.ok(args.here, "window")


class CloseWindow(OnWindow):
    """The arguments of `cmux_close_window`."""

    async def locate(self, term: Terminal) -> Surface:
        active = await super().locate(term)
        self._others += [each for each in self._pane_tree.everything if each.pane.session_id == active.pane.session_id]
        return active


@alias(Risk.DESTRUCTIVE, "Ends every program in the window; unsaved work and scrollback are lost.")
async def cmux_close_window(term: Terminal, args: CloseWindow) -> str:
    """Close a window with all its workspaces, and end their programs."""
    await lifecycle.kill_session_of(term, [each.pane for each in args.others])
    return replies.ok(args.here, "window")


class RenameWindow(Rename):
    """The arguments of `cmux_rename_window`."""

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return (Target(session_name=self.title),)


@alias(Risk.WRITE, RENAMES)
async def cmux_rename_window(term: Terminal, args: RenameWindow) -> str:
    """Rename the window that holds a workspace. cmux has no names for windows, and renames the workspace."""
    await term.windows.rename(args.here.pane, "session", args.title)
    return replies.ok(args.here, "window")


TOOLS = (
    cmux_list_windows,
    cmux_current_window,
    cmux_new_window,
    cmux_focus_window,
    cmux_close_window,
    cmux_rename_window,
)
