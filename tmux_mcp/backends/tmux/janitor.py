"""Takes our pipes off the panes if this server is killed, which tmux would notice only at their next output."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from tmux_mcp.backends.child import exchange, reap, start

UNDO_SUFFIX = ".undo"  # of a tmux script that is to run then


class Janitor:
    """A shell that waits for the end of its input, and so for ours."""

    def __init__(self, tmux: Sequence[str], folder: Path, environ: Mapping[str, str]) -> None:
        self.folder = folder
        undo = f'for each in "$1"/*{UNDO_SUFFIX}; do {shlex.join(tmux)} source-file - <"$each"; done'
        tidy = f'exec >/dev/null 2>&1; read -r order; [ "$order" ] && exit; {undo}; PATH=/bin:/usr/bin rm -rf "$1"'
        self._shell = start(["/bin/sh", "-c", tidy, "tmux-mcp-janitor", str(folder)], environ)

    def dismiss(self) -> None:
        exchange(self._shell, b"leave\n", 5)
        reap(self._shell)
