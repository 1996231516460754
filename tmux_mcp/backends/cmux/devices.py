"""Finds what the cmux app does not say about a terminal, from the name of its device."""

import ctypes
import os
import sys
import termios
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from tmux_mcp.backends.processes import ProcessTable, terminal_owners

_PROC_PIDVNODEPATHINFO, _PATH_INFO_BYTES, _CWD_OFFSET = 9, 2352, 152  # from <sys/proc_info.h>


@dataclass(frozen=True)
class Device:
    """What the operating system knows about one surface's terminal device.

    All empty for a surface whose device is not known.
    """

    tty: str = ""
    pid: int = 0
    command: str = ""
    cwd: str = ""
    width: int = 0
    height: int = 0
    echoes_lines: bool = False  # the modes in which a command runs, unless it changes them


class Devices:
    """Looks up the shell, folder and size of terminal devices. Its methods block while `ps` runs."""

    def __init__(self, processes: ProcessTable) -> None:
        self._processes = processes
        self._shells: dict[tuple[str, int], int] = {}

    def survey(self, ttys: Iterable[str]) -> dict[str, Device]:
        owners = terminal_owners()
        return {
            tty: _device(tty, self._shell(tty, owner.pid), owner.name) for tty in ttys if (owner := owners.get(tty))
        }

    def refreshed(self, device: Device) -> Device:
        entries = self._processes.on_terminal(device.pid, device.tty)
        leaders = (entry.process.name for entry in entries if entry.process.pid == entry.foreground_group)
        return _device(device.tty, device.pid, next(leaders, device.command))

    def _shell(self, tty: str, first: int) -> int:
        """On macOS the first process is `login`, which is root's."""
        if (tty, first) not in self._shells:
            entries = self._processes.on_terminal(first, tty)
            is_login = any(entry.process.pid == first and entry.process.name == "login" for entry in entries)
            children = [entry.process.pid for entry in entries if entry.parent == first]
            if is_login and not children:
                return first
            self._shells[tty, first] = min(children) if is_login else first
        return self._shells[tty, first]


def _device(tty: str, pid: int, command: str) -> Device:
    height = width = modes = 0
    with suppress(OSError, termios.error):
        descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            (height, width), modes = termios.tcgetwinsize(descriptor), termios.tcgetattr(descriptor)[3]
        finally:
            os.close(descriptor)
    return Device(tty, pid, command, _folder(pid), width, height, bool(modes & termios.ICANON and modes & termios.ECHO))


def _folder(pid: int) -> str:
    try:
        if sys.platform == "darwin":
            info = ctypes.create_string_buffer(_PATH_INFO_BYTES)
            ctypes.CDLL(None).proc_pidinfo(pid, _PROC_PIDVNODEPATHINFO, ctypes.c_uint64(0), info, len(info))
            return os.fsdecode(info.raw[_CWD_OFFSET:].partition(b"\0")[0])
        return os.readlink(f"/proc/{pid}/cwd")  # noqa: PTH115 (the text is wanted)
    except OSError:
        return ""
