"""Finds the command that starts this installation. It never asks an index for our name, which on PyPI is not ours."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import platformdirs

from tmux_mcp.errors import NotFound

PROGRAM = "tmux-mcp"
BARE_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"  # what a desktop app gives its servers

_ADVICE = "Install it with `uv tool install <folder or git URL>`, and run that copy's `tmux-mcp install`."


def launcher() -> tuple[list[str], dict[str, str]]:
    """The command, and the variables that it needs."""
    try:
        package = metadata.distribution(PROGRAM)
    except metadata.PackageNotFoundError:
        raise NotFound(f"This copy of tmux-mcp is not installed, so no client could start it. {_ADVICE}") from None
    return _lasting_copy(package) if in_cache(Path(sys.prefix)) else _installed(package), {}


def in_cache(environment: Path) -> bool:
    """uv tags every environment as a cache too, so only the folders above it count."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in environment.resolve().parents)


def _installed(package: metadata.Distribution) -> list[str]:
    for file in package.files or ():
        if file.name == PROGRAM and os.access(script := os.path.normpath(file.locate()), os.X_OK):
            return [script]
    return [sys.executable, "-P", "-m", "tmux_mcp"]  # -P: never a tmux_mcp in the client's working folder


def _lasting_copy(package: metadata.Distribution) -> list[str]:
    """uvx asks the package index at each start, and its cache may be cleaned at any time."""
    folder = platformdirs.user_data_path(PROGRAM)
    python = getattr(sys, "_base_executable", sys.executable)
    install = [_uv(), "tool", "install", "--force", "--reinstall-package", PROGRAM, "--python", python]
    private = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    for where in (["--offline"], []):  # the cache has the very versions that are running
        done = subprocess.run(
            [*install, *where, _requirement(package)], env=os.environ | private, capture_output=True, text=True
        )
        if done.returncode == 0:
            return [str(folder / "bin" / PROGRAM)]
    raise NotFound(f"uv could not make a lasting copy of tmux-mcp in {folder}: {done.stderr.strip()}\n{_ADVICE}")


def _uv() -> str:
    if found := os.environ.get("UV") or shutil.which("uv"):
        return found
    raise NotFound(f"This copy of tmux-mcp is in a cache, and there is no uv to make a lasting one. {_ADVICE}")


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
