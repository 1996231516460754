"""Checks the folder in which a new pane is to start."""

from contextlib import suppress
from pathlib import Path

from tmux_mcp.errors import BadInput
from tmux_mcp.paths import expanded


def start_folder(directory: str | None) -> str:
    """Checked here, because a terminal would silently start somewhere else."""
    with suppress(OSError):
        # Desktop apps start us in /, where nobody wants a shell.
        path = expanded(directory or ("~" if Path.cwd() == Path("/") else "."))
        if path.is_dir():
            return str(path)
    raise no_folder(directory)


def no_folder(directory: str | None, where: str = "") -> BadInput:
    return BadInput(f"{directory!r} does not exist{where} or is not a folder to start in. Create it, or give another.")
