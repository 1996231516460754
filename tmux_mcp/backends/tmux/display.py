"""Shows messages and status to the person in tmux."""

import json
from typing import TYPE_CHECKING

from tmux_mcp.backends.tmux.script import Command
from tmux_mcp.model import Pane

if TYPE_CHECKING:
    from tmux_mcp.backends.tmux.server import TmuxServer

_STATUS = "@tmux-mcp-status"
_SAVED = "@tmux-mcp-borders"  # the window's own values of the two options below, to put back
_WHERE, _FORMAT = "pane-border-status", "pane-border-format"


def notify(server: "TmuxServer", message: str, seconds: float) -> int:
    (listed,) = server.batch([["list-clients", "-F", "#{?client_control_mode,,#{client_name}}"]])
    clients = list(filter(None, listed.splitlines()))
    # The message passes through strftime and formats, and is then drawn with styles.
    text = message.replace("%", "%%").replace("#", "##")
    # tmux 3.2a takes no value after -c, so the client is named by its session's target.
    flag = "-c" if server.version > (3, 2) else "-t"
    server.batch([["display-message", "-d", str(int(seconds * 1000)), flag, client, "--", text] for client in clients])
    return len(clients)


def show_session(server: "TmuxServer", pane: Pane) -> None:
    """On the client that was used last, if any is attached."""
    (listed,) = server.batch([["list-clients", "-F", "#{?client_control_mode,,#{client_activity} #{client_name}}"]])
    if client := max(listed.splitlines(), default="").partition(" ")[2]:
        server.batch([["switch-client", "-E", "-c", client, "-t", pane.session_id]], check=True)


def set_status(server: "TmuxServer", pane: Pane, text: str | None, *, whole_window: bool = False) -> None:
    """Shows it in the pane's border. With the window's last status, the borders go back to what they were."""
    window = ["-w", "-t", pane.window_id]
    scope = window if whole_window else ["-p", "-t", pane.id]
    change = [*scope, _STATUS, text.replace("#", "##")] if text else ["-u", *scope, _STATUS]
    answers = server.batch(
        [
            ["set-option", *change],
            ["list-panes", "-t", pane.window_id, "-F", f"#{{{_STATUS}}}"],
            *(["show-options", "-qv", *window, name] for name in (_SAVED, _WHERE, _FORMAT)),
            *(["show-options", "-qvA", *window, name] for name in (_WHERE, _FORMAT)),
        ],
        check=True,
    )
    _, statuses, saved, own_where, own_format, where, border = (answer.removesuffix("\n") for answer in answers)
    values: dict[str, str] = {}
    if statuses.strip() and not saved:
        values[_SAVED] = json.dumps({_WHERE: own_where, _FORMAT: own_format})
        values[_WHERE] = "top" if where == "off" else where
        values[_FORMAT] = f"#{{?#{{!=:#{{{_STATUS}}},}},#[bold] #{{{_STATUS}}} #[nobold],}}{border}"
    elif saved and not statuses.strip():
        values = {name: str(json.loads(saved).get(name, "")) for name in (_WHERE, _FORMAT, _SAVED)}
    commands: list[Command] = [
        ["set-option", *window, name, value] if value else ["set-option", "-u", *window, name]
        for name, value in values.items()
    ]
    server.batch(commands, check=True)
