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

_READINESS = "#{pane_id} #{pane_dead} #{pane_input_off}"


class Paste:
    """The batch that takes each pane's screen and then gives it its input."""

    def __init__(self, inputs: Mapping[str, bytes], version: tuple[int, int]) -> None:
        buffers = {data: f"tmux-mcp-{secrets.token_hex(8)}" for whole in inputs.values() for data, _ in _parts(whole)}
        raw = ["-S"] if version >= (3, 7) else []
        self._pane_ids = list(inputs)
        # No argument can carry the NUL that C-Space sends.
        self._streamed = {name: data for data, name in buffers.items() if b"\0" in data}
        self._stores: list[script.Command] = [
            ["set-buffer", "-b", name, "--", data] for data, name in buffers.items() if name not in self._streamed
        ]
        self.then: list[script.Command] = []
        for pane_id, data in inputs.items():
            each = (
                ["paste-buffer", "-r", *raw, *flags, "-b", buffers[part], "-t", pane_id] for part, flags in _parts(data)
            )
            # Checked inside tmux: pasting into a dead pane crashes 3.2a and 3.3a.
            self.then.append(["if-shell", "-F", "-t", pane_id, "#{==:#{pane_dead},0}", script.in_turn(*each)])
        self.then += [["delete-buffer", "-b", name] for name in buffers.values()]

    @property
    def needs_streams(self) -> bool:
        """Whether the batch is not enough, and only `run` will do."""
        return bool(self._streamed)

    @property
    def commands(self) -> list[script.Command]:
        """`outcomes` reads their answers."""
        return [*self._stores, *screens_commands(self._pane_ids, ANCHOR_ROWS)]

    @property
    def commands_without_screens(self) -> list[script.Command]:
        """`check` reads their answers."""
        return [*self._stores, *(["display-message", "-p", "-t", each, _READINESS] for each in self._pane_ids)]

    def run(self, server: "TmuxServer") -> dict[str, Screen | TmuxMcpError]:
        for name, data in self._streamed.items():
            server.stream("load-buffer", "-b", name, "-", data=data)
        try:
            return self.outcomes(server.batch(self.commands, then=self.then))
        except TmuxRestarted:
            for name in self._streamed:
                server.stream("delete-buffer", "-b", name)
            raise

    def outcomes(self, outputs: list[str]) -> dict[str, Screen | TmuxMcpError]:
        found = parse_screens(outputs[len(self._stores) :], self._pane_ids, ANCHOR_ROWS)
        screens = {screen.pane.id: screen for screen in found}
        return {pane_id: _outcome(pane_id, screens.get(pane_id)) for pane_id in self._pane_ids}

    def check(self, outputs: list[str]) -> None:
        """Raises for a pane that did not take its input."""
        for pane_id, output in zip(self._pane_ids, outputs[len(self._stores) :], strict=True):
            found, dead, input_off = [*output.split(), "", "", ""][:3]
            if found != pane_id:
                raise no_pane(pane_id)
            if refusal := _refusal(pane_id, dead=dead == "1", input_off=input_off == "1"):
                raise refusal


def paste_many(server: "TmuxServer", scratch: Scratch, inputs: Mapping[str, bytes]) -> dict[str, Screen | TmuxMcpError]:
    """`scratch` is accepted for callers that still pass it."""
    return Paste(inputs, server.version).run(server)


def _parts(data: bytes) -> list[tuple[bytes, list[str]]]:
    """With -p, tmux puts text in brackets if the program has asked for them."""
    if not isinstance(data, KeysAndText):
        return [(data, [])]
    return [(part, ["-p"] * (index % 2)) for index, part in enumerate(data.parts) if part]


def _outcome(pane_id: str, before: Screen | None) -> Screen | TmuxMcpError:
    if before is None:
        return no_pane(pane_id)
    return _refusal(pane_id, dead=before.pane.dead, input_off=before.pane.input_off) or before


def _refusal(pane_id: str, *, dead: bool, input_off: bool) -> Refused | None:
    if dead:
        return dead_pane(pane_id)
    if input_off:
        return Refused(
            f"Pane {pane_id} has its input turned off. Nothing was typed. "
            "Use another pane, or ask the person to run `tmux select-pane -e` there."
        )
    return None
