"""Writes one JSON line per call, to a private file that any number of servers can share."""

import errno
import fcntl
import itertools
import json
import logging
import os
import resource
import stat
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tmux_mcp.errors import ApprovalInFlight, Denied, StoreFailure, TmuxMcpError
from tmux_mcp.model import Mask, masked
from tmux_mcp.policy.journal import Journal
from tmux_mcp.policy.model import Action, Decision, Verdict
from tmux_mcp.policy.secrecy import storable_arguments, storable_raw

FORMAT_VERSION = 1
OLDER_FILES = 5

_ROTATE_BYTES = 10 << 20
_VALUE_CHARS = 16_000

logger = logging.getLogger(__name__)


@dataclass
class Entry:
    """What the audit log will say about one call, filled in as the call passes the gate."""

    action: Action | None = None
    decision: Decision | None = None
    notes: dict[str, Any] = field(default_factory=dict)
    write_ahead: Callable[[], None] = field(default=lambda: None, kw_only=True)  # raises unless it is then on disk

    @property
    def was_approved(self) -> bool:
        return self.decision is not None and self.decision.verdict is Verdict.REQUIRE_APPROVAL

    def revise(self, action: Action) -> None:
        """For what comes to light while the call runs. An earlier line is on disk, so a failure stops nothing."""
        self.action = action
        with suppress(StoreFailure):
            self.write_ahead()


class AuditLog:
    """Appends lines to the audit file under a lock, and rotates the file when it grows large."""

    def __init__(self, path: Path, rotate_at: int = _ROTATE_BYTES, *, state_folder: Path | None = None) -> None:
        self.path, self._rotate_at = path, rotate_at
        self._failure: OSError | None = None
        self._descriptor: int | None = None
        self._journal = Journal(path, journal_homes(path, state_folder))
        self._numbers = itertools.count()
        self._owed: dict[int, bytes] = {}  # the lines of calls that ran, which the log could not take
        self._written_early: set[int] = set()

    def check(self) -> None:
        """Raises unless the log can be written, so that no call runs unrecorded."""
        try:
            if self._descriptor is None or not self._if_still_ours():
                self._open()
        except OSError as error:
            self._failure = error
        if self._failure:
            raise self._unwritable(self._failure)

    @contextmanager
    def recording(self, client: str, tool: str, raw: Mapping[str, Any], mask: Mask) -> Iterator[Entry]:
        number, began, at = next(self._numbers), time.monotonic(), datetime.now(UTC)
        stored: list[tuple[Action | None, Any]] = []  # the line is made twice, mostly of the same action

        def line(outcome: str) -> bytes:
            action, decision = entry.action, entry.decision
            if not stored or stored[-1][0] is not action:
                arguments = storable_arguments(action) if action else storable_raw(raw)
                stored.append((action, _bounded(masked(arguments, mask))))
            fields = {
                "version": FORMAT_VERSION,
                "time": at.isoformat(timespec="milliseconds"),
                "client": _bounded(client),
                "tool": _bounded(tool),
                "session": action.sessions[0] if action and action.sessions else None,
                "pane": action and action.pane_id,
                **({"other_panes": [pane for pane, _ in action.others if pane]} if action and action.others else {}),
                "arguments": stored[-1][1],
                "verdict": decision and str(decision.verdict),
                "rule": decision and decision.rule,
                "outcome": outcome,
                "duration_ms": round((time.monotonic() - began) * 1000, 1),
            }
            return _encoded(fields | entry.notes)

        entry = Entry(write_ahead=lambda: self._hold(number, line("interrupted")))
        outcome = "cancelled"  # a cancel is no Exception
        try:
            yield entry
            outcome = "ok"
        except Exception as error:
            outcome = _outcome(error)
            raise
        finally:
            if number not in self._written_early:
                self._finish(number, line(outcome))

    def append(self, line: Mapping[str, Any]) -> None:
        self._finish(next(self._numbers), _encoded(line))

    def recover(self) -> None:
        """Adds the lines of calls whose process was killed, unless they have been added."""
        self._journal.recover(self._write)

    def close(self) -> None:
        """Calls that still run are recorded as interrupted."""
        self._written_early |= self._journal.lines.keys()
        self._owed = self._journal.lines | self._owed
        with suppress(OSError):
            self._write_owed()
        self._journal.close()

    def _hold(self, number: int, line: bytes) -> None:
        if number in self._written_early:
            return
        try:
            self._check_room(len(line))
            self._journal.hold(number, line)
        except OSError as error:
            raise self._unwritable(error) from None

    def _check_room(self, size: int) -> None:
        descriptor = self._descriptor if self._descriptor is not None else self._open()
        found = os.fstat(descriptor)
        if not stat.S_ISREG(found.st_mode):
            os.write(descriptor, b"")  # a device that takes nothing refuses even this
            return
        disk, (largest, _) = os.fstatvfs(descriptor), resource.getrlimit(resource.RLIMIT_FSIZE)
        if disk.f_blocks and (disk.f_bavail if os.geteuid() else disk.f_bfree) * disk.f_frsize < size:
            raise OSError(errno.ENOSPC, "the disk is full")
        if largest != resource.RLIM_INFINITY and found.st_size + size > largest:
            raise OSError(errno.EFBIG, "it has reached the limit on a file's size")

    def _finish(self, number: int, line: bytes) -> None:
        has_run = number in self._journal.lines
        try:
            self._write_owed()
            self._write(line)
            self._journal.release(number)
            self._failure = None
        except OSError as error:
            self._failure = error
            logger.error("The audit log %s cannot be written: %s", self.path, error)
            if has_run:
                self._owed[number] = line

    def _write_owed(self) -> None:
        for number, line in list(self._owed.items()):
            self._write(line)
            self._journal.release(number)
            del self._owed[number]

    def _write(self, line: bytes) -> None:
        while not self._try_append(line):
            pass

    def _unwritable(self, error: OSError) -> StoreFailure:
        return StoreFailure(
            f"The audit log {self.path} cannot be written: {error.strerror}. "
            "Fix that, or choose another file with --audit"
        )

    def _try_append(self, data: bytes) -> bool:
        """False if the file was rotated, by this server or another, and must be opened again."""
        descriptor = self._descriptor if self._descriptor is not None else self._open()
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        try:
            opened = self._if_still_ours()
            if opened and stat.S_ISREG(opened.st_mode):
                if opened.st_size and opened.st_size + len(data) > self._rotate_at:
                    self._rotate()
                    opened = None
                elif stat.S_IMODE(opened.st_mode) != 0o600:
                    os.fchmod(descriptor, 0o600)
            if opened and os.write(descriptor, data) < len(data):
                os.ftruncate(descriptor, opened.st_size)
                raise OSError(0, "the disk is full")
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        if opened is None:
            self._open()
        return opened is not None

    def _if_still_ours(self) -> os.stat_result | None:
        with suppress(FileNotFoundError):
            if os.path.samestat(found := self.path.stat(), self._opened):
                return found
        return None

    def _open(self) -> int:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)
        self._opened = os.fstat(self._descriptor)
        return self._descriptor

    def _rotate(self) -> None:
        for older, newer in itertools.pairwise(generations(self.path)):
            with suppress(FileNotFoundError):
                newer.replace(older)


def generations(path: Path) -> list[Path]:
    """Oldest first."""
    return [*(Path(f"{path}.{age}") for age in range(OLDER_FILES, 0, -1)), path]


def journal_homes(path: Path, state_folder: Path | None) -> list[Path]:
    """Where the lines of running calls wait: beside the log or, if nothing can be made there, in the state folder."""
    beside = path.with_name(f".{path.name}.running")
    if state_folder is None:
        return [beside]
    spare = state_folder / f".audit-{zlib.crc32(os.fsencode(path)):08x}.running"
    return [spare] if path.is_relative_to("/dev") else [beside, spare]


def _encoded(line: Mapping[str, Any]) -> bytes:
    return json.dumps(line).encode() + b"\n"


def _outcome(error: Exception) -> str:
    if isinstance(error, ApprovalInFlight):
        return "asked"
    if isinstance(error, Denied):
        return "denied"
    return "error" if isinstance(error, TmuxMcpError) else "crashed"


def _bounded(value: Any) -> Any:
    """So that a few huge calls cannot push the rest out of the log."""
    if isinstance(value, dict):
        return {name[:100]: _bounded(each) for name, each in list(value.items())[:100]}
    if isinstance(value, list) and len(text := json.dumps(value)) > _VALUE_CHARS:
        value = text
    if isinstance(value, str) and len(value) > _VALUE_CHARS:
        half = _VALUE_CHARS // 2
        return f"{value[:half]}[... omitted_chars={len(value) - _VALUE_CHARS} ...]{value[-half:]}"
    return value
