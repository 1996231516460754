"""Tools that list sessions and panes, and read or search their text."""

from datetime import datetime

from pydantic import Field

from tmux_mcp.model import Report, Risk
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.job_lookup import find_job
from tmux_mcp.terminal.output.clipping import REPLY_CHARS
from tmux_mcp.terminal.read.capture import capture, read_output, search
from tmux_mcp.terminal.read.panes import list_panes
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args, AtWork, Indexed, Name, SomeText
from tmux_mcp.tools.reasons import SHOWS_SCREENS
from tmux_mcp.tools.tool import LISTS, READS_SCREENS, as_json, tool

_HIT_CHARS = 500


@tool(Risk.READ, "Shows the names of the person's sessions.", LISTS)
async def tmux_list_sessions(term: Terminal, args: Args) -> str:
    """List tmux sessions."""
    return as_json(
        [
            {
                "name": session.name,
                "windows": session.windows,
                "created": datetime.fromtimestamp(session.created).astimezone().isoformat(),
                "attached": session.attached,
            }
            for session in await targets.visible_sessions(term)
        ]
    )


class ListPanes(Args):
    """The arguments of `tmux_list_panes` and `tmux_list_windows`."""

    session_name: Name | None = Field(None, description="Only this session. Default: all.")


@tool(Risk.READ, "Shows which programs run in which folders.", LISTS)
async def tmux_list_panes(term: Terminal, args: ListPanes) -> str:
    """List panes. visible: the person sees it. hosts_agent: you run in it."""
    return as_json(await list_panes(term, args.session_name))


class CapturePane(Indexed, AtWork):
    """The arguments of `tmux_capture_pane`."""

    lines: int = Field(0, ge=-1, le=10**9, description="Lines of scrollback to add; -1 for all.")
    only_new: bool = Field(False, description="Only what changed since you last captured this pane.")
    ansi: bool = Field(False, description="Keep colours, as escape sequences.")


@tool(Risk.READ, SHOWS_SCREENS, READS_SCREENS)
async def tmux_capture_pane(term: Terminal, args: CapturePane) -> str:
    """Read a pane's screen as text. To wait for something, use tmux_wait instead of repeating this."""
    return await capture(term, args.target, args.lines, only_new=args.only_new, ansi=args.ansi)


class Search(Args):
    """The arguments of `tmux_search`."""

    pattern: SomeText = Field(description="Text to find; case matters.")
    regex: bool = Field(False, description="The pattern is an RE2 regex.")
    session_name: Name | None = Field(None, description="Only this session. Default: all.")


@tool(Risk.READ, "Reads the scrollback of every pane, secrets included.", READS_SCREENS)
async def tmux_search(term: Terminal, args: Search) -> str:
    """Find lines in the screens and scrollback of all panes."""
    hits: list[dict[str, str | int]] = []
    omitted: dict[str, int] = {}
    room = REPLY_CHARS - 2000
    async for hit in search(term, Pattern(args.pattern, args.regex), args.session_name):
        if room <= 0:
            omitted[hit.pane_id] = omitted.get(hit.pane_id, 0) + 1
            continue
        start = max(0, min(hit.text.find(args.pattern) - _HIT_CHARS // 2, len(hit.text) - _HIT_CHARS))
        hits.append({"pane_id": hit.pane_id, "line": hit.line, "text": hit.text[start : start + _HIT_CHARS]})
        if len(hit.text) > _HIT_CHARS:
            hits[-1]["omitted_chars"] = len(hit.text) - _HIT_CHARS
        room -= len(as_json(hits[-1])) + 1
    if omitted:
        hits[-1] |= {"omitted_lines": sum(omitted.values()), "omitted_in": " ".join(list(omitted)[:100])}
    return as_json(hits)


class ReadOutput(Args):
    """The arguments of `tmux_read_output`."""

    job: int = Field(description="The job= number from tmux_run_command or tmux_list_jobs.")
    start_line: int = Field(1, ge=1, description="First line to read, from 1.")
    start_char: int = Field(1, ge=1, description="Where to go on in that line, after a next_char= reply.")
    max_lines: int | None = Field(None, ge=1, description="Default: as many as fit in a reply.")
    pattern: SomeText | None = Field(None, description="Only lines with this, each after its number.")
    regex: bool | None = Field(None, description="The pattern is an RE2 regex. Default: if not found as text.")


@tool(Risk.READ, "Shows the stored output of a command that this client or the person ran.", READS_SCREENS)
async def tmux_read_output(term: Terminal, args: ReadOutput) -> Report:
    """Page or filter a command's whole output, when its reply said omitted_lines."""
    job = await find_job(term, args.job)
    start = args.start_line, args.start_char
    return await read_output(term, job, start, args.max_lines, args.pattern, args.regex)


TOOLS = (tmux_list_sessions, tmux_list_panes, tmux_capture_pane, tmux_search, tmux_read_output)
