"""`tmux-mcp jobs`: the stored jobs, for a person."""

import json
from typing import Any

import anyio
import click

from tmux_mcp.cli.build import build_terminal
from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.model import one_line
from tmux_mcp.terminal.job_lookup import current_records
from tmux_mcp.terminal.read.jobs import describe
from tmux_mcp.terminal.terminal import Terminal

_COLUMNS = ("job", "started", "pane_id", "by", "status", "exit_code", "seconds", "cwd", "command")


@click.command()
@click.option("-n", "--limit", type=click.IntRange(min=1), default=50, help="How many of the newest. Default: 50.")
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
@click.option("--forget", is_flag=True, help="Remove every stored job and its output.")
@with_settings
def jobs(settings: Settings, limit: int, as_json: bool, forget: bool) -> None:
    """List the commands that agents ran, and yours where you use shell-init, newest last."""
    term = build_terminal(settings)

    async def answer() -> list[str]:
        try:
            if forget:
                return [f"Removed {await term.history.forget()} job(s), with their output."]
            entries = await _entries(term, limit)
            return list(map(json.dumps, entries)) if as_json else _table(entries)
        finally:
            await term.close()

    for line in anyio.run(answer):
        click.echo(line)


async def _entries(term: Terminal, limit: int) -> list[dict[str, Any]]:
    return [
        describe(each, each.beginning.command, is_reachable=each.beginning.place == term.history.place)
        for each in (await current_records(term, of_everyone=True))[-limit:]
    ]


def _table(entries: list[dict[str, Any]]) -> list[str]:
    if not entries:
        return ["No jobs are stored."]
    cells = [["-" if entry[name] is None else one_line(str(entry[name])) for name in _COLUMNS] for entry in entries]
    rows = [[name.upper() for name in _COLUMNS], *cells]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
