"""`tmux-mcp status`."""

import time

import anyio
import click

from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.cli.state import open_counters, open_requests
from tmux_mcp.model import printable


@click.command()
@with_settings
def status(settings: Settings) -> None:
    """Show the shared counters. Limits per client session live inside each server, and are not shown."""
    counts = anyio.run(open_counters(settings).current)
    click.echo(f"State folder: {settings.state_path}")
    click.echo(f"Waiting for approval: {len(anyio.run(open_requests(settings).pending))}")
    click.echo("Shared counters:" if counts else "No shared counter is running.")
    for count in counts:
        click.echo(f"  {printable(count.key)}  {count.value}  (resets in {count.resets_at - time.time():.0f} s)")
