"""Tools that show what exists, and where the agent itself is."""

import re

from pydantic import Field, PrivateAttr

from tmux_mcp.backends.window_manager import Surface, WindowManager
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import replies
from tmux_mcp.compat.cmux.arguments import Folder, InWindow, Placed, project_folder
from tmux_mcp.compat.cmux.refs import ref
from tmux_mcp.model import Risk
from tmux_mcp.patterns import Pattern
from tmux_mcp.programs.agents import AGENTS
from tmux_mcp.terminal.caller import hosts_caller
from tmux_mcp.terminal.read.capture import search
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import tree
from tmux_mcp.tools.arguments import Args, Name
from tmux_mcp.tools.reasons import MOVES_FOCUS, SHOWS_NAMES
from tmux_mcp.tools.tool import LISTS, READS_SCREENS, as_json

_MOST_MATCHES = 50
_LINE_CHARS = 200


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_status(term: Terminal, args: InWindow) -> str:
    """Say whether the terminal is running, with the project root, the known coding agents and everything open."""
    return as_json(
        {
            "installed": True,  # or the listing would have failed, and said why
            "running": bool(args.pane_tree.everything),
            "terminal": term.windows.name,
            "project_root": await project_folder(term),
            "supported_clis": list(AGENTS),
            "tree": replies.tree(args.pane_tree, args.found, args.pane_tree.visible),
        }
    )


class Tree(InWindow):
    """The arguments of `cmux_tree`."""

    workspace: Name | None = Field(None, description="Only this workspace. Default: those of the current window.")
    all: bool = Field(False, description="Every window.")

    async def locate(self, term: Terminal) -> Surface | None:
        self._others += [self.find(self.workspace, "workspace")] if self.workspace else []
        return await super().locate(term)


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_tree(term: Terminal, args: Tree) -> str:
    """List windows, workspaces, panes and surfaces, nested, with their refs."""
    whole = args.pane_tree
    wanted = args.others or (whole.windows(args.beside) if args.beside and not args.all else whole.visible)
    return as_json(replies.tree(whole, args.found, wanted))


class Identify(InWindow):
    """The arguments of `cmux_identify`."""

    workspace: Name | None = Field(None, description="Describe this workspace as the caller.")
    surface: Name | None = Field(None, description="Describe this surface as the caller.")

    async def locate(self, term: Terminal) -> Surface | None:
        self._others += [await self.named_or_active(term, self.surface)] if self.workspace or self.surface else []
        return await super().locate(term)


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_identify(term: Terminal, args: Identify) -> str:
    """Get the refs of the active surface, and of the one that this agent runs in."""
    callers = args.others or [each for each in args.pane_tree.visible if await hosts_caller(term, each.pane)]
    places = {"focused": args.found, "caller": next(iter(callers), None)}
    return as_json({role: each and replies.ids(each) | {"surface_type": each.kind} for role, each in places.items()})


class Find(Placed):
    """The arguments of `cmux_find`."""

    query: Name = Field(description="Text to find in titles, in any case.")
    content: bool = Field(False, description="Also look in screens and scrollback.")
    select: bool = Field(False, description="Focus the first match.")

    _matches: list[tuple[Surface, str]] = PrivateAttr(default_factory=list)

    async def locate(self, term: Terminal) -> Surface | None:
        visible = {each.pane.id: each for each in self._pane_tree.visible}
        texts = {
            pane_id: title
            for pane_id, each in visible.items()
            for title in (each.pane.window_name, each.pane.title)
            if self.query.lower() in term.mask(title).lower()
        }
        if self.content:
            async for hit in search(term, Pattern(f"(?i){re.escape(self.query)}", regex=True), None):
                texts[hit.pane_id] = hit.text[:_LINE_CHARS]
        self._matches = [(each, texts[pane_id]) for pane_id, each in visible.items() if pane_id in texts]
        return self._matches[0][0] if self.select and self._matches else None


@alias(Risk.WRITE, f"Reads every scrollback, secrets included. {MOVES_FOCUS}", READS_SCREENS)
async def cmux_find(term: Terminal, args: Find) -> str:
    """Find surfaces by their title, their workspace's title or their text, in every window."""
    if args.found:
        await tree.choose(term, args.here.pane)
    matches = [
        {"surface": ref("surface", each), "workspace": ref("workspace", each), "text": text}
        for each, text in args._matches[:_MOST_MATCHES]
    ]
    return as_json({"total": len(args._matches), "matches": matches, "selected": args.found and matches[0]["surface"]})


class Start(Args):
    """The arguments of `cmux_start`."""

    cwd: Folder = None


@alias(Risk.WRITE, "Opens the terminal, with an idle shell.", needs=WindowManager.start)
async def cmux_start(term: Terminal, args: Start) -> str:
    """Start the terminal, unless it is running."""
    started = await term.windows.start(await project_folder(term, args.cwd))
    return as_json({"started" if started else "already_running": True})


TOOLS = (cmux_status, cmux_tree, cmux_identify, cmux_find, cmux_start)
