"""Sends input by pasting it, which unlike send-keys is not swallowed by copy mode or copied to synchronized panes."""

import secrets
from collections.abc import Mapping
from typing import TYPE_CHECKING

from tmux_mcp.backends.lookups import dead_pane, no_pane
from tmux_mcp.backends.protocol import KeysAndText
from tmux_mcp.backends.tmux import script
from tmux_mcp.backends.tmux.formats import parse_screens, screens_commands
from tmux_mcp.errors import Refused, TmuxMcpError, TmuxRestarted
from tmux_mcp.model import ANCHOR_ROWS, Screen
from tmux_mcp.store.scratch import Scratch

if TYPE_CHECKING:
    from tmux_mcp.backends.tmux.server import TmuxServer


def paste_many(server: "TmuxServer", scratch: Scratch, inputs: Mapping[str, bytes]) -> dict[str, Screen | TmuxMcpError]:
    """`scratch` is accepted for callers that still pass it."""
    buffers = {data: f"tmux-mcp-{secrets.token_hex(8)}" for whole in inputs.values() for data, _ in _parts(whole)}
    looks = screens_commands(list(inputs), ANCHOR_ROWS)
    raw = ["-S"] if server.version >= (3, 7) else []
    pastes: list[script.Command] = []
    for pane_id, data in inputs.items():
        each = (
            ["paste-buffer", "-r", *raw, *flags, "-b", buffers[part], "-t", pane_id] for part, flags in _parts(data)
        )
        paste = script.in_turn(*each)
        # Checked inside tmux: pasting into a dead pane crashes 3.2a and 3.3a.
        pastes.append(["if-shell", "-F", "-t", pane_id, "#{==:#{pane_dead},0}", paste])
    stores: list[script.Command] = [
        ["set-buffer", "-b", name, "--", data] for data, name in buffers.items() if b"\0" not in data
    ]
    for data, name in buffers.items():
        if b"\0" in data:  # no argument can carry the NUL that C-Space sends
            server.stream("load-buffer", "-b", name, "-", data=data)
    deletes = [["delete-buffer", "-b", name] for name in buffers.values()]
    try:
        outputs = server.batch([*stores, *looks], then=[*pastes, *deletes])[len(stores) :]
    except TmuxRestarted:
        for name in (name for data, name in buffers.items() if b"\0" in data):
            server.stream("delete-buffer", "-b", name)
        raise
    screens = {screen.pane.id: screen for screen in parse_screens(outputs, list(inputs), ANCHOR_ROWS)}
    return {pane_id: _outcome(pane_id, screens.get(pane_id)) for pane_id in inputs}


def _parts(data: bytes) -> list[tuple[bytes, list[str]]]:
    """With -p, tmux puts text in brackets if the program has asked for them."""
    if not isinstance(data, KeysAndText):
        return [(data, [])]
    return [(part, ["-p"] * (index % 2)) for index, part in enumerate(data.parts) if part]


def _outcome(pane_id: str, before: Screen | None) -> Screen | TmuxMcpError:
    if before is None:
        return no_pane(pane_id)
    if before.pane.dead:
        return dead_pane(pane_id)
    if before.pane.input_off:
        return Refused(
            f"Pane {pane_id} has its input turned off. Nothing was typed. "
            "Use another pane, or ask the person to run `tmux select-pane -e` there."
        )
    return before
