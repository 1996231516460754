"""The `proxy` subcommand, which serves on stdio in front of another MCP server."""

import anyio
import click

from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.cli.state import build_guard
from tmux_mcp.cli.upstream import WithUpstream, other_server
from tmux_mcp.errors import BadInput
from tmux_mcp.server.proxy.calls import for_a_proxy
from tmux_mcp.server.proxy.relay import serve_proxy


@click.command(cls=WithUpstream)
@with_settings
def proxy(settings: Settings) -> None:
    """Put the stdio server that COMMAND starts under the policy."""
    if not (server := other_server()):
        raise BadInput("Give the other server's command: tmux-mcp proxy --policy FILE -- COMMAND.")
    if settings.http:
        raise BadInput("The proxy serves only on stdio. Leave out --http, and unset TMUX_MCP_HTTP.")
    if not settings.audit_path:
        raise BadInput("The proxy would do nothing. Give --policy, or --audit; `policy init -- COMMAND` writes one.")
    anyio.run(serve_proxy, build_guard(settings, {}, fit=for_a_proxy), server.command, server.timeout)
