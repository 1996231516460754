"""A throwaway tmux server and home folder, and MCP clients that can reach only those."""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import mcp

OUR_SERVER = str(Path(sys.executable).with_name("tmux-mcp"))


@dataclass(frozen=True)
class PrivateTmux:
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        return {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "TMUX_TMPDIR": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "TMUX_MCP_SOCKET_NAME": "private",
            "CMUX_SOCKET_PATH": str(self.home / "cmux"),
            "WEZTERM_UNIX_SOCKET": str(self.home / "wezterm"),
            "LIBTMUX_SOCKET": "private",
            "MCP_TMUX_CONFIG": str(self.home / "mcp-tmux.toml"),
            "PYTHONWARNINGS": "ignore",
            "FASTMCP_LOG_LEVEL": "ERROR",
            "FASTMCP_SHOW_SERVER_BANNER": "false",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }

    def __call__(self, *arguments: str) -> str:
        command = ["tmux", "-L", "private", *arguments]
        return subprocess.run(
            command, env=self.environment, cwd=self.home, capture_output=True, text=True
        ).stdout.strip()

    def client(self, command: str = OUR_SERVER, *arguments: str) -> mcp.Client:
        server = mcp.StdioServerParameters(command=command, args=list(arguments), env=self.environment, cwd=self.home)
        return mcp.Client(server, mode="legacy")

    @asynccontextmanager
    async def client_with_pid(self, command: str = OUR_SERVER) -> AsyncIterator[tuple[mcp.Client, int]]:
        note = self.home / f"{secrets.token_hex(4)}.pid"
        async with self.client("/bin/sh", "-c", f'echo $$ >{note}; exec "$0"', command) as client:
            yield client, int(note.read_text())

    def new_panes(self, count: int, command: str = "true", *, then: str = "true") -> list[str]:
        """Each in a session of its own, with bash, once the command has ended there."""
        panes = [self("new-session", "-dP", "-F", "#{pane_id}") for _ in range(count)]
        for pane in panes:
            self("send-keys", "-t", pane, f"{command}; echo ready$?; {then}", "Enter")
        for pane in panes:
            while "ready0" not in self("capture-pane", "-p", "-t", pane):
                time.sleep(0.01)
        return panes


@contextmanager
def private_tmux() -> Iterator[PrivateTmux]:
    with tempfile.TemporaryDirectory(prefix="tm", dir="/tmp", ignore_cleanup_errors=True) as folder:
        tmux = PrivateTmux(Path(folder))
        (tmux.home / ".tmux.conf").write_text("set -g default-command 'exec bash'\n")
        (tmux.home / "mcp-tmux.toml").write_text("defaults.socket_name = 'private'\n")
        (tmux.home / "tmp").mkdir()
        # A closing shell would write its history while the folder is being removed.
        (tmux.home / ".bashrc").write_text("PS1='$ '; HISTFILE=/dev/null\n")
        try:
            yield tmux
        finally:
            tmux("kill-server")


async def call(client: mcp.Client, tool: str, /, **arguments: object) -> str:
    result = await client.call_tool(tool, arguments)
    text = "".join(part.text for part in result.content if part.type == "text")
    if result.is_error:
        raise RuntimeError(f"{tool} failed: {text}")
    return text
