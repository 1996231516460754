"""Has macOS start the cmux app, or take a picture of the screen."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

import anyio

from tmux_mcp.errors import BackendFailure
from tmux_mcp.paths import find_program

_SECONDS = 15.0


async def open_app(environ: Mapping[str, str]) -> None:
    await _run(environ, "/usr/bin", ["open", "-a", "cmux"], "Install the cmux app, or start it by hand.")


async def capture_screen(environ: Mapping[str, str], path: Path) -> None:
    advice = "Check that the folder exists, and allow Screen Recording in System Settings > Privacy & Security."
    await _run(environ, "/usr/sbin", ["screencapture", "-x", "-t", "png", str(path.absolute())], advice)
    if not path.is_file() or not path.stat().st_size:  # it can fail with status 0
        raise BackendFailure(f"screencapture wrote nothing to {path}. {advice}")


async def _run(environ: Mapping[str, str], usual_folder: str, argv: list[str], advice: str) -> None:
    name, *arguments = argv
    program = find_program(name, environ, [usual_folder])
    if program is None:
        raise BackendFailure(f"{name} is not on PATH or in {usual_folder}. It comes with macOS, which cmux needs.")
    try:
        with anyio.fail_after(_SECONDS):
            done = await anyio.run_process([program, *arguments], stdin=subprocess.DEVNULL, env=environ, check=False)
    except OSError as error:
        raise BackendFailure(f"{name} failed: {error.strerror or 'it did not finish in time'}. {advice}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[:300] or f"status {done.returncode}"
        raise BackendFailure(f"{name} failed: {said}. {advice}")
