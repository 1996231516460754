"""The `audit` subcommand, which shows the audit log."""

import json
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.errors import NotFound, StoreFailure
from tmux_mcp.model import printable
from tmux_mcp.policy.audit import AuditLog, generations

_FOLLOW_SECONDS = 0.2
_OUTCOMES = ("ok", "error", "denied", "asked", "cancelled", "crashed", "interrupted")


@click.command()
@click.option("--tool", help="Only calls of this tool.")
@click.option("--pane", help="Only calls on this pane, such as %3.")
@click.option("--session", help="Only calls in this session.")
@click.option("--client", help="Only calls from this client.")
@click.option("--verdict", type=click.Choice(["allow", "require_approval", "deny"]))
@click.option("--outcome", type=click.Choice(_OUTCOMES))
@click.option("-n", "--last", type=click.IntRange(min=0), help="Only this many of the latest calls.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing calls as they end.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON lines.")
@with_settings
def audit(settings: Settings, last: int | None, follow: bool, as_json: bool, **wanted: str | None) -> None:
    """Show the audit log, oldest call first."""
    path = settings.audit_path or settings.default_audit_path
    AuditLog(path, state_folder=settings.state_path).recover()
    if not follow and not any(file.exists() for file in generations(path)):
        raise NotFound(f"There is no audit log at {path}. Give the server's --audit or --state-dir.")
    reader = _Reader(path)
    while True:
        entries = (entry for entry in reader.new_entries() if all(v in (None, entry.get(k)) for k, v in wanted.items()))
        for entry in entries if last is None else deque(entries, last):
            click.echo(json.dumps(entry) if as_json else _readable(entry))
        if not follow:
            return
        last = None
        time.sleep(_FOLLOW_SECONDS)


class _Reader:
    """Reads the audit log's new entries. It knows files by inode, so a rotation repeats and loses no line."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._positions: dict[int, int] = {}

    def new_entries(self) -> Iterator[dict[str, Any]]:
        positions: dict[int, int] = {}
        for path in generations(self._path):
            try:
                with suppress(FileNotFoundError), path.open("rb") as file:
                    found = os.fstat(file.fileno())
                    start = positions.get(found.st_ino, self._positions.get(found.st_ino, 0))
                    positions[found.st_ino] = file.seek(start if start <= found.st_size else 0)
                    while (line := file.readline()).endswith(b"\n"):
                        positions[found.st_ino] += len(line)
                        yield from _parsed(line, path)
            except OSError as error:
                raise StoreFailure(f"Cannot read {path}: {error.strerror}. Give the log's file in --audit.") from None
        self._positions |= positions


def _parsed(line: bytes, path: Path) -> Iterator[dict[str, Any]]:
    with suppress(ValueError):
        if isinstance(entry := json.loads(line), dict):
            yield entry
            return
    click.echo(f"Warning: skipped a damaged line in {path}.", err=True)


def _readable(entry: dict[str, Any]) -> str:
    columns = [entry.get(key) or "-" for key in ("time", "client", "tool", "pane", "verdict", "outcome")]
    rule = [f"rule={entry['rule']}"] if entry.get("rule") else []
    arguments = json.dumps(entry.get("arguments"), ensure_ascii=False)
    line = "  ".join(map(str, [*columns, f"{entry.get('duration_ms')} ms", *rule, arguments]))
    return printable(line).replace("\n", "\\n")
