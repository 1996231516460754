"""Sets up the real coding agents that scripts/install-agents installs, in a scratch HOME and against a mock model."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

TOOLS = (Path(__file__).parents[2] / ".tools").resolve()
BIN = TOOLS / "agents/node_modules/.bin"
NAMES = ("claude", "codex", "gemini", "opencode")
CLIENT_NAMES = {"claude": "claude-code"}  # for `tmux-mcp install`, where they differ
HEADLESS = {
    "claude": ["claude", "--allowedTools", "mcp__tmux", "-p"],
    "codex": ["codex", "exec"],
    "gemini": ["gemini", "--approval-mode", "yolo", "-p"],
    "opencode": ["opencode", "run"],
}

_KEY = "made-up-key-for-the-mock-model"
_PRIVATE = ("TMUX_TMPDIR", "TMPDIR", "CMUX_SOCKET_PATH", "WEZTERM_UNIX_SOCKET")


def furnish(home, model, trusted=True):
    """Writes each agent's settings, and makes `home/project`. Returns the whole environment to run them in."""
    project = home / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    path = os.pathsep.join(map(str, [BIN, TOOLS / "node/bin", "/usr/local/bin", "/usr/bin", "/bin"]))
    for name, content in _files(model.url, [str(project)] if trusted else [], path).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    switches = (
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_AUTOUPDATER DISABLE_TELEMETRY DISABLE_ERROR_REPORTING "
        "OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_MODELS_FETCH OPENCODE_DISABLE_LSP_DOWNLOAD "
        "OPENCODE_DISABLE_DEFAULT_PLUGINS OPENCODE_DISABLE_SHARE"
    )
    return {
        **{name: os.environ[name] for name in _PRIVATE},
        "HOME": str(home),
        "PATH": path,
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "SHELL": "/bin/bash",
        **dict.fromkeys(switches.split(), "1"),
        **dict.fromkeys(("ANTHROPIC_API_KEY", "MOCK_KEY", "GEMINI_API_KEY"), _KEY),
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), model.url),
        "GEMINI_TELEMETRY_ENABLED": "false",
        "npm_config_offline": "true",
    }


def end_leftovers(home):
    """Codex leaves a daemon. Whatever still has this scratch HOME was started by the test that made it."""
    for file in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            pid = int(file.parent.name)
            if pid != os.getpid() and f"HOME={home}".encode() in file.read_bytes().split(b"\0"):
                os.kill(pid, signal.SIGKILL)


def _files(url, trusted, path):
    return {
        ".bash_profile": f"PATH={path}\n. ~/.bashrc\n",
        ".claude.json": {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [_KEY[-20:]], "rejected": []},
            "projects": {folder: {"hasTrustDialogAccepted": True} for folder in trusted},
        },
        ".claude/settings.json": {"permissions": {"defaultMode": "default"}},
        ".codex/config.toml": 'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
        "analytics.enabled = false\nfeedback.enabled = false\n\n"
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nenv_key = "MOCK_KEY"\nwire_api = "responses"\n'
        + "".join(f'\n[projects."{folder}"]\ntrust_level = "trusted"\n' for folder in trusted),
        ".gemini/settings.json": {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "model": {"name": "gemini-2.5-pro"},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        },
        ".gemini/trustedFolders.json": dict.fromkeys(trusted, "TRUST_FOLDER"),
        ".config/opencode/opencode.json": {
            "autoupdate": False,
            "share": "disabled",
            "model": "anthropic/claude-sonnet-4-5",
            "enabled_providers": ["anthropic"],
            "provider": {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": _KEY}}},
            "permission": {"bash": "ask"},
        },
    }
