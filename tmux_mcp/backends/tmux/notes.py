"""Small records kept in tmux's user options, so that every server sees them and they end with their window."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any

from tmux_mcp.backends.tmux.layout import Caller


class Notes:
    """Reads and writes small records in tmux's user options.

    Each has its own option, so that two writers lose nothing. Values are in hex, which tmux lists unchanged.
    """

    def __init__(self, call: Caller, scope: list[str], kind: str) -> None:
        self._call, self._scope, self._prefix = call, scope, f"@tmux-mcp-{kind}-"

    async def read(self) -> dict[str, dict[str, Any]]:
        """In the order of their names."""
        (listed,) = await self._call(lambda server: server.batch([["show-options", *self._scope]]))
        found = re.findall(rf"(?m)^{self._prefix}([0-9a-f]+) ([0-9a-f]+)$", listed)
        return {bytes.fromhex(name).decode(): json.loads(bytes.fromhex(note)) for name, note in sorted(found)}

    async def write(self, name: str, note: Mapping[str, Any]) -> None:
        command = ["set-option", *self._scope, self._option(name), json.dumps(note).encode().hex()]
        await self._call(lambda server: server.batch([command], check=True))

    async def append(self, note: Mapping[str, Any], keep: int) -> None:
        await self.write(str(time.time_ns()), note)
        await self.drop(*list(await self.read())[:-keep])

    async def drop(self, *names: str) -> None:
        if commands := [["set-option", "-u", *self._scope, self._option(name)] for name in names]:
            await self._call(lambda server: server.batch(commands, check=True))

    def _option(self, name: str) -> str:
        return self._prefix + name.encode().hex()
