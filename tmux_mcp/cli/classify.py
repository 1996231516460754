"""The `classify` subcommand, which says whether a shell command reads, writes or destroys."""

import json
import shlex
import sys

import click

from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.model import printable
from tmux_mcp.policy.commands import classifier
from tmux_mcp.policy.commands.model import CommandClass


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1)
@click.option("--jsonl", is_flag=True, help="Read one JSON string a line, and print one JSON verdict a line.")
@with_settings
def classify(settings: Settings, command: tuple[str, ...], jsonl: bool) -> None:
    """Say whether COMMAND reads, writes or destroys, and why. Nothing is run."""
    if jsonl == bool(command):
        raise click.UsageError("Give either a command, in quotes, or --jsonl.")
    if jsonl:
        for line in sys.stdin.buffer:
            click.echo(json.dumps(_answer(line)))  # echo flushes, so a caller can wait for each answer
    else:
        _explain(command[0] if len(command) == 1 else shlex.join(command))


def _answer(line: bytes) -> dict[str, str]:
    try:
        text = json.loads(line)
    except (ValueError, RecursionError):
        text = None
    if not isinstance(text, str):
        return {"class": CommandClass.UNKNOWN, "reason": "the line is not a JSON string"}
    worst = classifier.classify(text).worst
    return {"class": worst.command_class, "reason": worst.reason}


def _explain(text: str) -> None:
    judgement = classifier.classify(text)
    click.echo(printable(f"{judgement.worst.command_class}: {judgement.worst.reason}"))
    if len(judgement.parts) > 1:
        for part in judgement.parts:
            shown = " ".join(" ".join(part.argv).split())
            click.echo(printable(f"  {part.command_class:<12}{shown}  ({part.reason})"))
    if any(part.opaque for part in judgement.parts):
        click.echo("Some of what this runs cannot be known from its text.")
