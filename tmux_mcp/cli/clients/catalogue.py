"""Lists the known MCP clients, and the file in which each keeps its user-wide servers."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from tmux_mcp.paths import expanded


@dataclass(frozen=True)
class Client:
    """An MCP client, with the file and section in which it lists its servers."""

    name: str
    path: Path
    section: str = "mcpServers"
    states_type: bool = False  # its entries say "type": "stdio"
    desktop: bool = True  # it starts servers without the shell's PATH


def clients() -> dict[str, Client]:
    home = Path.home()
    on_mac = sys.platform == "darwin"
    apps = home / "Library/Application Support" if on_mac else _folder("XDG_CONFIG_HOME", home / ".config")
    known = (
        Client("claude-desktop", apps / "Claude/claude_desktop_config.json"),
        Client("cursor", home / ".cursor/mcp.json"),
        Client("claude-code", _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json", states_type=True, desktop=False),
        Client("vscode", apps / "Code/User/mcp.json", "servers", states_type=True),
        Client("codex", _folder("CODEX_HOME", home / ".codex") / "config.toml", "mcp_servers", desktop=False),
    )
    return {client.name: client for client in known}


def _folder(variable: str, default: Path) -> Path:
    return expanded(os.environ.get(variable) or default)
