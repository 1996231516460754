"""Finds jobs, whichever server started them."""

from tmux_mcp.model import Pane
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.terminal import Terminal


async def find_job(term: Terminal, number: int) -> Job:
    return term.jobs.get(number, term.client)


async def running_jobs(term: Terminal, pane: Pane) -> list[Job]:
    """Outermost first."""
    return list(term.watch(pane.id).jobs)
