"""Builds the command-line options for tmux that carry a person's text."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tmux_mcp.backends.folders import start_folder
from tmux_mcp.backends.tmux import script
from tmux_mcp.backends.tmux.formats import PANE
from tmux_mcp.model import Pane

if TYPE_CHECKING:
    from tmux_mcp.backends.tmux.server import TmuxServer

PRINT_PANE = ("-P", "-F", PANE.text)


def text_option(flag: str, text: str | None) -> list[str]:
    return [flag, script.literal(text)] if text else []


def folder(directory: str | None) -> str:
    """On this machine."""
    return start_folder(directory)


def start_in(server: "TmuxServer", directory: str | None) -> list[str]:
    return [*text_option("-c", server.host.folder(directory)), *server.agents_variables(), *PRINT_PANE]


def start_near(server: "TmuxServer", pane: Pane, directory: str | None) -> list[str]:
    if directory:
        return start_in(server, directory)
    return [*text_option("-c", pane.cwd), *server.agents_variables(), *PRINT_PANE]


def new_session(name: str | None, directory: str | None, find: Callable[[str | None], str] = folder) -> list[str]:
    # -E: our bare environment must not unset the person's SSH_AUTH_SOCK in the new session.
    return ["-d", "-E", *text_option("-s", name), *text_option("-c", find(directory)), *PRINT_PANE]
