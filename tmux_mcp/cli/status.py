"""The `status` subcommand, which shows the shared counters."""

import time

import anyio
import click

from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.cli.state import open_counters, open_requests
from tmux_mcp.model import printable


@click.command()
@with_settings
def status(settings: Settings) -> None:
    """Show the shared counters. Limits that a server keeps for its own client session are not shown."""
    counters = open_counters(settings)
    click.echo(f"State folder: {settings.state_path}")
    click.echo(f"Waiting for approval: {len(anyio.run(open_requests(settings).pending))}")
    if settings.state_dsn:
        click.echo(printable(f"Counters are kept in: {counters}"))
    counts = anyio.run(counters.current)
    click.echo("Shared counters:" if counts else "No shared counter is running.")
    for count in counts:
        name = f"{count.key} for {count.client}" if count.client else count.key
        click.echo(f"  {printable(name)}  {count.value}  (resets in {count.resets_at - time.time():.0f} s)")
