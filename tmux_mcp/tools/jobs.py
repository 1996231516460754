"""The tool that lists jobs."""

from pydantic import Field

from tmux_mcp.model import Risk
from tmux_mcp.terminal.read.jobs import list_jobs
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Targeted
from tmux_mcp.tools.tool import READS_SCREENS, as_json, tool


class ListJobs(Targeted):
    """The arguments of `tmux_list_jobs`."""

    limit: int = Field(20, ge=1, le=1000, description="How many of the newest.")
    failed: bool = Field(False, description="Only those with an exit code other than 0.")
    running: bool = Field(False, description="Only those that still run.")


@tool(Risk.READ, "Shows the commands that agents and the person ran, secrets in them included.", READS_SCREENS)
async def tmux_list_jobs(term: Terminal, args: ListJobs) -> str:
    """List past commands, newest last: agents', and the person's if they use shell-init. Default: all panes."""
    return as_json(await list_jobs(term, args.target, args.limit, failed=args.failed, running=args.running))


TOOLS = (tmux_list_jobs,)
