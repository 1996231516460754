"""Reaches the files of shells' notes, on this machine or over ssh."""

import os
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import anyio.to_thread

from tmux_mcp.backends.logs.notes import USUAL_HOME, File
from tmux_mcp.errors import BackendFailure

_SECONDS = 30.0
_SAME_CLOCK = 2.0  # `date` gives whole seconds


class LocalNoteFiles:
    """The notes on this machine."""

    async def note_homes(self, own: Path) -> list[str]:
        return _local_homes(own)

    async def fetch(self, wanted: Sequence[tuple[str, str]]) -> dict[str, File]:
        files = {}
        for path in _matches(wanted):
            with suppress(OSError):
                files[str(path)] = File(path.read_bytes(), path.stat().st_mtime)
        return files

    async def remove(self, unwanted: Sequence[tuple[str, str]]) -> None:
        for path in list(_matches(unwanted)):
            with suppress(OSError):
                path.unlink()


class RemoteNoteFiles:
    """The notes on another machine, which come as one archive for each question."""

    def __init__(self, run: Callable[[str, float], tuple[str, str]]) -> None:
        self._run = run

    async def note_homes(self, own: Path) -> list[str]:
        return [await self._ask(f'printf %s "$HOME/{USUAL_HOME}"')]

    async def fetch(self, wanted: Sequence[tuple[str, str]]) -> dict[str, File]:
        import base64
        import io
        import tarfile

        # Only the POSIX format has fractions of a second, and BusyBox lacks it.
        archive = f"""date +%s; set --; for file in {_words(wanted)}; do [ ! -f "$file" ] || set -- "$@" "$file"; done
format=--format=posix; tar $format -cf /dev/null /dev/null || format=
[ $# = 0 ] || COPYFILE_DISABLE=1 tar $format -cf - "$@" | base64"""
        asked = time.time()
        clock, _, encoded = (await self._ask(archive)).partition("\n")
        behind = asked - int(clock) - 0.5
        behind = behind if abs(behind) > _SAME_CLOCK else 0
        if not encoded:
            return {}
        try:
            with tarfile.open(fileobj=io.BytesIO(base64.b64decode(encoded))) as files:
                contents = ((each, files.extractfile(each)) for each in files if each.isfile())
                return {f"/{each.name}": File(data.read(), each.mtime + behind) for each, data in contents if data}
        except (tarfile.TarError, ValueError) as error:
            raise BackendFailure(f"The notes of shell-init came damaged: {error}. Try again.") from None

    async def remove(self, unwanted: Sequence[tuple[str, str]]) -> None:
        await self._ask(f"rm -f {_words(unwanted)}")

    async def _ask(self, command: str) -> str:
        script = f"(PATH=$PATH:/bin:/usr/bin; {command}) 2>/dev/null"
        try:
            return (await anyio.to_thread.run_sync(self._run, script, _SECONDS))[0]
        except TimeoutError:
            raise BackendFailure("The notes of shell-init did not come in time. Try again.") from None


def tidy(own: Path, keep: int) -> int:
    """Removes this machine's notes of the commands that ended over `keep` seconds ago. Returns the size of the rest."""
    homes = _local_homes(own)
    for end in list(_matches([(home, "shell-*/*.end") for home in homes])):
        with suppress(OSError):
            if end.stat().st_size and time.time() - end.stat().st_mtime > keep:
                for path in (end.with_suffix(""), *end.parent.glob(f"{end.stem}.*")):
                    path.unlink(missing_ok=True)
    size = 0
    for path in _matches([(home, "shell-*/*.o*") for home in homes]):
        with suppress(OSError):
            size += path.stat().st_size
    return size


def _local_homes(own: Path) -> list[str]:
    return list({os.path.realpath(home): str(home) for home in (own, Path.home() / USUAL_HOME)}.values())


def _matches(globs: Sequence[tuple[str, str]]) -> Iterator[Path]:
    for folder, glob in globs:
        with suppress(OSError):
            yield from Path(folder).glob(glob)


def _words(globs: Sequence[tuple[str, str]]) -> str:
    return " ".join(f"{shlex.quote(folder)}/{glob}" for folder, glob in globs)
