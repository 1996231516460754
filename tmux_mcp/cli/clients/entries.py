"""Makes our entry for a client's configuration, and recognises it. Several other servers are also called tmux-mcp."""

import itertools
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from tmux_mcp.cli.clients.catalogue import Client
from tmux_mcp.cli.clients.launcher import PROGRAM, launcher
from tmux_mcp.cli.clients.options import passed_on
from tmux_mcp.cli.clients.passwords import without_passwords
from tmux_mcp.cli.settings import Settings
from tmux_mcp.model import printable

_IN_OUR_SCRIPT = b"from tmux_mcp.cli.main import main"


def new_entry(client: Client, settings: Settings) -> dict[str, Any]:
    options, variables = passed_on(settings)
    (command, *arguments), for_launcher = launcher()
    entry = {"type": "stdio"} if client.states_type else {"type": "local"} if client.command_is_list else {}
    env = for_launcher | variables
    listed = {"env_vars": list(client.asks_for)} if client.asks_for else {}
    return {**entry, "command": command, "args": [*arguments, *options], **listed, **({"env": env} if env else {})}


def merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Keeps the keys and variables that the person added."""
    both = isinstance(old.get("env"), dict) and "env" in new
    entry = old | new | ({"env": old["env"] | new["env"]} if both else {})
    if isinstance(listed := old.get("env_vars"), list) and "env_vars" in new:
        entry["env_vars"] = listed + [name for name in new["env_vars"] if name not in listed]
    return entry


def command_line(entry: Any) -> list[str]:
    """Empty unless the entry starts a program."""
    if not isinstance(entry, dict) or not isinstance(entry.get("command"), str):
        return []
    arguments = entry.get("args")
    return [entry["command"], *map(str, arguments if isinstance(arguments, list) else ())]


def described(entry: Any) -> str:
    url = entry.get("url") if isinstance(entry, dict) else None
    return printable(without_passwords(shlex.join(command_line(entry)) or str(url or "nothing").partition("?")[0]))


def is_ours(entry: Any) -> bool:
    program, *arguments = command_line(entry) or [""]
    name, pairs = Path(program).name, list(itertools.pairwise(arguments))
    if name == PROGRAM:
        return _is_our_script(program)
    if name in ("uv", "uvx") and PROGRAM in arguments:  # with no folder or URL, it is the package on PyPI
        sources = [value for flag, value in pairs if flag in ("--from", "--directory", "--project")]
        return any("/" in source or source == "." for source in sources)
    return bool(re.fullmatch(r"python[\d.]*", name)) and ("-m", "tmux_mcp") in pairs


def _is_our_script(program: str) -> bool:
    """One that is gone counts as ours: it serves nobody else."""
    try:
        with Path(shutil.which(program) or program).open("rb") as script:
            return _IN_OUR_SCRIPT in script.read(4096)
    except OSError:
        return True
