"""Tools that save a session and bring it back."""

from pydantic import Field, PrivateAttr

from tmux_mcp.errors import BadInput
from tmux_mcp.model import Reading, Risk, Submission, Target
from tmux_mcp.terminal.fleet import launching, workspaces
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args, Name
from tmux_mcp.tools.tool import as_json, tool


class Save(Args):
    """The arguments of `tmux_save_workspace`."""

    session_name: Name = Field(description="Exact session name.")
    name: Name = Field(description="The workspace's name. One of that name is replaced.")


@tool(Risk.WRITE, "Writes folders and launch commands to the state folder.")
async def tmux_save_workspace(term: Terminal, args: Save) -> str:
    """Save a session's windows, layouts, folders, titles and launch commands."""
    workspace = await workspaces.describe(term, args.session_name)
    workspaces.save(term.state_folder(), args.name, workspace)
    saved = {"name": args.name, "windows": len(workspace.windows), "panes": len(workspace.panes)}
    folders = {pane.directory for pane in workspace.panes}
    missing = sorted([folder or "(unknown)" for folder in folders if not await _exists(term, folder)])
    return as_json(saved | {"missing_folders": missing} if missing else saved)


async def _exists(term: Terminal, folder: str | None) -> bool:
    try:
        return bool(folder and await term.backend.folder(folder))
    except BadInput:
        return False


class Restore(Args):
    """The arguments of `tmux_restore_workspace`."""

    name: Name = Field(description="The workspace's name.")
    run_commands: bool = Field(False, description="Also start the commands that tmux_launch started.")
    session_name: Name | None = Field(None, description="Default: the name it had.")

    _workspace: workspaces.Workspace = PrivateAttr()

    async def prepare(self, term: Terminal) -> None:
        """The file is read once, so that the commands that were judged are those that run."""
        self._workspace = workspaces.load(term.state_folder(), self.name)

    @property
    def target(self) -> Target:
        return Target(session_name=self.session_name or self._workspace.session)

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return (Target(session_name=self._workspace.session),)  # no way out of a sessions rule under a new name

    @property
    def may_create_session(self) -> bool:
        return True

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(pane.directory or "." for pane in self._workspace.panes)

    @property
    def submissions(self) -> tuple[Submission, ...]:
        commands = [pane.command for pane in self._workspace.panes if self.run_commands]
        return tuple(Submission(command, Reading.SCRIPT) for command in commands if command)


@tool(Risk.EXECUTE, "Starts shells, and can start the commands that were saved.")
async def tmux_restore_workspace(term: Terminal, args: Restore) -> str:
    """Bring a saved workspace back as a new session. Never replaces a live one."""
    workspace = args._workspace
    plans = [window.plan() for window in workspace.windows]
    built = await term.backend.layout.build_session(args.session_name or workspaces.unescaped(workspace.session), plans)
    panes = [pane for window in built for pane in window]
    pairs = [
        (pane, launching.Launch(saved.command))
        for pane, saved in zip(panes, workspace.panes, strict=True)
        if saved.command
    ]
    started = await launching.start_all(term, pairs, 0) if args.run_commands and pairs else []
    return as_json({"session": panes[0].session, "panes": [pane.id for pane in panes], "started": started})


TOOLS = (tmux_save_workspace, tmux_restore_workspace)
