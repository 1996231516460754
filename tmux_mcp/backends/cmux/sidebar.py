"""Reads and sets a workspace's entry in cmux's sidebar, which only the app's text commands reach."""

import re
import unicodedata

from tmux_mcp.backends.cmux.connection import Connection
from tmux_mcp.backends.cmux.tree import Tree
from tmux_mcp.backends.window_manager import Level
from tmux_mcp.errors import BadInput

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
# Those that join a neighbour although their category does not say so.
_EXTENDS = re.compile("[\u0e33\u0eb3\uff9e\uff9f\U0001f3fb-\U0001f3ff]")
_PRECEDES = re.compile(
    "[\u0d4e\U000111c2\U000111c3\U000113d1\U0001193f\U00011941\U00011a84-\U00011a89\U00011d46\U00011f02]"
)


class CmuxSidebar:
    """One workspace's status, progress and log in the app's sidebar."""

    def __init__(self, connection: Connection, tree: Tree, window_id: str) -> None:
        self._connection, self._tree, self._window_id = connection, tree, window_id

    async def set_status(self, key: str, value: str, icon: str | None, color: str | None) -> None:
        await self._command("set_status", _word(key), _word(value), *_options(icon=icon, color=color))

    async def clear_status(self, key: str) -> None:
        await self._command("clear_status", _word(key))

    async def set_progress(self, progress: float, label: str | None) -> None:
        await self._command("set_progress", f"{progress:.4f}", *_options(label=label))

    async def clear_progress(self) -> None:
        await self._command("clear_progress")

    async def log(self, message: str, level: Level, source: str | None) -> None:
        await self._command("log", *_options(level=level, source=source), "--", _quoted(message))

    async def statuses(self) -> str:
        return await self._command("list_status")

    async def state(self) -> str:
        return await self._command("sidebar_state")

    async def _command(self, name: str, *words: str) -> str:
        # Looked up first, since the app answers OK for a workspace that is gone.
        workspace = (await self._tree.find(self._window_id)).uuids["workspace"]
        return await self._connection.command(" ".join([name, f"--tab={workspace}", *words]))


def _options(**values: str | None) -> list[str]:
    return [_quoted(f"--{name}={value}") for name, value in values.items() if value]


def _word(text: str) -> str:
    if not text.strip() or text.startswith("--"):
        raise BadInput(f"cmux cannot take {text[:40]!r}: a status's key or value must not be blank or start with --.")
    return _quoted(text)


def _quoted(text: str) -> str:
    """The app reads whole graphemes, and would not see a quote or an escape that has merged with its neighbour."""
    quoted = f'"{text.translate(_ESCAPES)}"'
    for at, char in enumerate(quoted):
        if not char.isascii() and _merges(quoted[max(at - 2, 0) : at], char, quoted[at + 1]):
            raise BadInput(
                f"cmux cannot take {char!a} next to a quote, a backslash or an end of the text. Leave it out."
            )
    return quoted


def _merges(before: str, char: str, after: str) -> bool:
    category = unicodedata.category(char)
    extends = category[0] == "M" or category == "Cf" or bool(_EXTENDS.match(char))
    leads_number = category == "Cf" and unicodedata.bidirectional(char) in ("AN", "AL", "L")
    precedes = leads_number or bool(_PRECEDES.match(char))
    return (extends and (before.endswith('"') or before.startswith("\\"))) or (precedes and after in '"\\')
