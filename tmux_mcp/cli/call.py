"""The `call` subcommand, which makes one tool call from a shell, through the same gate as the server."""

import os
from collections.abc import Sequence
from dataclasses import replace

import anyio
import click

from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.errors import BadInput
from tmux_mcp.gate import Caller


@click.command()
@click.argument("tool")
@click.argument("pairs", nargs=-1, metavar="[NAME=VALUE]...")
@with_settings
def call(settings: Settings, tool: str, pairs: tuple[str, ...]) -> None:
    """Call one tool and print its reply. Write a list as JSON: keys='["C-c"]'."""
    arguments = read_pairs(pairs)
    gate = build_gate(settings)
    if gate.guard:  # an approval for the session holds for later calls from the same terminal
        gate = replace(gate, guard=replace(gate.guard, session=f"terminal:{os.getsid(0)}"))

    async def call_once() -> str | bytes:
        try:
            return await gate.call(Caller("cli", "tmux-mcp call"), tool, arguments)
        finally:
            await gate.close()

    reply = anyio.run(call_once)
    click.echo(reply, color=True, nl=isinstance(reply, str))


def read_pairs(pairs: Sequence[str]) -> dict[str, str]:
    """Values stay text: each tool's own types convert them."""
    arguments: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise BadInput(f"{pair!r} has no value. Write each argument as name=value.")
        if name in arguments:
            raise BadInput(f"{name} is given twice. Give it once; write a list as JSON.")
        arguments[name] = value
    return arguments
