"""The entry point. Subcommands import what they need when they run, so that each starts fast."""

import click

from tmux_mcp import __version__
from tmux_mcp.cli.call import call
from tmux_mcp.cli.serve import serve
from tmux_mcp.cli.settings import Settings, with_settings


@click.group(
    invoke_without_command=True, commands=[call], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="tmux-mcp")
@with_settings
def main(settings: Settings) -> None:
    """An MCP server through which an AI agent works in your tmux. With no command, serves on stdio."""
    if click.get_current_context().invoked_subcommand is None:
        serve(settings)
