"""Looks at a pane's terminal device from outside, without changing or reading anything."""

import fcntl
import os
import sys
import termios
from collections.abc import Set
from functools import cached_property
from pathlib import Path
from typing import Any

import anyio.to_thread

from tmux_mcp.backends.processes import Entry, ProcessTable, ancestors, process_table
from tmux_mcp.model import Foreground, Pane, Process

# By stty's names: the field of tcgetattr's answer, and the flag in it.
_MODES = {
    "icrnl": (0, termios.ICRNL),
    "inlcr": (0, termios.INLCR),
    "opost": (1, termios.OPOST),
    "icanon": (3, termios.ICANON),
    "echo": (3, termios.ECHO),
    "isig": (3, termios.ISIG),
}
_DEVICE_TIME_STEP = 8  # seconds; Linux notes only the first use in each, to hide the rhythm of typing


class Machine:
    """What this machine knows about the panes that run on it."""

    def __init__(self, processes: ProcessTable | None = None) -> None:
        self.processes = processes or process_table()

    async def foreground(self, pane: Pane, *, quick: bool = False) -> Foreground | None:
        def look() -> Foreground | None:
            return inspect(pane, self.processes, our_own=pane.pid in self._ancestors, quick=quick)

        return await anyio.to_thread.run_sync(look) if self.processes.slow and not quick else look()

    def runs_us(self, pane: Pane) -> bool:
        """An ancestor may have ended since, and left us to another, as Codex's first window leaves its daemon."""
        if pane.pid in self._ancestors:
            self._ancestors = ancestors(self.processes)
        return pane.pid in self._ancestors

    @cached_property
    def _ancestors(self) -> set[int]:
        return ancestors(self.processes)


def inspect(pane: Pane, table: ProcessTable, *, our_own: bool, quick: bool = False) -> Foreground | None:
    """None once the pane's process is gone, or if its terminal is not ours to open.

    A quick look skips the process table, and takes the pane's word for what runs there.
    """
    entries = None if quick else table.on_terminal(pane.pid, pane.tty)
    root, group = in_foreground(pane, entries)
    if root is None or pane.dead:
        return None
    try:
        descriptor = os.open(pane.tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            attributes = termios.tcgetattr(descriptor)
            unread = int.from_bytes(fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)), sys.byteorder)
            # Even an empty read of our own controlling terminal could stop us with SIGTTIN.
            reading = None if our_own or table.slow else _has_blocked_reader(descriptor)
        finally:
            os.close(descriptor)
    except (OSError, termios.error):
        return None
    modes = {name for name, (field, flag) in _MODES.items() if attributes[field] & flag}
    return foreground_of(
        root,
        group,
        modes,
        linux=sys.platform == "linux",
        unread=unread,
        reading=reading,
        reads_bytewise=table.reads_bytewise(group[0].pid) if reading and not quick else None,
        polling=not quick and any(table.is_polling(process.pid) for process in group),
        shares_files=not quick and table.shares_files(group[0].pid),
        wakeups=None if quick or "icanon" in modes else table.wakeups(group[0].pid),
        has_background=has_background(pane, entries),
    )


def foreground_of(root: Process, group: list[Process], modes: Set[str], *, linux: bool, **more: Any) -> Foreground:
    """`modes` are those that are on, as stty names them."""
    keywise = not modes & {"icanon", "echo"}
    # A line editor tells Return from newline, where a shell's `read -n` leaves that to the terminal.
    sees_return = "icrnl" not in modes or "inlcr" in modes
    return Foreground(
        processes=tuple(group),
        root=root,
        canonical="icanon" in modes,
        longest_line=4095 if linux else 1023,
        echo="echo" in modes,
        line_editor=keywise and "isig" in modes and sees_return,
        passthrough=keywise and not modes & {"isig", "opost"},
        **more,
    )


def in_foreground(pane: Pane, entries: list[Entry] | None) -> tuple[Process | None, list[Process]]:
    """The pane's own process, and the foreground group with its leader first. With no entries, by the pane's word."""
    if entries is None:
        named = Process(pane.pid, (pane.command,), started=0)
        return named, [named]
    root = next((entry for entry in entries if entry.process.pid == pane.pid), None)
    if root is None:
        return None, []
    group = [entry.process for entry in entries if entry.group == root.foreground_group]
    return root.process, sorted(group, key=lambda process: process.pid != root.foreground_group) or [root.process]


def last_used(pane: Pane) -> int | None:
    """By the times of the pane's device, as tmux keeps one only for a whole window."""
    if pane.dead:  # its device may be another pane's by now
        return None
    try:
        device = Path(pane.tty).stat() if pane.tty else None
    except OSError:
        return None
    used = int(max(device.st_mtime, device.st_atime)) if device else None
    is_same_step = used and used // _DEVICE_TIME_STEP == pane.window_activity // _DEVICE_TIME_STEP
    return max(used, pane.window_activity) if used and is_same_step else used


def has_background(pane: Pane, entries: list[Entry] | None) -> bool:
    return any(each.process.pid != pane.pid and each.group != each.foreground_group for each in entries or ())


def _has_blocked_reader(descriptor: int) -> bool:
    """Linux lets one reader into a terminal at a time, so an empty read fails while another waits."""
    try:
        os.read(descriptor, 0)
    except BlockingIOError:
        return True
    return False
