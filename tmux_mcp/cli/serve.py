"""Starts the MCP server, which is what `tmux-mcp` does with no subcommand."""

import gc
import os
import sys
from dataclasses import replace

import click

from tmux_mcp.cli.settings import Settings

_KEPT_FOR_REUSE = 4 << 20


def serve(settings: Settings) -> None:
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. A flood then faults in no new pages.
    bytes(_KEPT_FOR_REUSE)
    if settings.http:
        _serve_http(settings, settings.http)
    else:
        _serve_stdio(settings)


def _serve_stdio(settings: Settings) -> None:
    gc.disable()  # imports make many objects and no garbage
    import anyio

    from tmux_mcp.cli.build import build_gate

    gate = build_gate(settings)

    from tmux_mcp.server.stdio import serve_stdio

    gc.freeze()
    gc.enable()
    anyio.run(serve_stdio, gate)


def _serve_http(settings: Settings, where: str) -> None:
    import anyio

    from tmux_mcp.cli.build import build_gate
    from tmux_mcp.server.http.address import Address, is_loopback
    from tmux_mcp.server.http.sites import Sites
    from tmux_mcp.server.http.tokens import ADVISED_LENGTH, HOW_TO_MAKE_ONE, Tokens

    address = Address.parse(where)
    sites = Sites.parse(address, settings.http_hosts, settings.http_origins)
    tokens = Tokens.take_from(os.environ)  # before the gate copies the environment
    gate = build_gate(settings)

    with address.listen() as listener:
        from tmux_mcp.server.http.endpoint import Endpoint
        from tmux_mcp.server.http.serving import serve_http

        host, port = listener.getsockname()[:2]
        for name in tokens.short:
            _say(f"Warning: the token named {name} has under {ADVISED_LENGTH} characters. {HOW_TO_MAKE_ONE}")
        if not is_loopback(host):
            _say(
                f"Warning: other machines can reach {address.host}, and there is no TLS, so tokens and terminal text "
                "travel in the clear. Listen on loopback behind a TLS proxy or an ssh tunnel, unless the network is "
                "encrypted."
            )
        ready = f"Serving MCP at {replace(address, port=port).url} for: {', '.join(tokens.names)}"
        sys.exit(128 + anyio.run(serve_http, gate, Endpoint(gate, tokens, sites), listener, lambda: _say(ready)))


def _say(text: str) -> None:
    click.echo(text, err=True)
