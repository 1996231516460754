"""The `doctor` subcommand, which checks the installation and says how to fix what is wrong."""

import os
import sys
from collections.abc import Awaitable

import anyio
import click

from tmux_mcp.cli.checks.entries import check_entry
from tmux_mcp.cli.checks.finding import Finding, Level, failure, note, problem
from tmux_mcp.cli.checks.own_doctor import FOR_AN_ENTRY
from tmux_mcp.cli.checks.policy import check_policy, check_state, check_toolsets
from tmux_mcp.cli.checks.shell import check_locale, check_shell
from tmux_mcp.cli.checks.shell_init import check_shell_init
from tmux_mcp.cli.checks.tmux import check_binary, check_other_terminal, check_socket
from tmux_mcp.cli.checks.trial import check_command
from tmux_mcp.cli.clients.catalogue import clients
from tmux_mcp.cli.clients.passwords import without_passwords
from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.errors import TmuxMcpError
from tmux_mcp.model import printable

_COLOURS = {Level.OK: "green", Level.NOTE: "yellow", Level.PROBLEM: "red"}
_LEVEL_WIDTH, _TOPIC_WIDTH = 9, 16


@click.command()
@with_settings
def doctor(settings: Settings) -> None:
    """Check tmux, the shell, the policy and the clients' entries, and say how to fix what is wrong."""
    report = _Report()
    anyio.run(_examine, settings, report)
    count = report.problems
    click.echo(f"\n{count} problem{'s' * (count > 1)}." if count else "\nNo problems.")
    sys.exit(1 if count else 0)


class _Report:
    """Prints each check's finding as it comes, and counts the problems."""

    def __init__(self) -> None:
        self.problems = 0

    async def check(self, topic: str, checking: Awaitable[Finding]) -> bool:
        """False for a problem."""
        try:
            finding = await checking
        except TmuxMcpError as error:
            finding = failure(error)
        except OSError as error:
            finding = problem(str(error), "Check that path and its permissions.")
        self.show(topic, finding)
        return finding.level is not Level.PROBLEM

    def show(self, topic: str, finding: Finding) -> None:
        self.problems += finding.level is Level.PROBLEM
        text = printable(without_passwords(finding.text + (f"\nFix: {finding.fix}" if finding.fix else "")))
        level = click.style(finding.level.ljust(_LEVEL_WIDTH), fg=_COLOURS[finding.level])
        click.echo(level + topic.ljust(_TOPIC_WIDTH) + text.replace("\n", "\n" + " " * (_LEVEL_WIDTH + _TOPIC_WIDTH)))


async def _examine(settings: Settings, report: _Report) -> None:
    if settings.ssh:
        await report.check("ssh", check_socket(settings))
        report.show("command", note(f"not tried, nor are the shell and locale: they are on {settings.ssh}"))
    else:
        await report.check("shell-init", check_shell_init(settings))  # before the trial starts a shell of its own
        await _examine_local_tmux(settings, report)
    if settings.terminal != "tmux":
        await report.check(settings.terminal, check_other_terminal(settings))
    if await report.check("toolsets", check_toolsets(settings)):
        await report.check("policy", check_policy(settings))
    else:
        report.show("policy", note("not checked, as it depends on the toolsets"))
    await report.check("state", check_state(settings))
    for client in () if os.environ.get(FOR_AN_ENTRY) else clients().values():
        await report.check(client.name, check_entry(client))


async def _examine_local_tmux(settings: Settings, report: _Report) -> None:
    await report.check("locale", check_locale(settings))
    if not await report.check("tmux", check_binary(settings)):
        report.show("command", note("not tried, nor are the socket and shell: they need tmux"))
        return
    await report.check("socket", check_socket(settings))
    if await report.check("shell", check_shell(settings)):
        await report.check("command", check_command(settings))
    else:
        report.show("command", note("not tried, as it needs a shell"))
