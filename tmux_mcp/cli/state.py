"""Builds the policy layer, which is imported only when it is asked for."""

import os
import shlex
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import click

from tmux_mcp.cli.settings import Settings
from tmux_mcp.errors import BadInput
from tmux_mcp.policy.approvals import Requests
from tmux_mcp.policy.audit import AuditLog, generations, journal_homes
from tmux_mcp.policy.counters import Clock, CounterStore, Ledger, SharedCounters
from tmux_mcp.policy.files.parsing import Offered
from tmux_mcp.policy.files.source import Fit, PolicySource
from tmux_mcp.policy.guard import Guard
from tmux_mcp.store.database import Database
from tmux_mcp.store.jobs import JobStore


def build_guard(
    settings: Settings,
    offered: Offered,
    *,
    enforcing: bool = True,
    clock: Clock = time.time,
    fit: Fit | None = None,
    for_one_call: bool = False,
) -> Guard:
    """One that does not enforce writes no audit log. One `for_one_call` keeps no count in memory."""
    database = Database(settings.state_path, blocks=for_one_call)
    ledger = Ledger(
        _counters(settings, database, clock),
        clock,
        fails_open=settings.state_fail_mode == "open",
        shares_clients=for_one_call or bool(settings.state_dsn and settings.http),  # there a client is a token's name
    )
    source = PolicySource(settings.policy, offered, fit=fit)
    for warning in source.current().warnings:
        click.echo(f"Warning: {warning}", err=True)
    audit = (
        AuditLog(settings.audit_path, state_folder=settings.state_path) if enforcing and settings.audit_path else None
    )
    if audit:
        audit.check()
        audit.recover()
    # Always given, as the person's shell may have other variables than the server.
    options = f" --state-dir {shlex.quote(str(settings.state_path))}"
    log = settings.audit_path or settings.default_audit_path
    own_files = (*_with_journals(database.path), *generations(log), *journal_homes(log, settings.state_path))
    # A folder that the person also works in cannot be off limits as a whole.
    if not any(folder.is_relative_to(settings.state_path) for folder in (Path.cwd(), Path.home())):
        own_files += (settings.state_path,)
    requests = Requests(database, clock)
    return Guard(source, ledger, requests, audit, clock, own_files, options, _job_files(settings), program=_program())


def _program() -> str:
    """This very copy, which a client may have started from outside the person's PATH."""
    scripts = Path(sys.executable).parent
    if os.access(scripts / "tmux-mcp", os.X_OK):
        return f"{shlex.quote(str(scripts))}/tmux-mcp"
    started = Path(sys.argv[0]).absolute()
    if started.name == "tmux-mcp" and os.access(started, os.X_OK):
        return f"{shlex.quote(str(started.parent))}/tmux-mcp"
    return shlex.join(["env", f"PYTHONPATH={Path(__file__).parents[2]}", sys.executable, "-P", "-m", "tmux_mcp"])


def _job_files(settings: Settings) -> tuple[Path, ...]:
    """They hold every session's output, unredacted."""
    usual = Path.home() / ".local/state/tmux-mcp"  # of shell-init, the other machine, or a server with no --state-dir
    stores = map(JobStore, dict.fromkeys([settings.state_path, usual]))
    return tuple(path for store in stores for path in (*_with_journals(store.path), store.output_folder))


def _with_journals(database: Path) -> list[Path]:
    return [database.with_name(database.name + suffix) for suffix in ("", "-wal", "-shm", "-journal")]


def open_requests(settings: Settings) -> Requests:
    return Requests(Database(settings.state_path), time.time)


def open_counters(settings: Settings) -> CounterStore:
    """Checks the state options, and connects to nothing yet."""
    return _counters(settings, Database(settings.state_path), time.time)


def _counters(settings: Settings, database: Database, clock: Clock) -> CounterStore:
    if not settings.state_dsn:
        return SharedCounters(database, clock)
    if not find_spec("redis"):
        raise BadInput(
            "--state-dsn needs the redis extra, which is not installed. Install this server again from its own "
            "folder with the extra: uv tool install '<folder>[redis]', or uvx --from '<folder>[redis]' tmux-mcp."
        )
    from tmux_mcp.policy.redis.counters import RedisCounters
    from tmux_mcp.policy.redis.dsn import parse_dsn
    from tmux_mcp.policy.redis.link import Link

    return RedisCounters(Link(parse_dsn(settings.state_dsn)), settings.state_prefix or "")
