"""Reads one surface, or all of a workspace."""

from typing import Annotated

from pydantic import Field

from tmux_mcp.backends.protocol import ALL_HISTORY
from tmux_mcp.backends.window_manager import Surface, WindowManager
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import keys, replies
from tmux_mcp.compat.cmux.arguments import OnTerminal, OnWorkspace
from tmux_mcp.compat.cmux.refs import ref
from tmux_mcp.compat.cmux.typing import ToMany
from tmux_mcp.errors import TmuxMcpError
from tmux_mcp.model import Report, Risk, Target
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.fleet import surveying
from tmux_mcp.terminal.fleet.together import in_each
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.output.clipping import clip
from tmux_mcp.terminal.read.capture import capture, last_lines
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import SomeText
from tmux_mcp.tools.reasons import SHOWS_SCREENS, TYPES_IN_MANY
from tmux_mcp.tools.tool import READS_SCREENS, as_json

_USUAL_QUERY = "In a few lines: what have you done so far, and what is left?"
_ANSWER_SECONDS = 5.0

LastLines = Annotated[int, Field(ge=1, le=2000, description="How many of each surface's last lines.")]


class Read(OnTerminal):
    """The arguments of `cmux_read_screen` and `cmux_capture_pane`."""

    scrollback: bool = Field(False, description="Add all the scrollback.")
    lines: int | None = Field(None, ge=1, le=10**9, description="Only the last lines, scrollback included.")


async def _screen(term: Terminal, args: Read) -> str:
    if args.lines:
        return clip(last_lines(term, await targets.look(term, args.target, args.lines), args.lines)).text
    return await capture(term, args.target, ALL_HISTORY if args.scrollback else 0, only_new=False, ansi=False)


@alias(Risk.READ, SHOWS_SCREENS, READS_SCREENS)
async def cmux_read_screen(term: Terminal, args: Read) -> str:
    """Read a surface's screen as plain text."""
    return await _screen(term, args)


@alias(Risk.READ, SHOWS_SCREENS, READS_SCREENS)
async def cmux_capture_pane(term: Terminal, args: Read) -> str:
    """The same as cmux_read_screen."""
    return await _screen(term, args)


class ReadAll(OnWorkspace):
    """The arguments of `cmux_read_all` and `cmux_workspace_snapshot`."""

    lines: LastLines = 20


async def _outputs(term: Terminal, surfaces: list[Surface], lines: int) -> list[replies.Record]:
    rows = await surveying.read_panes(term, [each.pane.id for each in surfaces], lines)
    return [
        {"surface": ref("surface", surface)}
        | {"output" if key == "text" else key: value for key, value in row.items() if key != "pane_id"}
        for surface, row in zip(surfaces, rows, strict=True)
    ]


@alias(Risk.READ, SHOWS_SCREENS, READS_SCREENS)
async def cmux_read_all(term: Terminal, args: ReadAll) -> str:
    """Get the status and last lines of every terminal in a workspace."""
    return as_json({"total": len(args.terminals), "panes": await _outputs(term, args.terminals, args.lines)})


@alias(Risk.READ, SHOWS_SCREENS, READS_SCREENS)
async def cmux_workspace_snapshot(term: Terminal, args: ReadAll) -> str:
    """Get a workspace's tree, its sidebar, and the last lines of each terminal."""
    windows = term.windows
    return as_json(
        {
            "tree": replies.tree(args.pane_tree, args.here, [args.here]),
            "sidebar": clip(term.mask(await windows.sidebar(args.here.pane).state())).text
            if windows.can(WindowManager.sidebar)
            else None,
            "total_panes": len(args.terminals),
            "panes": await _outputs(term, args.terminals, args.lines),
        }
    )


class ReadDeep(ToMany, ReadAll):
    """The arguments of `cmux_read_all_deep`."""

    typed_arguments = ("query",)
    query: SomeText | None = Field(None, description="Default: asks coding agents, and nothing else, for a summary.")

    async def locate(self, term: Terminal) -> Surface:
        self._here = await ReadAll.locate(self, term)
        self._inputs = await self.plan(term)
        return self._here

    async def plan(self, term: Terminal) -> list[tuple[Surface, send.Strokes]]:
        strokes = keys.text_strokes(self.query or _USUAL_QUERY, enter=True)
        any_program = self.query is not None
        return [
            (each, strokes) for each in self.terminals if await surveying.takes_a_question(term, each.pane, any_program)
        ]


@alias(Risk.EXECUTE, TYPES_IN_MANY)
async def cmux_read_all_deep(term: Terminal, args: ReadDeep) -> str:
    """Type a question into every idle terminal of a workspace, wait up to 5 s for the answers, then read them all."""
    inputs = args.strokes_by_pane
    answers = await in_each(
        inputs, lambda pane_id: send.type_and_answer(term, Target(pane_id), inputs[pane_id], _ANSWER_SECONDS, None)
    )
    panes = await _outputs(term, args.terminals, args.lines)
    for surface, row in zip(args.terminals, panes, strict=True):
        answer = answers.get(surface.pane.id)
        row |= {"queried": isinstance(answer, Report)} | (
            {"error": term.explain(answer)} if isinstance(answer, TmuxMcpError) else {}
        )
    return replies.unless_failed({"total": len(panes), "panes": panes}, panes)


TOOLS = (cmux_read_screen, cmux_capture_pane, cmux_read_all, cmux_workspace_snapshot, cmux_read_all_deep)
