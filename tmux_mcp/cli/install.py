"""The `install` subcommand, which adds this server to a client's configuration or removes it."""

from pathlib import Path
from typing import Any

import click

from tmux_mcp.cli.clients.catalogue import Client, clients
from tmux_mcp.cli.clients.config import SERVER_NAME, Config, snippet
from tmux_mcp.cli.clients.entries import command_line, described, is_ours, merged, new_entry
from tmux_mcp.cli.clients.hook_config import has_hook, install_hook
from tmux_mcp.cli.clients.hook_formats import FORMATS
from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.errors import Refused


@click.command()
@click.argument("name", type=click.Choice(list({**clients(), **FORMATS})))
@click.option("--print", "only_print", is_flag=True, help="Print the entry, and change nothing.")
@click.option("--remove", is_flag=True, help="Remove the entry and the hook; with --hook, only the hook.")
@click.option("--force", is_flag=True, help=f"Replace or remove an entry named {SERVER_NAME} that is another server.")
@click.option("--hook", is_flag=True, help="Instead of the server, a hook that puts its shell tool under the policy.")
@with_settings
def install(settings: Settings, name: str, only_print: bool, remove: bool, force: bool, hook: bool = False) -> None:
    """Add this server, with the options given, to a client's configuration."""
    if only_print and remove:
        raise click.UsageError("Give either --print or --remove.")
    if hook:
        install_hook(settings, name, only_print=only_print, remove=remove)
        return
    client = clients()[name]
    if only_print:
        click.echo(snippet(client, new_entry(client, settings)), nl=False)
        return
    config = Config(client)
    if config.entry is not None and not (force or is_ours(config.entry)):
        raise Refused(
            f"The entry {SERVER_NAME} in {client.path} seems to be another server: {described(config.entry)}. "
            f"It is left as it is: rename it, or add --force to {'remove' if remove else 'replace'} it."
        )
    if remove:
        _remove(client, config)
        if has_hook(name):
            install_hook(settings, name, only_print=False, remove=True)
    else:
        _add(client, config, new_entry(client, settings))


def _add(client: Client, config: Config, new: dict[str, Any]) -> None:
    old = config.entry
    entry = merged(old, new) if is_ours(old) else new
    if entry == old:
        click.echo(f"{client.path} is up to date.")
        return
    backup = config.save(entry)
    click.echo(f"{'Added' if old is None else 'Updated'} {SERVER_NAME} in {client.path}")
    if old is not None and command_line(old) != command_line(entry):
        click.echo(f"  It ran: {described(old)}")
    click.echo(f"  It runs: {described(entry)}")
    variables = entry["env"] if isinstance(entry.get("env"), dict) else {}
    if options := [name for name in variables if name.startswith("TMUX_MCP_")]:
        click.echo(f"  Its env sets: {', '.join(options)}")
    _conclude(client, backup)


def _remove(client: Client, config: Config) -> None:
    if config.entry is None:
        click.echo(f"{client.path} has no entry named {SERVER_NAME}.")
        return
    backup = config.save(None)
    click.echo(f"Removed {SERVER_NAME} from {client.path}")
    _conclude(client, backup)


def _conclude(client: Client, backup: Path | None) -> None:
    if backup:
        click.echo(f"  Backup: {backup}")
    click.echo(f"Restart {client.name} for it to take effect.")
