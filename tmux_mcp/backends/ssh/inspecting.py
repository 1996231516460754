"""Finds what a pane on another machine is doing, from stty, and /proc or ps. Else only its screen tells."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable

from tmux_mcp.backends import tty
from tmux_mcp.backends.processes import ENTRY_COLUMNS, Entry, proc_entry, ps_options, read_entries
from tmux_mcp.model import Foreground, Pane, Process

Ask = Callable[[str], str]  # runs a shell command there

_MOST_PROCESSES = 8
_PROC_LINE = re.compile(r"^/proc/([\w/]+):(.*)", re.MULTILINE)
# The pane's process, its foreground and what descends from those. ps would read every process of the machine.
_LIST_FROM_PROC = """\
s=; read -r s </proc/$p/stat; set -- ${s##*\\)}; set -- $p $6; seen=' ' files= count=0
while [ $# -gt 0 ] && [ $count -lt 64 ]; do
  p=$1; shift
  case $seen in *" $p "*) continue ;; esac
  seen="$seen$p " files="$files /proc/$p/stat /proc/$p/cmdline" count=$((count + 1))
  s=; read -r s </proc/$p/task/$p/children; set -- "$@" $s
done
LC_ALL=C grep -as '' /proc/uptime $files"""
_READS = ("wait_woken", "n_tty_read")  # where Linux holds a reader of a terminal, and the first also of a socket


def inspect(ask: Ask, pane: Pane, *, linux: bool, quick: bool) -> Foreground | None:
    listing = ":" if quick else _listing(pane)
    # In a subshell, as the login's own shell would take a terminal that has no owner for its own.
    answer = ask(f"{listing}; echo; echo %; (stty -a <{shlex.quote(pane.tty)})")
    processes, _, settings = answer.rpartition("\n%\n")
    try:
        entries = None if quick else _entries(processes)
        root, group = tty.in_foreground(pane, entries)
    except ValueError:
        return None
    if root is None or pane.dead or "icanon" not in settings:
        return None
    modes = set(settings.split())
    waits = _waits(ask, group) if linux and not quick and "icanon" in modes else []
    polling = any("poll" in place or "select" in place for place, _ in waits)
    more = {"reading": _is_reading(waits), "polling": polling, "has_background": tty.has_background(pane, entries)}
    return tty.foreground_of(root, group, modes, linux=linux, **more)


def _listing(pane: Pane) -> str:
    ps = shlex.join(["ps", *ps_options(ENTRY_COLUMNS), "-t", pane.tty.removeprefix("/dev/")])
    return f"p={pane.pid}; if [ -e /proc/$p/task/$p/children ]; then {_LIST_FROM_PROC}; else {ps}; fi"


def _entries(listing: str) -> list[Entry]:
    """In the order of their ids, as ps has them."""
    if not listing.startswith("/proc/"):
        return read_entries(listing.strip())
    files: dict[str, str] = defaultdict(str)
    for name, line in _PROC_LINE.findall(listing):
        files[name] += line.removesuffix("\0") + "\0"  # BusyBox's grep ends a line at each NUL
    uptime = float(files["uptime"].partition(" ")[0])
    pids = sorted(int(name.partition("/")[0]) for name in files if name.endswith("/stat"))
    return list(filter(None, (proc_entry(pid, files[f"{pid}/stat"], files[f"{pid}/cmdline"], uptime) for pid in pids)))


def _waits(ask: Ask, group: list[Process]) -> list[tuple[str, bool]]:
    """Where each thread sleeps in the kernel, and whether its process has a socket."""
    pids = " ".join(str(process.pid) for process in group[:_MOST_PROCESSES])
    listed = ask(
        f'for p in {pids}; do s=; for f in /proc/$p/fd/*; do [ -S "$f" ] && s=socket; done\n'
        'for f in /proc/$p/task/*/wchan; do w=; read -r w <"$f"; echo "$w $s"; done; done'
    )
    rows = (line.partition(" ") for line in listed.splitlines())
    return [(place, bool(socket)) for place, _, socket in rows if place not in ("", "0")]


def _is_reading(waits: list[tuple[str, bool]]) -> bool | None:
    has_sockets = [socket for place, socket in waits if place in _READS]
    if not waits or (has_sockets and all(has_sockets)):
        return None
    return bool(has_sockets)
