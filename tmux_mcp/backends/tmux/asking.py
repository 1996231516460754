"""Asks the person a yes-or-no question, in a popup on the tmux client that they used last."""

import secrets
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
import anyio.to_thread

from tmux_mcp.model import Answer
from tmux_mcp.store.scratch import Scratch

if TYPE_CHECKING:
    from tmux_mcp.backends.tmux.server import TmuxServer

_PROGRAM = Path(__file__).with_name("popup.py")
_POPUP_DEADLINE = 70.0  # longer than its program lives


async def ask_in_popup(server: "TmuxServer", scratch: Scratch, text: str) -> Answer | None:
    """None if nobody is attached or no popup can open. A cancel closes the popup."""
    client = await anyio.to_thread.run_sync(_persons_client, server)
    if client is None:
        return None
    question = scratch.path(f"question-{secrets.token_hex(8)}")
    answer = question.with_suffix(".answer")
    program = shlex.join([sys.executable, "-I", "-S", str(_PROGRAM), str(question), str(answer)])
    popup = ["display-popup", "-E", "-c", client, "-w", "90%", "-h", "80%", program]
    try:
        question.write_text(text, encoding="utf-8")
        await anyio.to_thread.run_sync(lambda: server.batch([popup], deadline=_POPUP_DEADLINE), abandon_on_cancel=True)
        return Answer(answer.read_text() or Answer.SILENCE) if answer.exists() else None
    finally:
        question.unlink(missing_ok=True)
        answer.unlink(missing_ok=True)


def _persons_client(server: "TmuxServer") -> str | None:
    """Not one that runs inside a pane of this server, where the agent could press the key itself."""
    clients, panes = server.batch(
        [
            [
                "list-clients",
                "-F",
                "#{client_activity} #{client_control_mode}#{client_readonly} #{client_tty}",
            ],
            ["list-panes", "-a", "-F", "#{pane_tty}"],
        ]
    )
    rows = [line.split(" ", 2) for line in clients.splitlines()]
    usable = [(int(activity), tty) for activity, flags, tty in rows if flags == "00" and tty not in panes.split()]
    return max(usable)[1] if usable else None
