"""Tools for cmux's workspaces, which are tmux's windows and WezTerm's tabs."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PrivateAttr, WithJsonSchema

from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import replies
from tmux_mcp.compat.cmux.arguments import InWindow, OnWorkspace, Placed, Workspace
from tmux_mcp.compat.cmux.refs import ref
from tmux_mcp.errors import TmuxMcpError
from tmux_mcp.model import Risk
from tmux_mcp.terminal.caller import hosts_caller
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import lifecycle, tree
from tmux_mcp.tools.arguments import Items, Name, decoded
from tmux_mcp.tools.reasons import MOVES_FOCUS, RENAMES, SHOWS_NAMES
from tmux_mcp.tools.tool import LISTS, as_json

_ENDS_WORKSPACES = "Ends every program in the workspaces; unsaved work and scrollback are lost."


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_list_workspaces(term: Terminal, args: InWindow) -> str:
    """List the workspaces of the current window. cmux_tree with `all` has those of every window."""
    return as_json({"workspaces": replies.workspaces(args.pane_tree, args.here) if args.found else []})


class Current(Placed):
    """The arguments of `cmux_current_workspace`."""

    async def locate(self, term: Terminal) -> Surface:
        return await self.active_in(term, None)


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_current_workspace(term: Terminal, args: Current) -> str:
    """Get the workspace that calls mean when they name none."""
    row = next(
        row for row in replies.workspaces(args.pane_tree, args.here) if row["ref"] == ref("workspace", args.here)
    )
    return as_json(replies.ids(args.here, "window", "workspace") | {"workspace": row})


class Select(OnWorkspace):
    """The arguments of `cmux_select_workspace`."""

    workspace: Workspace


@alias(Risk.WRITE, MOVES_FOCUS)
async def cmux_select_workspace(term: Terminal, args: Select) -> str:
    """Make a workspace the current one of its window, and the default of your later calls."""
    await tree.choose(term, args.here.pane)
    return replies.ok(args.here, "workspace")


class Rename(OnWorkspace):
    """The arguments of `cmux_rename_workspace`."""

    title: Name = Field(description="The new title.")


@alias(Risk.WRITE, RENAMES)
async def cmux_rename_workspace(term: Terminal, args: Rename) -> str:
    """Rename a workspace."""
    await term.windows.rename(args.here.pane, "window", args.title)
    return replies.ok(args.here, "workspace")


class Closing(Placed):
    """Arguments of a call that closes workspaces."""

    _closing: list[Surface] = PrivateAttr(default_factory=list)

    def close_later(self, workspaces: list[Surface]) -> Surface | None:
        self._closing = list({each.pane.window_id: each for each in workspaces}.values())
        self._others += [surface for each in self._closing for surface in self._pane_tree.window(each.pane)]
        return next(iter(self._closing), None)

    async def close(self, term: Terminal) -> tuple[int, list[replies.Record]]:
        """How many closed, and a result for each."""
        results: list[replies.Record] = []
        for each in self._closing:
            results.append({"workspace": ref("workspace", each), "closed": False})
            try:
                await lifecycle.kill_window(term, each.pane.window_id)
                results[-1]["closed"] = True
            except TmuxMcpError as error:
                results[-1]["error"] = term.explain(error)
        await tree.follow_own_change(term, self._pane_tree)
        return sum(result["closed"] for result in results), results


def _list_or_one(value: Any) -> Any:
    return decoded(value) if isinstance(value, str) and value.lstrip().startswith("[") else value


class Close(Closing):
    """The arguments of `cmux_close_workspace`."""

    # Several clients reject a union in a schema, so the list is only described.
    workspace: Annotated[
        Name | Annotated[list[Name], Field(min_length=1, max_length=200)],
        BeforeValidator(_list_or_one),
        WithJsonSchema({"type": "string"}),
    ] = Field(description="Workspace ref, or a JSON list of them.")

    async def locate(self, term: Terminal) -> Surface | None:
        names = [self.workspace] if isinstance(self.workspace, str) else self.workspace
        return self.close_later([self.find(name, "workspace") for name in names])


@alias(Risk.DESTRUCTIVE, _ENDS_WORKSPACES)
async def cmux_close_workspace(term: Terminal, args: Close) -> str:
    """Close one or more workspaces, and end their programs."""
    await lifecycle.spare_own_pane(term, [each.pane for each in args.others])
    closed, results = await args.close(term)
    reply = replies.unless_failed({"closed": closed, "total": len(results), "results": results}, results)
    return replies.ok(args.here, "workspace") if isinstance(args.workspace, str) else reply


class CloseAll(Closing):
    """The arguments of `cmux_close_all`."""

    spared: Items[Name] = Field(default_factory=list, alias="except", description="Refs of workspaces to keep.")

    _total: int = PrivateAttr(0)

    async def locate(self, term: Terminal) -> Surface | None:
        workspaces = self._pane_tree.windows((await self.active_in(term, None)).pane)
        own = [each for each in self._pane_tree.everything if await hosts_caller(term, each.pane)]
        kept = {each.pane.window_id for each in [*own, *(self.find(name, "workspace") for name in self.spared)]}
        self._total = len({each.pane.window_id for each in workspaces})
        return self.close_later([each for each in workspaces if each.pane.window_id not in kept])


@alias(Risk.DESTRUCTIVE, _ENDS_WORKSPACES)
async def cmux_close_all(term: Terminal, args: CloseAll) -> str:
    """Close every workspace of the current window, but those in `except` and the one that this agent runs in."""
    closed, results = await args.close(term)
    reply = {"closed": closed, "total": args._total, "skipped": args._total - len(results), "results": results}
    return replies.unless_failed(reply, results)


TOOLS = (
    cmux_list_workspaces,
    cmux_current_workspace,
    cmux_select_workspace,
    cmux_rename_workspace,
    cmux_close_workspace,
    cmux_close_all,
)
