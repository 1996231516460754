"""The `approvals`, `approve` and `reject` subcommands, with which a person answers when the client cannot ask."""

import textwrap
import time

import anyio
import click

from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.cli.state import open_requests
from tmux_mcp.policy.approvals import ANSWER_SECONDS, Standing


@click.command()
@with_settings
def approvals(settings: Settings) -> None:
    """List the calls that wait for your approval."""
    requests = anyio.run(open_requests(settings).pending)
    for request in requests:
        click.echo(f"{request.id}  (expires in {(request.expires - time.time()) / 60:.0f} min)")
        click.echo(textwrap.indent(request.text, "  "))
    if not requests:
        click.echo("Nothing waits for approval.")


@click.command()
@click.argument("request_id", metavar="ID")
@with_settings
def approve(settings: Settings, request_id: str) -> None:
    """Let a waiting call run once."""
    text = anyio.run(open_requests(settings).answer, request_id, Standing.APPROVED)
    click.echo(f"{text}\nApproved. It runs once if the agent repeats it within {ANSWER_SECONDS // 60} minutes.")


@click.command()
@click.argument("request_id", metavar="ID")
@with_settings
def reject(settings: Settings, request_id: str) -> None:
    """Decline a waiting call."""
    text = anyio.run(open_requests(settings).answer, request_id, Standing.REJECTED)
    click.echo(f"{text}\nRejected.")
