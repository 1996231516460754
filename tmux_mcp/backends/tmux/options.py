"""Command-line options for tmux that carry a person's text."""

from pathlib import Path

from tmux_mcp.backends.tmux import script
from tmux_mcp.backends.tmux.formats import PANE
from tmux_mcp.errors import BadInput

PRINT_PANE = ("-P", "-F", PANE.text)


def text_option(flag: str, text: str | None) -> list[str]:
    return [flag, script.literal(text)] if text else []


def folder(directory: str | None) -> str:
    """Checked here, because tmux would silently start somewhere else."""
    try:
        # Desktop apps start us in /, where nobody wants a shell.
        path = Path(directory or ("~" if Path.cwd() == Path("/") else ".")).expanduser().absolute()
        if path.is_dir():
            return str(path)
    except (OSError, RuntimeError):
        pass
    raise BadInput(f"start_directory {directory!r} does not exist or is not a folder. Create it, or give another.")


def new_session(name: str | None, directory: str | None) -> list[str]:
    # -E: our bare environment must not unset the person's SSH_AUTH_SOCK in the new session.
    return ["-d", "-E", *text_option("-s", name), *text_option("-c", folder(directory)), *PRINT_PANE]
