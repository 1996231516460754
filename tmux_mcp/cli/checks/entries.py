"""Checks our entry in a client's configuration file, by starting it as that client would."""

import itertools
import os
import re
import shutil
from pathlib import Path
from typing import Any

from tmux_mcp.backends.tmux.locate import find_tmux
from tmux_mcp.cli.checks.finding import Finding, note, problem
from tmux_mcp.cli.checks.handshake import why_it_does_not_start
from tmux_mcp.cli.checks.own_doctor import examined
from tmux_mcp.cli.clients.catalogue import Client
from tmux_mcp.cli.clients.config import SERVER_NAME, Config
from tmux_mcp.cli.clients.entries import command_line, described, is_ours
from tmux_mcp.cli.clients.launcher import BARE_PATH, in_cache
from tmux_mcp.errors import BackendFailure

_INHERITED = ("HOME", "LOGNAME", "USER", "SHELL", "TMPDIR")
_INHERITED_FROM_CODEX = ("PATH", "LANG", "LC_ALL", "TERM", "TZ")


async def check_entry(client: Client) -> Finding:
    entry, install = Config(client).entry, f"tmux-mcp install {client.name}"
    if entry is None:
        return note(f"no entry; add one with `{install}`")
    if isinstance(entry, dict) and "url" in entry:
        return note(f"not tried: the entry is the HTTP server at {described(entry)}")
    if isinstance(entry, dict) and (entry.get("enabled") is False or entry.get("disabled") is True):
        return note(f"the entry in {client.path} is switched off")
    if any(re.search(client.placeholder, str(word)) for word in [*command_line(entry), *_variables(entry).values()]):
        return note(f"not tried: only {client.name} can fill in the variables in its entry")
    ours = is_ours(entry)
    trouble = _fault(client, entry) or (await _trouble_starting(client, entry) if ours else None)
    if trouble:
        return problem(
            f"The entry in {client.path} {trouble}",
            f"Run `{install}{'' if ours else ' --force'}` with the options that you want.",
        )
    if not ours:
        return note(
            f"the entry {SERVER_NAME} seems to be another server, {described(entry)}; `{install} --force` replaces it"
        )
    found = await examined(command_line(entry), _environment(client, entry), _folder(client, entry))
    fix = f"{found.fix} To change the entry's options, run `{install}` with them." if found.fix else ""
    text = f"the entry in {client.path} starts. With its own options:\n{found.text}"
    if not fix and "--from" in command_line(entry) and "--offline" not in command_line(entry):
        return note(f"{text}\nIt needs the package index at each start; `{install}` writes one that does not.")
    return Finding(found.level, text, fix)


def _fault(client: Client, entry: Any) -> str | None:
    if not command_line(entry):
        return "has no command."
    arguments = entry.get("args", [])
    if not isinstance(arguments, list) or not all(isinstance(each, str) for each in arguments):
        return "has args that are not a list of strings."
    program = shutil.which(entry["command"], path=_environment(client, entry)["PATH"])
    if program is None and "/" in entry["command"]:
        return f"runs {entry['command']}, which is missing or not executable."
    if program is None and (is_ours(entry) or not shutil.which(entry["command"])):
        return f"runs {entry['command']}, which is not on the PATH that {client.name} gives it."
    if program and in_cache(Path(program).parent.parent):
        return f"runs {program}, which goes when that cache is cleaned."
    return None


async def _trouble_starting(client: Client, entry: dict[str, Any]) -> str | None:
    command, environment = command_line(entry), _environment(client, entry)
    if reason := await why_it_does_not_start(command, environment, _folder(client, entry)):
        return f"does not start: {reason}"
    options = dict(itertools.pairwise(command))
    if "--ssh" not in options and "TMUX_MCP_SSH" not in environment:
        wanted = options.get("--tmux") or environment.get("TMUX_MCP_TMUX")
        try:  # the server looks for it only at the first call
            find_tmux(wanted, environment)
        except BackendFailure:
            return f"starts, but would find no tmux{f' at {wanted}' if wanted else ''}."
        has_socket = "--socket" in options or "TMUX_MCP_SOCKET" in environment or "TMUX" in environment
        if not has_socket and os.environ.get("TMUX_TMPDIR") and not environment.get("TMUX_TMPDIR"):
            return "starts, but would not see your tmux, as it does not get your TMUX_TMPDIR."
    return None


def _environment(client: Client, entry: Any) -> dict[str, str]:
    """A client in a terminal passes on its own, unless it keeps to a list."""
    names = list(_INHERITED if client.desktop or client.asks_for else os.environ)
    if client.asks_for:
        listed = entry.get("env_vars")
        names += [*_INHERITED_FROM_CODEX, *map(str, listed if isinstance(listed, list) else ())]
    return {"PATH": BARE_PATH} | {name: os.environ[name] for name in names if name in os.environ} | _variables(entry)


def _folder(client: Client, entry: dict[str, Any]) -> str:
    return str(entry.get("cwd") or ("/" if client.desktop else Path.cwd()))


def _variables(entry: Any) -> dict[str, str]:
    env = entry.get("env") if isinstance(entry, dict) else None
    return {name: str(value) for name, value in env.items()} if isinstance(env, dict) else {}
