"""The `policy init`, `validate` and `explain` subcommands, which write, check and try out a policy."""

import textwrap
from dataclasses import replace
from pathlib import Path

import anyio
import click

from tmux_mcp.cli.build import argument_names, build_other_terminal, build_terminal, build_tools
from tmux_mcp.cli.call import read_pairs
from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.cli.state import build_guard
from tmux_mcp.cli.upstream import OtherServer, WithUpstream, arguments_in, other_server, starting_policy
from tmux_mcp.errors import BadInput, TmuxMcpError
from tmux_mcp.gate import Gate
from tmux_mcp.gate.resolve import as_sent, resolve
from tmux_mcp.model import Reading, Risk, Submission, printable
from tmux_mcp.policy import review
from tmux_mcp.policy.audit import Entry
from tmux_mcp.policy.files.source import load, locate
from tmux_mcp.policy.model import Verdict
from tmux_mcp.server.proxy.actions import unknown_arguments
from tmux_mcp.server.proxy.calls import for_a_proxy
from tmux_mcp.tools.arguments import Targeted, parse_arguments

_FURTHER_SECTIONS = """
# sessions:              # globs; a denied session is also absent from lists and searches
#   deny: [prod-*]
#   read_only: [logs]
# commands:              # what the typed text would do
#   destructive: require_approval
#   housekeeping: allow  # temp files, caches, the shell's own jobs
# redact: true
# tools:
#   tmux_kill_session:
#     rules: [{action: deny, reason: Sessions are ended by people}]
"""


@click.group()
@with_settings
def policy(settings: Settings) -> None:
    """Write, check and try out a policy."""


@policy.command(cls=WithUpstream)
@click.argument("file", required=False)
@with_settings
def init(settings: Settings, file: str | None) -> None:
    """Write the recommended policy, or one for the server that COMMAND starts, to a new FILE or standard output."""
    server = other_server()
    text = starting_policy(server.catalogue()) if server else _recommended(settings)
    if file in (None, "-"):
        click.echo(text, nl=False)
        return
    try:
        with Path(file).open("x") as new:
            new.write(text)
    except OSError as error:
        raise BadInput(f"Cannot create {file}: {error.strerror}. Name a new file in a folder that exists.") from None
    click.echo(f"Wrote {file}. Use it with {'proxy ' * bool(server)}--policy {Path(file).absolute()}")


def _recommended(settings: Settings) -> str:
    text, tools = locate("recommended").read_text(), build_tools(settings).values()
    for risk in Risk:
        names = ", ".join(tool.name for tool in tools if tool.risk is risk)
        notes = [f"Severity {risk.severity}: {names}.", *review.THREATS[risk]]
        comment = "".join(f"  # {line}\n" for note in notes for line in textwrap.wrap(note, 100))
        text = text.replace(f"  {risk}:\n", f"{comment}  {risk}:\n")
    return text + _FURTHER_SECTIONS


@policy.command(cls=WithUpstream)
@click.argument("file", required=False)
@with_settings
def validate(settings: Settings, file: str | None) -> None:
    """Check a policy FILE, and warn of denials that another tool gets round. With COMMAND, check it for a proxy."""
    name = file or settings.policy
    if not name:
        raise BadInput("Name the policy to check: tmux-mcp policy validate FILE.")
    if server := other_server():
        _validate_for(server, name)
        return
    tools = build_tools(settings)
    loaded = load(locate(name), argument_names(tools))
    for warning in (*loaded.warnings, *review.open_twins(loaded, tools.values())):
        click.echo(f"Warning: {printable(warning)}")
    click.echo(f"{name} is valid. Risk grade: {review.grade(loaded, tools.values())}.")


def _validate_for(server: OtherServer, name: str) -> None:
    catalogue = server.catalogue()
    loaded = load(locate(name), arguments_in(catalogue))
    for_a_proxy(loaded)
    warnings = list(loaded.warnings)
    for tool, described in loaded.upstream.items():
        if tool not in catalogue.tools:
            warnings.append(f"upstream.{tool}: that server offers no such tool, so this has no effect.")
        for path in unknown_arguments(described, catalogue.tools.get(tool, {}).get("inputSchema", {})):
            warnings.append(f"upstream.{tool}.shell: it has no argument {path!r}, so its calls are denied.")
    for warning in warnings:
        click.echo(f"Warning: {printable(warning)}")
    click.echo(f"{name} is valid for a proxy in front of {server.command[0]}.")


@policy.command()
@click.argument("tool_name", metavar="TOOL")
@click.argument("pairs", nargs=-1, metavar="[NAME=VALUE]...")
@with_settings
def explain(settings: Settings, tool_name: str, pairs: tuple[str, ...]) -> None:
    """Say what would happen to a call and why, without making it or using up any limit."""
    anyio.run(_explain, settings, tool_name, read_pairs(pairs))


async def _explain(settings: Settings, name: str, raw: dict[str, str]) -> None:
    tools = build_tools(settings)
    guard = build_guard(settings, argument_names(tools), enforcing=False)
    on_tmux = build_terminal(settings)
    tool = Gate(tools, on_tmux, guard).find(name)
    other = build_other_terminal(settings, on_tmux) if tool.borrowed else None
    term = replace(other or on_tmux, client="cli", vet=guard.vetting(Entry()))
    args = parse_arguments(name, tool.arguments, raw)
    lines, prepared = [], False
    try:
        await args.prepare(term)
        prepared = True
        action, _ = await resolve(term, tool, args)
    except TmuxMcpError as error:
        if not prepared and (isinstance(error, BadInput) or not isinstance(args, Targeted)):
            raise  # what it would run is not known
        action = as_sent(tool, args)
        lines.append(f"Judged as written, though as things stand the call would fail: {error}")
    if action.pane_pid is None and not action.submissions:  # with no pane to look at, suppose an empty prompt
        values = [action.arguments.get(each) or "" for each in args.typed_arguments]
        texts = [each if isinstance(each, str) else "".join(key for key in each if len(key) == 1) for each in values]
        action = replace(action, submissions=tuple(Submission(text, Reading.AT_PROMPT) for text in texts))
    decision = await guard.decide("cli", action)
    why = f"{decision.reason} (rule: {decision.rule})"
    if decision.verdict is Verdict.ALLOW:
        why = "no rule objects" if settings.policy else "no policy is set; give one with --policy"
    if action.sessions or action.pane_id:
        lines.append(f"Target: pane {action.pane_id or '-'}, session {', '.join(action.sessions) or '-'}")
    for claim in decision.claims:
        whose = "for each client session" if claim.counter.per_client else "shared"
        limit = f"{claim.most or 'any number'} in {claim.counter.seconds:g} s, {whose}"
        lines.append(f"Counts {claim.amount} towards a limit of {limit} (rule: {claim.rule.name})")
    click.echo(printable("\n".join([f"{decision.verdict}: {why}", f"Category: {tool.risk}", *lines])))
