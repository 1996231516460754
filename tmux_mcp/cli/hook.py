"""The `hook` subcommand, which puts a client's own shell tool under the policy.

It runs before every command, so it imports no terminal, no MCP SDK and, without Redis, no event loop.
"""

import gc
import json
import sys
import time
from collections.abc import Coroutine
from dataclasses import replace

import click

from tmux_mcp.cli.clients.hook_formats import FORMATS, ShellRequest, read_request
from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.cli.state import build_guard
from tmux_mcp.errors import ApprovalInFlight, BadInput, Denied, TmuxMcpError
from tmux_mcp.model import Answer, Risk, printable
from tmux_mcp.policy.approvals import Question
from tmux_mcp.policy.guard import Guard
from tmux_mcp.policy.model import Action, Policy, Verdict


@click.command()
@click.argument("client", type=click.Choice(list(FORMATS)))
@with_settings
def hook(settings: Settings, client: str) -> None:
    """Judge the shell command that CLIENT sends on stdin. `install CLIENT --hook` sets this up."""
    gc.disable()
    try:
        objection = _objection(settings, client)
    finally:
        gc.freeze()  # or the exit would look through every imported object
        gc.enable()
    if objection:
        decision, reason = objection
        click.echo(json.dumps(FORMATS[client].answer(decision, printable(reason))))
    else:
        click.echo(FORMATS[client].no_opinion, nl=False)


def _objection(settings: Settings, client: str) -> tuple[str, str] | None:
    """Any failure denies, as clients take a crash for leave to go on."""
    try:
        if request := read_request(FORMATS[client], sys.stdin.buffer.read()):
            _judge(settings, client, request)
    except ApprovalInFlight as pending:
        return "ask", pending.question
    except Denied as denial:
        return "deny", str(denial)
    except TmuxMcpError as error:
        return "deny", f"[POLICY DENIED] tmux-mcp's hook cannot judge commands until a person mends this. {error}"
    except Exception as error:
        return "deny", f"[POLICY DENIED] Internal error in tmux-mcp's hook ({error!r}). Tell the person."
    return None


def _judge(settings: Settings, client: str, request: ShellRequest) -> None:
    if not settings.audit_path:
        raise BadInput(f"It has no policy. Run: tmux-mcp install {client} --hook --policy careful")
    guard = build_guard(settings, {}, fit=_for_shell_tools, for_one_call=True)
    guard = replace(guard, session=f"{client}:{request.session}", own_files=(*guard.own_files, FORMATS[client].path))
    assert guard.audit
    try:
        if settings.state_dsn:
            import anyio

            anyio.run(_admit, guard, client, request)
        else:
            _run_without_loop(_admit(guard, client, request))
    except Denied as denial:
        raise denial.worded({}, guard.mask) from None  # the agent may have none of our tools
    finally:
        guard.audit.check()  # the line was written just now, and the command must not run without it


async def _admit(guard: Guard, client: str, request: ShellRequest) -> None:
    arguments = {"command": request.submission.text}
    action = Action(request.tool, Risk.EXECUTE, arguments, submissions=(request.submission,), folders=(request.folder,))

    async def leave_to_client(question: Question, seconds: float) -> Answer | None:
        """We never learn the answer, so the command counts towards the limits now."""
        if (await guard.decide(guard.session, action, charge=True, approved=True)).verdict is Verdict.DENY:
            return None
        raise ApprovalInFlight(f"tmux-mcp: {question.decision.reason} ({question.decision.rule})", "")

    with guard.recording(client, request.tool, arguments) as entry:
        entry.notes["via"] = "hook"
        await guard.admit(entry, guard.session, action, [leave_to_client] * request.can_ask, time.monotonic())


def _for_shell_tools(policy: Policy) -> Policy:
    """What a policy says of tools by name, and of those that it leaves out, is about a server's tools."""
    return replace(policy, default_deny=False, hidden=frozenset(), tools={}, warnings=())


def _run_without_loop(work: Coroutine[object, None, None]) -> None:
    try:
        work.send(None)
    except StopIteration:
        return
    raise RuntimeError("it waited for an event loop")
