"""Lists the known MCP clients, and the file in which each keeps its user-wide servers."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from tmux_mcp.paths import expanded

# Codex passes on no others unless an entry lists them. TMUX_PANE is left out, as one daemon serves all its windows.
_FOR_CODEX = (
    "TMUX TMUX_TMPDIR SSH_AUTH_SOCK XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR ZDOTDIR DISPLAY "
    "WAYLAND_DISPLAY WEZTERM_UNIX_SOCKET CMUX_SOCKET_PATH CMUX_SOCKET_PASSWORD CMUX_SOCKET_CAPABILITY"
)


@dataclass(frozen=True)
class Client:
    """An MCP client, with the file and section in which it lists its servers."""

    name: str
    path: Path
    section: str = "mcpServers"
    states_type: bool = False  # its entries say "type": "stdio"
    desktop: bool = True  # it starts servers without the shell's PATH
    asks_for: tuple[str, ...] = ()  # variables that it withholds unless the entry's `env_vars` lists them
    command_is_list: bool = False  # its entries say "type": "local", and have `environment` for `env`
    placeholder: str = r"\$\{"  # starts text that it replaces within an entry


def clients() -> dict[str, Client]:
    home = Path.home()
    on_mac = sys.platform == "darwin"
    apps = home / "Library/Application Support" if on_mac else _folder("XDG_CONFIG_HOME", home / ".config")
    known = (
        Client("claude-desktop", apps / "Claude/claude_desktop_config.json"),
        Client("cursor", home / ".cursor/mcp.json"),
        Client("claude-code", _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json", states_type=True, desktop=False),
        Client("vscode", apps / "Code/User/mcp.json", "servers", states_type=True),
        Client(
            "codex",
            _folder("CODEX_HOME", home / ".codex") / "config.toml",
            "mcp_servers",
            desktop=False,
            asks_for=tuple(_FOR_CODEX.split()),
        ),
        Client(
            "gemini", _folder("GEMINI_CLI_HOME", home) / ".gemini/settings.json", desktop=False, placeholder=r"\$[\w{]"
        ),
        Client(
            "opencode", _opencode_file(home), "mcp", desktop=False, command_is_list=True, placeholder=r"\{(?:env|file):"
        ),
    )
    return {client.name: client for client in known}


def _opencode_file(home: Path) -> Path:
    """It reads both, and the one with comments wins."""
    plain = _folder("XDG_CONFIG_HOME", home / ".config") / "opencode/opencode.json"
    return plain.with_suffix(".jsonc") if os.path.lexists(plain.with_suffix(".jsonc")) else plain


def _folder(variable: str, default: Path) -> Path:
    return expanded(os.environ.get(variable) or default)
