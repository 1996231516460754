"""Describes each client's hook before shell commands: where it is set, what it is sent, and what it answers."""

import json
import os
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tmux_mcp.errors import BadInput
from tmux_mcp.model import Reading, Submission
from tmux_mcp.paths import expanded

Json = dict[str, Any]


class ShellRequest(NamedTuple):
    """A command that a client is about to run with its own shell tool."""

    tool: str
    submission: Submission
    folder: str
    session: str
    can_ask: bool  # the client will put our question to a person


class HookFormat(ABC):
    """One client's side of the hook."""

    event = "PreToolUse"
    no_opinion = ""
    afterwards = ""  # what the person must still do, once it is installed
    header: Mapping[str, Any] = {}  # what its file must have besides the hooks
    tools: tuple[str, ...]

    @property
    @abstractmethod
    def path(self) -> Path:
        """The file with the hooks of this user."""

    def entry(self, command: str) -> Json:
        return {"matcher": f"^({'|'.join(self.tools)})$", "hooks": [{"type": "command", "command": command}]}

    def read(self, sent: Json) -> ShellRequest | None:
        """None for a tool that runs no command."""
        tool, arguments = _text(sent, "tool_name"), sent.get("tool_input")
        if tool not in (*self.tools, *_OTHER_SHELL_TOOLS):
            return None
        if not isinstance(arguments, dict):
            raise BadInput("it has no tool_input")
        if tool == "Monitor" and "command" not in arguments:  # it can watch a socket instead
            return None
        if isinstance(argv := arguments.get("command"), list):
            arguments = arguments | {"command": shlex.join(map(str, argv))}
        command = _text(arguments, "command")
        within = next((arguments[name] for name in ("dir_path", "workdir") if arguments.get(name)), "")
        return ShellRequest(
            tool,
            Submission(command, Reading.PROGRAM, "pwsh")
            if tool == "PowerShell"
            else Submission(command, Reading.SCRIPT),
            os.path.normpath(Path(sent.get("cwd") or Path.cwd(), within)),
            str(sent.get("session_id") or ""),
            self.can_ask(sent),
        )

    def can_ask(self, sent: Json) -> bool:
        return False

    def answer(self, decision: str, reason: str) -> Json:
        """`decision` is `deny` or `ask`. No client is ever told to allow."""
        facts = {"hookEventName": self.event, "permissionDecision": decision, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": facts}


class _ClaudeCode(HookFormat):
    """Claude Code, which asks in its own dialog."""

    tools = ("Bash", "Monitor", "PowerShell")

    @property
    def path(self) -> Path:
        return _folder("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json"

    def can_ask(self, sent: Json) -> bool:
        """Some releases take `ask` for yes in the modes that spare the person questions."""
        is_headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
        return not is_headless and sent.get("permission_mode", "default") in ("default", "acceptEdits", "plan")


class _Codex(HookFormat):
    """Codex, which takes `ask` for an error of the hook, and runs the command."""

    tools = ("Bash",)
    afterwards = "Codex skips a new or changed hook until you trust it: type /hooks there."

    @property
    def path(self) -> Path:
        return _folder("CODEX_HOME", "~/.codex") / "hooks.json"


class _Gemini(HookFormat):
    """Gemini CLI, where `ask` would turn a denial by its own rules into a question."""

    event = "BeforeTool"
    tools = ("run_shell_command",)

    @property
    def path(self) -> Path:
        return _folder("GEMINI_CLI_HOME", "~") / ".gemini/settings.json"

    def answer(self, decision: str, reason: str) -> Json:
        return {"decision": decision, "reason": reason}


class _Cursor(HookFormat):
    """Cursor, which has an event for shell commands alone."""

    event = "beforeShellExecution"
    no_opinion = "{}\n"
    header: Mapping[str, Any] = {"version": 1}

    @property
    def path(self) -> Path:
        return expanded("~/.cursor/hooks.json")

    def entry(self, command: str) -> Json:
        return {"command": command, "failClosed": True}

    def read(self, sent: Json) -> ShellRequest:
        folder = sent.get("cwd") or (sent.get("workspace_roots") or [Path.cwd()])[0]
        submission, session = Submission(_text(sent, "command"), Reading.SCRIPT), sent.get("conversation_id") or ""
        return ShellRequest("Shell", submission, str(folder), str(session), can_ask=not sent.get("sandbox"))

    def answer(self, decision: str, reason: str) -> Json:
        return {"permission": decision, "user_message": reason, "agent_message": reason}


FORMATS = {"claude-code": _ClaudeCode(), "codex": _Codex(), "gemini": _Gemini(), "cursor": _Cursor()}

# In other releases, and in a client that runs another's hooks.
_OTHER_SHELL_TOOLS = ("Bash", "Shell", "shell", "shell_command", "local_shell", "exec_command", "run_shell_command")


def read_request(client: HookFormat, data: bytes) -> ShellRequest | None:
    try:
        if not isinstance(sent := json.loads(data), dict):
            raise BadInput("it is no JSON object")
        return client.read(sent)
    except (BadInput, ValueError, TypeError, RecursionError) as error:
        raise BadInput(
            f"The hook's request cannot be read: {error}. Ask the person to check that the hook names this client"
        ) from None


def _text(sent: Json, name: str) -> str:
    if not isinstance(value := sent.get(name), str):
        raise BadInput(f"it has no {name}")
    if re.search(r"[\0\ud800-\udfff]", value):
        raise BadInput(f"its {name} has a character that no shell can take")
    return value


def _folder(variable: str, default: str) -> Path:
    return expanded(os.environ.get(variable) or default)
