"""The `approvals`, `approve` and `reject` subcommands, with which a person answers when the client cannot ask."""

import textwrap
import time

import anyio
import click

from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.cli.state import open_requests
from tmux_mcp.policy.approvals import ANSWER_SECONDS, ONLY_ONCE, Standing

_ANSWER_MINUTES = ANSWER_SECONDS // 60


@click.command()
@click.option("--forget", is_flag=True, help="End every approval that was given for a session.")
@with_settings
def approvals(settings: Settings, forget: bool = False) -> None:
    """List the calls that wait for your approval."""
    if forget:
        click.echo(f"Approvals for a session that are now forgotten: {anyio.run(open_requests(settings).forget)}.")
        return
    requests = anyio.run(open_requests(settings).pending)
    for request in requests:
        click.echo(f"{request.id}  (expires in {(request.expires - time.time()) / 60:.0f} min)")
        click.echo(textwrap.indent(request.text, "  "))
    if not requests:
        click.echo("Nothing waits for approval.")


@click.command()
@click.argument("request_id", metavar="ID")
@click.option("--session", is_flag=True, help="Also allow it again in the same folder, for that client's session.")
@with_settings
def approve(settings: Settings, request_id: str, session: bool = False) -> None:
    """Let a waiting call run, once or for the session."""
    standing = Standing.APPROVED_FOR_SESSION if session else Standing.APPROVED
    text = anyio.run(open_requests(settings).answer, request_id, standing)
    runs = "runs, and is not asked about again in that session," if session and not text.endswith(ONLY_ONCE) else ""
    click.echo(f"{text}\nApproved. It {runs or 'runs once'} if the agent repeats it within {_ANSWER_MINUTES} minutes.")


@click.command()
@click.argument("request_id", metavar="ID")
@with_settings
def reject(settings: Settings, request_id: str) -> None:
    """Decline a waiting call."""
    text = anyio.run(open_requests(settings).answer, request_id, Standing.REJECTED)
    click.echo(f"{text}\nRejected.")
