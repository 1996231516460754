"""Reads and writes our entry in one client's configuration file, and changes nothing else in it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from tmux_mcp.cli.clients import files, json_text, toml_text
from tmux_mcp.cli.clients.catalogue import Client
from tmux_mcp.errors import BadInput

SERVER_NAME = "tmux"

_BOM = "\ufeff"


class _Syntax(Protocol):
    """Parses and edits one file format, JSON or TOML."""

    def parse(self, text: str) -> Any: ...
    def put(self, text: str, keys: tuple[str, ...], value: Any) -> str: ...
    def remove(self, text: str, keys: tuple[str, ...]) -> str: ...


def snippet(client: Client, entry: dict[str, Any]) -> str:
    return _syntax(client).put("", (client.section,), {SERVER_NAME: _as_written(client, entry)})


class Config:
    """One client's configuration file, in which our entry can be read, written or removed."""

    def __init__(self, client: Client) -> None:
        self._client, self._syntax = client, _syntax(client)
        self._original = files.read(client.path)
        try:
            text = (self._original or b"").decode()
            self._bom = _BOM if text.startswith(_BOM) else ""
            self._newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
            self._text = text.removeprefix(_BOM).replace(self._newline, "\n")
            self._data = self._syntax.parse(self._text)
            if not isinstance(self._data, dict) or not isinstance(self._data.get(client.section, {}), dict):
                raise ValueError(f"it should be an object with the servers by name under {client.section}")
        except (ValueError, RecursionError) as error:
            raise BadInput(
                f"Cannot parse {client.path}: {error}. It is left as it is: repair it, and try again."
            ) from None

    @property
    def entry(self) -> Any:
        """With `command`, `args` and `env`, however the client spells those."""
        entry = self._data.get(self._client.section, {}).get(SERVER_NAME)
        if not (self._client.command_is_list and isinstance(entry, dict)):
            return entry
        usual = {"env" if key == "environment" else key: value for key, value in entry.items()}
        words = usual.pop("command", None)
        return usual | ({"command": words[0], "args": words[1:]} if isinstance(words, list) and words else {})

    def save(self, entry: dict[str, Any] | None) -> Path | None:
        """Writes the entry, or with None removes it. Returns the backup, unless the file is new."""
        text = self._checked_edit(entry and _as_written(self._client, entry))
        return files.replace(self._client.path, self._original, (self._bom + text).replace("\n", self._newline))

    def _checked_edit(self, entry: dict[str, Any] | None) -> str:
        section, text = self._client.section, self._text
        servers = {name: each for name, each in self._data.get(section, {}).items() if name != SERVER_NAME}
        wanted = self._data | {section: servers | ({SERVER_NAME: entry} if entry else {})}
        try:
            for keys, value in _differences(self._data, wanted):
                text = self._syntax.remove(text, keys) if value is None else self._syntax.put(text, keys, value)
            if {section: {}} | self._syntax.parse(text) == wanted:
                return text
        except ValueError:
            pass
        raise BadInput(
            f"Cannot edit {self._client.path} without changing more than the entry; is a key given twice? "
            "It is left as it is: edit it yourself, with what --print shows."
        )


def _as_written(client: Client, entry: dict[str, Any]) -> dict[str, Any]:
    if not client.command_is_list:
        return entry
    rest = {"environment" if key == "env" else key: value for key, value in entry.items() if key != "args"}
    return rest | {"command": [entry["command"], *entry["args"]]}


def _syntax(client: Client) -> _Syntax:
    if client.path.suffix == ".toml":
        return toml_text
    return json_text


def _differences(old: dict[str, Any], new: dict[str, Any], *path: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The smallest values to write, so that comments beside the others stay. None is a removal."""
    for key in new | old:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from _differences(old[key], new[key], *path, key)
        elif key not in new or old.get(key) != new[key]:
            yield (*path, key), new.get(key)
