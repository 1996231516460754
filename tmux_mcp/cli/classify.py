"""The `classify` subcommand, which says whether a shell command reads, writes or destroys."""

import json
import shlex
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.model import Reading, Risk, Submission, printable
from tmux_mcp.policy.commands import classifier
from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.model import Action, Decision

Decider = Callable[[str | None], Decision]


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1)
@click.option("--jsonl", is_flag=True, help="Read one JSON string a line, and print one JSON verdict a line.")
@with_settings
def classify(settings: Settings, command: tuple[str, ...], jsonl: bool) -> None:
    """Say whether COMMAND reads, writes or destroys, and why. With --policy, also its verdict. Nothing is run."""
    if jsonl == bool(command):
        raise click.UsageError("Give either a command, in quotes, or --jsonl.")
    decide = _decider(settings) if settings.policy else None
    if jsonl:
        for line in sys.stdin.buffer:
            click.echo(json.dumps(_answer(line, decide)))  # echo flushes, so a caller can wait for each answer
    else:
        _explain(command[0] if len(command) == 1 else shlex.join(command), decide)


def _decider(settings: Settings) -> Decider:
    """Judges text as a call of tmux_run_command in this folder, whatever the rate limits."""
    from tmux_mcp.cli.build import argument_names, build_tools
    from tmux_mcp.cli.state import build_guard

    guard = build_guard(settings, argument_names(build_tools(settings)), enforcing=False)
    action = Action("tmux_run_command", Risk.EXECUTE, folders=(str(Path.cwd()),))

    def decide(text: str | None) -> Decision:
        submission = Submission("", Reading.UNREADABLE) if text is None else Submission(text, Reading.SCRIPT)
        call = replace(action, arguments={"command": text or ""}, submissions=(submission,))
        return guard.decide_uncounted(call)

    return decide


def _answer(line: bytes, decide: Decider | None) -> dict[str, str]:
    try:
        text = json.loads(line)
    except (ValueError, RecursionError):
        text = None
    if not isinstance(text, str):
        text, worst = None, Part((), CommandClass.UNKNOWN, "the line is not a JSON string")
    else:
        worst = classifier.classify(text).worst
    answer = {"class": worst.command_class, "reason": worst.reason}
    return answer | {"verdict": str(decide(text).verdict)} if decide else answer


def _explain(text: str, decide: Decider | None) -> None:
    judgement = classifier.classify(text)
    click.echo(printable(f"{judgement.worst.command_class}: {judgement.worst.reason}"))
    if len(judgement.parts) > 1:
        for part in judgement.parts:
            shown = " ".join(" ".join(part.argv).split())
            click.echo(printable(f"  {part.command_class:<12}{shown}  ({part.reason})"))
    if any(part.opaque for part in judgement.parts):
        click.echo("Some of what this runs cannot be known from its text.")
    if decide:
        decision = decide(text)
        why = f"{decision.reason} (rule: {decision.rule})" if decision.rule else "no rule objects"
        click.echo(printable(f"{decision.verdict}: {why}"))
