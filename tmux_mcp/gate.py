"""The one path that every call takes."""

import difflib
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import anyio

from tmux_mcp.errors import BackendFailure, BadInput
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import parse_arguments
from tmux_mcp.tools.tool import Tool

CALL_SECONDS = 50.0  # clients give up at 60
_OVERRUN_SECONDS = 5.0


@dataclass(frozen=True)
class Caller:
    id: str  # owns jobs and read positions


@dataclass(frozen=True)
class Gate:
    tools: Mapping[str, Tool]
    terminal: Terminal

    async def call(self, caller: Caller, name: str, raw: Mapping[str, Any]) -> str:
        term = replace(self.terminal, client=caller.id, deadline=time.monotonic() + CALL_SECONDS)
        tool = self._find(name)
        args = parse_arguments(name, tool.arguments, raw)
        with anyio.move_on_after(CALL_SECONDS + _OVERRUN_SECONDS):
            return str(await tool.run(term, args))
        raise BackendFailure(f"{name} ran out of time. Look at the pane before you repeat any input.")

    def _find(self, name: str) -> Tool:
        if name not in self.tools:
            close = difflib.get_close_matches(name[:80], self.tools, n=1)
            guess = f"Did you mean {close[0]}?" if close else f"The tools are {', '.join(self.tools)}."
            raise BadInput(f"Unknown tool {name[:80]!r}. {guess}")
        return self.tools[name]
