"""Reads the process table: from /proc where there is one, else from `ps`."""

# ruff: noqa: PTH116, PTH121 (every look at a pane comes here, and Path would double its cost)
import os
import subprocess
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tmux_mcp.model import Process

ENTRY_COLUMNS = "pid ppid pgid tpgid stat etime args"

_TICKS_PER_SECOND = 100  # in /proc, whatever the kernel's own rate
_MOST_PROCESSES = 64  # a large build has hundreds, and the first few say enough


@dataclass(frozen=True)
class Entry:
    """One process, with its parent and its process groups."""

    process: Process
    parent: int
    group: int
    foreground_group: int


class ProcessTable(Protocol):
    """Answers questions about this machine's processes."""

    slow: bool  # reading it takes long enough to need a thread

    def on_terminal(self, root: int, tty: str) -> list[Entry]: ...

    def parent(self, pid: int) -> int: ...

    def shares_files(self, pid: int) -> bool: ...

    def is_polling(self, pid: int) -> bool: ...

    def reads_bytewise(self, pid: int) -> bool | None: ...

    def wakeups(self, pid: int) -> int | None: ...


def process_table() -> ProcessTable:
    return ProcTable() if Path(f"/proc/self/task/{os.getpid()}/children").exists() else PsTable()


def ancestors(table: ProcessTable) -> set[int]:
    """This process and those above it."""
    found: set[int] = set()
    pid = os.getpid()
    while pid > 1 and pid not in found:
        found.add(pid)
        pid = table.parent(pid)
    return found


def terminal_owners() -> dict[str, Process]:
    """By terminal device, the program in its foreground, under the id of the terminal's first process.

    For terminals that give only the device's name.
    """
    rows = [line.split(None, 4) for line in _ps("pid ppid tpgid tty comm", "-A").splitlines()]
    rows = [row for row in rows if len(row) == 5 and not row[3].startswith("?")]
    terminals = {row[0]: row[3] for row in rows}
    programs = {tty: name for pid, _, foreground, tty, name in rows if pid == foreground}
    return {
        f"/dev/{tty}": Process(int(pid), (programs.get(tty, name),), started=0)
        for pid, parent, _, tty, name in reversed(rows)
        if terminals.get(parent) != tty
    }


class ProcTable:
    """The process table, read from Linux's /proc."""

    slow = False

    def on_terminal(self, root: int, tty: str) -> list[Entry]:
        first = self._entry(root)
        if first is None:
            return []
        entries = []
        pids = list(dict.fromkeys([root, first.foreground_group]))
        for pid in pids:
            if entry := (first if pid == root else self._entry(pid)):
                entries.append(entry)
                children = map(int, reversed(_read(pid, f"task/{pid}/children").split()))
                pids += [child for child in children if child not in pids][: _MOST_PROCESSES - len(pids)]
        return entries

    def parent(self, pid: int) -> int:
        entry = self._entry(pid)
        return entry.parent if entry else 0

    def shares_files(self, pid: int) -> bool:
        try:
            ours = all(os.path.samefile(f"/proc/{pid}/{view}", f"/proc/self/{view}") for view in ("root", "ns/mnt"))
            return ours and os.stat(f"/proc/{pid}").st_uid == os.getuid()
        except OSError:
            return False

    def is_polling(self, pid: int) -> bool:
        waiting_in = _read(pid, "wchan")
        return "poll" in waiting_in or "select" in waiting_in

    def reads_bytewise(self, pid: int) -> bool | None:
        call = _read(pid, "syscall").split()  # number, descriptor, buffer, size; needs ptrace rights
        return call[3] == "0x1" if call[1:2] == ["0x0"] and call[3:] else None

    def wakeups(self, pid: int) -> int | None:
        count = _read(pid, "status").partition("\nvoluntary_ctxt_switches:")[2].partition("\n")[0].strip()
        return (int(count) or None) if count.isdigit() else None  # some sandboxes always say 0

    def _entry(self, pid: int) -> Entry | None:
        return proc_entry(pid, _read(pid, "stat"), _read(pid, "cmdline"), time.clock_gettime(time.CLOCK_BOOTTIME))


def proc_entry(pid: int, stat: str, cmdline: str, uptime: float) -> Entry | None:
    """From the files of those names. None for a process that has ended."""
    fields = stat.rpartition(")")[2].split()
    if len(fields) < 20 or fields[0] == "Z":
        return None
    started = time.monotonic() - uptime + int(fields[19]) / _TICKS_PER_SECOND
    process = Process(pid, tuple(cmdline.rstrip("\0").split("\0")), started, runnable=fields[0] in "RD")
    return Entry(process, parent=int(fields[1]), group=int(fields[2]), foreground_group=int(fields[5]))


def processor_times(pids: Iterable[int]) -> list[int] | None:
    """On Linux, numbers that stay the same only while these processes do not run. None if that cannot be told."""
    try:
        times = [time.clock_gettime_ns(~pid << 3 | 2) for pid in pids]  # the clock that clock_getcpuclockid names
    except OSError:
        return None
    return times if all(each % 1_000_000 for each in times) else None  # some sandboxes count only whole ticks


def _read(pid: int, name: str) -> str:
    """Empty for a process that is gone or not ours to inspect."""
    with suppress(OSError):
        descriptor = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
        try:
            return os.read(descriptor, 4096).decode(errors="replace")
        finally:
            os.close(descriptor)
    return ""


class PsTable:
    """The process table, read by running `ps`."""

    slow = True

    def on_terminal(self, root: int, tty: str) -> list[Entry]:
        return read_entries(_ps(ENTRY_COLUMNS, "-t", tty.removeprefix("/dev/")))

    def parent(self, pid: int) -> int:
        return int(_ps("ppid", "-p", str(pid)) or 0)

    def shares_files(self, pid: int) -> bool:
        return _ps("uid", "-p", str(pid)) == str(os.getuid())

    def is_polling(self, pid: int) -> bool:
        return False

    def reads_bytewise(self, pid: int) -> bool | None:
        return None

    def wakeups(self, pid: int) -> int | None:
        return None


def read_entries(listing: str) -> list[Entry]:
    """From ps, with ENTRY_COLUMNS."""
    entries = []
    for line in listing.splitlines():
        pid, parent, group, foreground_group, state, elapsed, *argv = line.split()
        if not state.startswith("Z"):
            started = time.monotonic() - _seconds(elapsed)
            process = Process(int(pid), tuple(argv), started, runnable=state[0] in "RDU")
            entries.append(Entry(process, int(parent), int(group), int(foreground_group)))
    return entries


def ps_options(columns: str) -> list[str]:
    return ["-ww", *(f"-o{column}=" for column in columns.split())]


def _ps(columns: str, *selection: str) -> str:
    command = ["/bin/ps", *ps_options(columns), *selection]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=2)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip()


def _seconds(elapsed: str) -> int:
    """From ps's [[days-]hours:]minutes:seconds."""
    parts = reversed(elapsed.replace("-", ":").split(":"))
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))
