"""Tools that show the person a status, progress, a log and notifications."""

from typing import Annotated

from pydantic import Field, PrivateAttr

from tmux_mcp.backends.window_manager import Level, Notification, Sidebar, WindowManager
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux.arguments import NearSurface, OnWorkspace, Placed
from tmux_mcp.model import Risk, Target
from tmux_mcp.terminal.output.clipping import clip
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Name, Text
from tmux_mcp.tools.tool import as_json

_SHOWS = "Shows the agent's words to the person, as if from the terminal."
_REMOVES = "Removes what the person may not have seen yet."
_READS = "Shows what programs have told the person."
_OK = "OK"

Note = Annotated[Text, Field(max_length=4000)]
Progress = Annotated[float, Field(ge=0, le=1)]


def _sidebar(term: Terminal, args: OnWorkspace) -> Sidebar:
    return term.windows.sidebar(args.here.pane)


class StatusKey(OnWorkspace):
    """The arguments of `cmux_clear_status`."""

    key: Name = Field(description="The entry's name.")


class SetStatus(StatusKey):
    """The arguments of `cmux_set_status`."""

    value: Note = Field(min_length=1, description="A few words.")
    icon: Name | None = Field(None, description="An icon's name; only cmux draws it.")
    color: Name | None = Field(None, description="Such as #ff8800; only cmux draws it.")


@alias(Risk.WRITE, _SHOWS, needs=WindowManager.sidebar)
async def cmux_set_status(term: Terminal, args: SetStatus) -> str:
    """Show a named status for a workspace: in cmux's sidebar, or in tmux's pane borders."""
    await _sidebar(term, args).set_status(args.key, args.value, args.icon, args.color)
    return _OK


@alias(Risk.WRITE, _REMOVES, needs=WindowManager.sidebar)
async def cmux_clear_status(term: Terminal, args: StatusKey) -> str:
    """Remove a named status."""
    await _sidebar(term, args).clear_status(args.key)
    return _OK


@alias(Risk.READ, _READS, "read notices", needs=WindowManager.sidebar)
async def cmux_list_status(term: Terminal, args: OnWorkspace) -> str:
    """List a workspace's statuses, as key=value lines."""
    return clip(term.mask(await _sidebar(term, args).statuses())).text


class SetProgress(OnWorkspace):
    """The arguments of `cmux_set_progress`."""

    progress: Progress = Field(description="From 0 to 1.")
    label: Note | None = Field(None, description="Shown with the bar.")


@alias(Risk.WRITE, _SHOWS, needs=WindowManager.sidebar)
async def cmux_set_progress(term: Terminal, args: SetProgress) -> str:
    """Show a progress bar for a workspace."""
    await _sidebar(term, args).set_progress(args.progress, args.label)
    return _OK


@alias(Risk.WRITE, _REMOVES, needs=WindowManager.sidebar)
async def cmux_clear_progress(term: Terminal, args: OnWorkspace) -> str:
    """Remove a workspace's progress bar."""
    await _sidebar(term, args).clear_progress()
    return _OK


class Log(OnWorkspace):
    """The arguments of `cmux_log`."""

    message: Note = Field(min_length=1, description="One entry.")
    level: Level = Field("info", description="How it is marked.")
    source: Name | None = Field(None, description="Who says so.")


@alias(Risk.WRITE, _SHOWS, needs=WindowManager.sidebar)
async def cmux_log(term: Terminal, args: Log) -> str:
    """Add an entry to a workspace's log, which cmux_sidebar_state lists."""
    await _sidebar(term, args).log(args.message, args.level, args.source)
    return _OK


@alias(Risk.READ, _READS, "read notices", needs=WindowManager.sidebar)
async def cmux_sidebar_state(term: Terminal, args: OnWorkspace) -> str:
    """Get a workspace's folder, progress, statuses and log, as key=value lines."""
    return clip(term.mask(await _sidebar(term, args).state())).text


class Notify(NearSurface):
    """The arguments of `cmux_notify`."""

    title: Note = Field(min_length=1, description="A few words.")
    subtitle: Note = Field("", description="A second line.")
    body: Note = Field("", description="The rest.")


@alias(Risk.WRITE, _SHOWS, needs=WindowManager.notify)
async def cmux_notify(term: Terminal, args: Notify) -> str:
    """Notify the person: by cmux's notifications, or in tmux's status line."""
    pane = args.here.pane
    await term.windows.notify(
        Notification(args.title, args.subtitle, args.body, pane.id, pane.window_id, session=pane.session)
    )
    return _OK


class Notifications(Placed):
    """The arguments of `cmux_list_notifications`."""

    _listed: list[tuple[Notification, set[str]]] = PrivateAttr(default_factory=list)  # each with its sessions

    async def locate(self, term: Terminal) -> None:
        panes = [surface.pane for surface in self.pane_tree.everything]
        for each in await term.windows.notifications():
            sessions = {pane.session for pane in panes if pane.window_id == each.window_id}
            self._listed.append((each, sessions.union(filter(None, [each.session]))))


@alias(Risk.READ, _READS, "read notices", needs=WindowManager.notifications)
async def cmux_list_notifications(term: Terminal, args: Notifications) -> str:
    """List the notifications that have not been cleared."""
    rows = [
        {name: getattr(each, name) for name in ("title", "subtitle", "body", "created_at")}
        | {"surface_ref": each.pane_id and f"surface:{each.pane_id[1:]}"}
        | {"workspace_ref": each.window_id and f"workspace:{each.window_id[1:]}"}
        for each, sessions in args._listed
        if all(map(term.shows_session, sessions))
    ]
    return as_json({"notifications": rows})


class ClearNotifications(Notifications):
    """The arguments of `cmux_clear_notifications`."""

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return tuple(Target(session_name=name) for _, sessions in self._listed for name in sorted(sessions))


@alias(Risk.WRITE, _REMOVES, needs=WindowManager.clear_notifications)
async def cmux_clear_notifications(term: Terminal, args: ClearNotifications) -> str:
    """Remove all notifications."""
    await term.windows.clear_notifications()
    return _OK


TOOLS = (
    cmux_set_status,
    cmux_clear_status,
    cmux_list_status,
    cmux_set_progress,
    cmux_clear_progress,
    cmux_log,
    cmux_sidebar_state,
    cmux_notify,
    cmux_list_notifications,
    cmux_clear_notifications,
)
