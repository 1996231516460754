"""Finds the processes of panes, of which WezTerm tells only the terminal device."""

import os
from dataclasses import replace
from pathlib import Path

import anyio.to_thread

from tmux_mcp.backends.processes import terminal_owners
from tmux_mcp.model import Pane, Process


class Owners:
    """Adds to each listed pane the process that runs on its terminal device."""

    def __init__(self) -> None:
        # Kept, because the layers above take a change of pid for the end of the pane's jobs.
        self._roots: dict[tuple[str, str], int] = {}

    async def fill_in(self, panes: list[Pane]) -> list[Pane]:
        """WezTerm names no device for a pane in an ssh or multiplexer domain."""
        owners = await anyio.to_thread.run_sync(terminal_owners) if any(pane.tty for pane in panes) else {}
        return [self._owned(pane, owners.get(pane.tty)) for pane in panes]

    def _owned(self, pane: Pane, owner: Process | None) -> Pane:
        root = self._roots.get((pane.id, pane.tty))
        if root and _exists(root):
            return replace(pane, pid=root, command=owner.name if owner else "")
        if owner and _may_be_in(pane, owner.pid):
            self._roots[pane.id, pane.tty] = owner.pid
            return replace(pane, pid=owner.pid, command=owner.name)
        if root and not owner:  # held open by `exit_behavior`
            return replace(pane, pid=root, dead=True)
        return replace(pane, tty="")


def _exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def _may_be_in(pane: Pane, pid: int) -> bool:
    """Through a forwarded socket or a sandbox, the device's name is another terminal's here. Only Linux can tell."""
    try:
        environment = Path(f"/proc/{pid}/environ").read_bytes()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return f"WEZTERM_PANE={pane.id[1:]}".encode() in environment.split(b"\0")
