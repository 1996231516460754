"""`tmux-mcp`, with no subcommand."""

import gc

from tmux_mcp.cli.settings import Settings


def serve(settings: Settings) -> None:
    gc.disable()  # imports make many objects and no garbage
    import anyio

    from tmux_mcp.cli.build import build_gate

    gate = build_gate(settings)

    from tmux_mcp.server.stdio import serve_stdio

    gc.freeze()
    gc.enable()
    anyio.run(serve_stdio, gate)
