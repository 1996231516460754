"""Finds the command that starts this installation. It never asks an index for our name, which on PyPI is not ours."""

import json
import os
import re
import shutil
import sys
from importlib import metadata
from pathlib import Path

from tmux_mcp.errors import NotFound

PROGRAM = "tmux-mcp"
BARE_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"  # what a desktop app gives its servers

# What uv may need to reach the dependencies again.
_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_NATIVE_TLS", "SSL_CERT_FILE")
_ADVICE = "Install it with `uv tool install <folder or git URL>`, and run that copy's `tmux-mcp install`."


def launcher() -> tuple[list[str], dict[str, str]]:
    """The command, and the variables that it needs."""
    try:
        package = metadata.distribution(PROGRAM)
    except metadata.PackageNotFoundError:
        raise NotFound(f"This copy of tmux-mcp is not installed, so no client could start it. {_ADVICE}") from None
    if not in_cache(Path(sys.prefix)):
        return _installed(package), {}
    python = getattr(sys, "_base_executable", sys.executable)  # a bare PATH may hold none that is new enough
    command = [_uv(), "tool", "run", "--python", python, "--from", _requirement(package), PROGRAM]
    return command, {name: os.environ[name] for name in _INDEX_VARIABLES if os.environ.get(name)}


def in_cache(environment: Path) -> bool:
    """uv tags every environment as a cache too, so only the folders above it count."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in environment.resolve().parents)


def _installed(package: metadata.Distribution) -> list[str]:
    for file in package.files or ():
        if file.name == PROGRAM and os.access(script := os.path.normpath(file.locate()), os.X_OK):
            return [script]
    return [sys.executable, "-P", "-m", "tmux_mcp"]  # -P: never a tmux_mcp in the client's working folder


def _uv() -> str:
    running, on_path = os.environ.get("UV"), shutil.which("uv")
    # The link on PATH outlives an upgrade, which the versioned folder behind it does not.
    if on_path and (not running or Path(on_path).resolve() == Path(running).resolve()):
        running = on_path
    if not running or in_cache(Path(running).parent.parent):
        raise NotFound(f"This copy of tmux-mcp is in a cache, and there is no uv to bring it back. {_ADVICE}")
    return str(Path(running).absolute())


def _requirement(package: metadata.Distribution) -> str:
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if not (url := origin.get("url")):
        raise NotFound(f"This copy of tmux-mcp is in a cache, and does not record where it came from. {_ADVICE}")
    if repository := origin.get("vcs_info"):
        url = f"{repository['vcs']}+{url}@{repository['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    extras = ",".join(_extras(package))
    return f"{PROGRAM}[{extras}] @ {url}" if extras else f"{PROGRAM} @ {url}"


def _extras(package: metadata.Distribution) -> list[str]:
    """Nothing records which were asked for, so these are the ones whose packages are all here."""
    complete: dict[str, bool] = {}
    for requirement in package.requires or ():
        if found := re.match(r"""([\w.-]+).*extra == ['"]([\w.-]+)""", requirement):
            here = any(True for _ in metadata.distributions(name=found[1]))
            complete[found[2]] = complete.get(found[2], True) and here
    return sorted(extra for extra, here in complete.items() if here)
