"""Adds our hook to a client's settings or takes it out, and changes nothing else there."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click

from tmux_mcp.cli.clients import files, json_text
from tmux_mcp.cli.clients.catalogue import Client
from tmux_mcp.cli.clients.config import Config
from tmux_mcp.cli.clients.hook_formats import FORMATS
from tmux_mcp.cli.clients.launcher import launcher
from tmux_mcp.cli.clients.options import passed_on
from tmux_mcp.cli.settings import Settings
from tmux_mcp.errors import BadInput
from tmux_mcp.model import printable

_OPTIONS = ("--policy", "--state-dir", "--audit", "--state-dsn", "--state-prefix", "--state-fail-mode")
_DSN = "TMUX_MCP_STATE_DSN"

Keys = tuple[str, ...]


def install_hook(settings: Settings, name: str, *, only_print: bool, remove: bool) -> None:
    if name not in FORMATS:
        raise BadInput(f"{name} has no hook before shell commands. These have: {', '.join(FORMATS)}.")
    client = FORMATS[name]
    command, notes = (None, []) if remove else _command(settings, name)
    if command and only_print:
        click.echo(json.dumps({**client.header, "hooks": {client.event: [client.entry(command)]}}, indent=2))
        return
    config = _HookConfig(name)
    if config.commands == [command] * bool(command):
        click.echo(f"{client.path} {'is up to date' if command else 'has no hook of ours'}.")
        return
    done = "Removed the hook from" if remove else "Updated the hook in" if config.commands else "Added the hook to"
    backup = config.save(None if command is None else {"command": command})
    facts = [f"  It runs: {printable(command)}"] if command else []
    facts += [f"  Backup: {backup}"] * bool(backup)
    click.echo("\n".join([f"{done} {client.path}", *facts, f"Restart {name} for it to take effect.", *notes]))


def has_hook(name: str) -> bool:
    """Without parsing the file, which is none of our business otherwise."""
    return name in FORMATS and f" hook {name}".encode() in (files.read(FORMATS[name].path) or b"")


def _command(settings: Settings, name: str) -> tuple[str, list[str]]:
    """The line for a shell, and what the person must know about it."""
    notes = [FORMATS[name].afterwards]
    if not settings.audit_path:
        settings = replace(settings, policy="careful")
        notes.append("No --policy was given, so it uses careful.")
    (program, for_launcher), (options, variables) = launcher(), passed_on(settings)
    if _DSN in variables:
        notes.append(f"--state-dsn has a password, which ps would show. Start {name} with {_DSN} set instead.")
    for_launcher |= {variable: value for variable, value in variables.items() if variable == "XDG_STATE_HOME"}
    words = [*(["env"] * bool(for_launcher)), *map("=".join, for_launcher.items()), *program, "hook", name]
    words += [word for pair in zip(options[::2], options[1::2], strict=True) if pair[0] in _OPTIONS for word in pair]
    # Only status 2 stops the command, and a program that cannot start has another.
    return f"{shlex.join(words)} || exit 2", list(filter(None, notes))


class _HookConfig(Config):
    """The file with a client's hooks. Ours is an item of a list, in most clients within a group that has a matcher."""

    def __init__(self, name: str) -> None:
        self._format = FORMATS[name]
        self._ours = re.compile(rf"tmux[-_]mcp\b.* hook {name}\b")
        super().__init__(Client(name, self._format.path, "hooks"))
        if not isinstance(self._data.get("hooks", {}).get(self._format.event, []), list):
            raise BadInput(f"hooks.{self._format.event} in {self._format.path} is no list. Repair it, and try again.")

    @property
    def commands(self) -> list[str]:
        return [_at(self._data, keys)["command"] for keys in self._places(self._data)]

    def _checked_edit(self, entry: dict[str, Any] | None) -> str:
        text = self._text
        while len(places := list(self._places(json_text.parse(text)))) > bool(entry):
            text = self._without(text, places[-1])
        if entry and places:
            return json_text.put(text, (*places[0], "command"), entry["command"])
        return self._with(text, self._format.entry(entry["command"])) if entry else text

    def _places(self, data: Any) -> Iterator[Keys]:
        for at, item in enumerate(data.get("hooks", {}).get(self._format.event, [])):
            keys = ("hooks", self._format.event, str(at))
            members: dict[Keys, Any] = {keys: item}
            if isinstance(item, dict) and isinstance(item.get("hooks"), list):
                members = {(*keys, "hooks", str(number)): each for number, each in enumerate(item["hooks"])}
            for place, each in members.items():
                if isinstance(each, dict) and self._ours.search(str(each.get("command"))):
                    yield place

    def _with(self, text: str, item: dict[str, Any]) -> str:
        event, hooks = self._format.event, json_text.parse(text).get("hooks")
        for key in self._format.header.keys() - self._data.keys():
            text = json_text.put(text, (key,), self._format.header[key])
        if hooks is None:
            return json_text.put(text, ("hooks",), {event: [item]})
        if event not in hooks:
            return json_text.put(text, ("hooks", event), [item])
        return json_text.put(text, ("hooks", event, str(len(hooks[event]))), item)

    def _without(self, text: str, keys: Keys) -> str:
        """What only held it goes too."""
        data, fewest = json_text.parse(text), 2 if self._format.header else 1
        if keys[-2] == "hooks" and len(_at(data, keys[:-1])) == 1:
            keys = keys[:-2]
        while fewest < len(keys) <= 3 and len(_at(data, keys[:-1])) == 1:
            keys = keys[:-1]
        return json_text.remove(text, keys)


def _at(data: Any, keys: Keys) -> Any:
    for key in keys:
        data = data[int(key) if isinstance(data, list) else key]
    return data
