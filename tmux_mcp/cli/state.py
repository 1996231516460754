"""Builds the policy layer, which is imported only when it is asked for."""

import shlex
import time
from pathlib import Path

import click

from tmux_mcp.cli.settings import Settings
from tmux_mcp.policy.approvals import Requests
from tmux_mcp.policy.audit import AuditLog, generations
from tmux_mcp.policy.counters import Clock, Ledger, SharedCounters
from tmux_mcp.policy.database import Database
from tmux_mcp.policy.files.parsing import Offered
from tmux_mcp.policy.files.source import PolicySource
from tmux_mcp.policy.guard import Guard


def build_guard(settings: Settings, offered: Offered, *, enforcing: bool = True, clock: Clock = time.time) -> Guard:
    """One that does not enforce writes no audit log."""
    source = PolicySource(settings.policy, offered)
    for warning in source.current().warnings:
        click.echo(f"Warning: {warning}", err=True)
    audit = AuditLog(settings.audit_path) if enforcing and settings.audit_path else None
    if audit:
        audit.check()
    database = Database(settings.state_path)
    options = f" --state-dir {shlex.quote(str(settings.state_path))}" if settings.state_dir else ""
    state = [database.path.with_name(database.path.name + suffix) for suffix in ("", "-wal", "-shm")]
    own_files = (*state, *generations(settings.audit_path or settings.default_audit_path))
    # A folder that the person also works in cannot be off limits as a whole.
    if not any(folder.is_relative_to(settings.state_path) for folder in (Path.cwd(), Path.home())):
        own_files += (settings.state_path,)
    ledger = Ledger(SharedCounters(database, clock), clock)
    return Guard(source, ledger, Requests(database, clock), audit, clock, own_files, options)


def open_requests(settings: Settings) -> Requests:
    return Requests(Database(settings.state_path), time.time)


def open_counters(settings: Settings) -> SharedCounters:
    return SharedCounters(Database(settings.state_path), time.time)
