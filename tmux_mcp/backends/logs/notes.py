"""Reads the notes that shells with `shell-init` make of the lines typed in them.

Each shell has a folder, `shell-ID`, which `enrol.sh` makes:

    about      tmux's socket, pid and start time, the pane's id and process, and the prompt that started this shell
    sessions   those that the pane has been seen in
    N          for the line typed at prompt N: the shell, the pane's log, the folder and the line, each before a NUL
    N.more     further lines that were pasted with it
    N.end      its exit code once it has ended, or `-`. The times of this file and of N are the command's
    N.out      its output so far, as `sift.sh` moves it out of the log; N.old has an earlier part of a flood
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

USUAL_HOME = ".local/state/tmux-mcp/output"  # under the home folder on every system, as an rc file may be shared

_NOTE = re.compile(r"(.*/shell-(\d+x\d+))/(\d+)")
_TOKEN = re.compile(r"\d+x\d+_\d+")
_OF_OUTPUT = (".old", ".out")
_OF_LISTS = ("about", "sessions", "*[0-9]", "*.more", "*.end")


class File(NamedTuple):
    """A file's content, and when it was last written."""

    data: bytes
    written: float


class NoteFiles(Protocol):
    """The files on the machine that the panes run on. Each is named by a folder and a glob in it."""

    async def note_homes(self, own: Path) -> list[str]:
        """Where notes may be. `own` is this server's folder for output."""

    async def fetch(self, wanted: Sequence[tuple[str, str]]) -> dict[str, File]:
        """By path, with times on this machine's clock."""

    async def remove(self, unwanted: Sequence[tuple[str, str]]) -> None: ...


@dataclass(frozen=True)
class Note:
    """One line that was typed in a shell."""

    path: str
    token: str
    socket: str
    server_pid: int
    server_started: int
    pane_id: str
    pane_pid: int
    outer: str
    sessions: list[str]
    shell: str
    log: str | None
    cwd: str
    command: str
    started: float
    ended: float | None
    exit_code: int | None


class Sifted(NamedTuple):
    """How far a log's output has been moved to the notes."""

    offset: int
    is_moving: bool


def scripts() -> dict[str, str]:
    """What a shell needs in order to enrol, by the placeholder that stands for each."""
    names = ("enrol", "writer", "sift", "tidy")
    return {name.upper(): Path(__file__).with_name(f"{name}.sh").read_text(encoding="utf-8") for name in names}


class Notes:
    """The notes of all shells on one machine."""

    def __init__(self, files: NoteFiles, own_home: Path) -> None:
        self._files, self._own_home = files, own_home

    async def all(self) -> list[Note]:
        """Oldest first."""
        files = await self._files.fetch(await self._in_every_shell(_OF_LISTS))
        return sorted(_notes_among(files), key=lambda each: (each.started, len(each.token), each.token))

    async def at(self, path: str) -> Note | None:
        folder, _, name = path.rpartition("/")
        wanted = [(folder, each) for each in ("about", "sessions", name, f"{name}.more", f"{name}.end")]
        return next(_notes_among(await self._files.fetch(wanted)), None)

    async def outputs(self, paths: Sequence[str]) -> list[bytes]:
        places = [path.rpartition("/") for path in paths]
        files = await self._files.fetch([(folder, name + part) for folder, _, name in places for part in _OF_OUTPUT])
        return [b"".join(files[path + part].data for part in _OF_OUTPUT if path + part in files) for path in paths]

    async def sifted(self, log: str) -> Sifted:
        files = await self._files.fetch([(log, "sifting"), (log, "sifted")])
        found = re.match(rb"\d+", files.get(f"{log}/sifted", File(b"", 0)).data)
        return Sifted(int(found[0]) if found else 0, f"{log}/sifting" in files)

    async def remove_for(self, tokens: Sequence[str]) -> None:
        """The notes of the lines that were typed at these prompts."""
        names = [f"shell-{token.replace('_', '/')}" for token in tokens if _TOKEN.fullmatch(token)]
        if names:
            homes = await self._files.note_homes(self._own_home)
            await self._files.remove([(home, name + rest) for home in homes for name in names for rest in ("", ".*")])

    async def forget(self) -> set[str]:
        """Returns the tokens of the lines that had a note."""
        tokens = {note.token for note in await self.all()}
        await self._files.remove(await self._in_every_shell(["[0-9]*"]))
        return tokens

    async def _in_every_shell(self, globs: Sequence[str]) -> list[tuple[str, str]]:
        return [(home, f"shell-*/{glob}") for home in await self._files.note_homes(self._own_home) for glob in globs]


def _notes_among(files: Mapping[str, File]) -> Iterator[Note]:
    for path in files:
        if found := _NOTE.fullmatch(path):
            with suppress(KeyError, ValueError):  # it is being written, or being removed
                yield _note(files, path, found[1], f"{found[2]}_{found[3]}")


def _note(files: Mapping[str, File], path: str, folder: str, token: str) -> Note:
    def text(name: str) -> str:
        return files[name].data.decode(errors="replace")

    socket, server_pid, server_started, pane_id, pane_pid, outer, _ = text(f"{folder}/about").split("\n")
    session, *later_sessions = text(f"{folder}/sessions").split("\n")[:-1]
    shell, log, cwd, command, _ = text(path).split("\0")
    ending = text(f"{path}.end").partition("\n")[0]
    return Note(
        path=path,
        token=token,
        socket=socket,
        server_pid=int(server_pid),
        server_started=int(server_started),
        pane_id=pane_id,
        pane_pid=int(pane_pid),
        outer=outer,
        sessions=[session, *later_sessions],
        shell=shell,
        log=log or None,
        cwd=cwd,
        command=command + (text(f"{path}.more") if f"{path}.more" in files else ""),
        started=files[path].written,
        ended=files[f"{path}.end"].written if ending else None,
        exit_code=int(ending) if ending.isdecimal() else None,
    )
