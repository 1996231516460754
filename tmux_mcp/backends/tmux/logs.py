"""Starts and finds the logs of tmux's panes."""

import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import anyio

from tmux_mcp.backends.logs.protocol import FOLDER_PREFIX, Attached, Closing, LogFiles, LogReader
from tmux_mcp.backends.tmux import script
from tmux_mcp.backends.tmux.host import Batch

_FOLDER_OPTION = "@tmux-mcp-log"  # in hex, which tmux prints unchanged
_LONGEST_ORPHAN = 86_400  # seconds for which a job is logged with no server, unless output is kept longer
_BEGIN_SECONDS, _BEGIN_CHECKS = 0.1, 50
_CLOSING_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5, 1)


class TmuxLogs:
    """The logs of one tmux server's panes, each written by the command of its `pipe-pane`."""

    def __init__(self, host: object, batch: Batch) -> None:
        self._host, self._batch = host, batch

    @property
    def files(self) -> LogFiles | None:
        return getattr(self._host, "log_files", None)

    async def attach(self, pane_id: str, homes: Iterable[Path], keep: int) -> Attached | None:
        """A pipe that is the person's own is left alone."""
        files, homes = self.files, iter(homes)
        # A home that tmux cannot see is passed over for the next.
        while files and (new := await files.create(homes, keep)):
            try:
                reader, server = await self._start_or_join(files, pane_id, new, keep and max(keep, _LONGEST_ORPHAN))
            except BaseException:
                await new.close()
                raise
            if reader is not new:
                await files.discard(new)
            if reader or not server or new.local_folder is None:
                return Attached(reader, server, was_joined=reader is not new) if reader else None
        return None

    async def _start_or_join(
        self, files: LogFiles, pane_id: str, new: LogReader, longest: int
    ) -> tuple[LogReader | None, int]:
        """With tmux's pid, which is 0 if no other folder would do better."""
        for pause in _CLOSING_PAUSES:
            was_free, server, folder = await self._pipe_if_free(pane_id, new.folder, longest)
            if was_free:
                return new if await self._begins(files, pane_id, new) else None, server
            try:
                joined = await files.join(folder) if folder else None
                return joined, server if joined else 0
            except Closing:
                await anyio.sleep(pause)
        return None, 0

    async def _pipe_if_free(self, pane_id: str, folder: str, longest: int) -> tuple[bool, int, str]:
        """Whether it was, tmux's pid, and the folder of the last log if the pane still has a pipe."""
        # With -I, tmux notices at once when the command ends. What that printed would be typed, so it prints nothing.
        tag, tmux = folder.encode().hex(), getattr(self._host, "tmux_command", "true")
        unset = script.line(["set-option", "-pu", "-t", pane_id, _FOLDER_OPTION])
        tidy = shlex.join(["if-shell", "-F", "-t", pane_id, f"#{{==:#{{{_FOLDER_OPTION}}},{tag}}}", unset])
        writer = _literal(f"exec >/dev/null; cd {shlex.quote(folder)} && exec /bin/sh writer.sh {longest}")
        pipe = ["pipe-pane", "-IO", "-t", pane_id, f"{writer} #{{pane_tty}} #{{pane_pid}} {_literal(f'{tmux} {tidy}')}"]
        note = ["set-option", "-p", "-t", pane_id, _FOLDER_OPTION, tag]
        taken = "#{||:#{pane_pipe},#{pane_dead}}"
        facts = f"#{{pane_id}} {taken} #{{pid}} #{{?pane_pipe,#{{{_FOLDER_OPTION}}},}}"
        answer, _ = await self._batch(
            [
                ["display-message", "-p", "-t", pane_id, facts],
                ["if-shell", "-F", "-t", pane_id, f"#{{==:{taken},0}}", script.in_turn(pipe, note)],
            ]
        )
        found, was_taken, server, noted = [*answer.split(), "", "", "", ""][:4]
        if found != pane_id:
            return False, 0, ""
        return was_taken == "0", int(server), _log_folder(noted)

    async def _begins(self, files: LogFiles, pane_id: str, new: LogReader) -> bool:
        for _ in range(_BEGIN_CHECKS):
            if await files.begins(new, _BEGIN_SECONDS):
                return True
            if await self._batch([["display-message", "-p", "-t", pane_id, "#{pane_pipe}"]]) != ["1\n"]:
                break
        return await files.begins(new, _BEGIN_SECONDS)


def _literal(text: str) -> str:
    """A pipe's command goes through strftime as well as the formats."""
    return script.literal(text).replace("%", "%%")


def _log_folder(option: str) -> str:
    """Anyone can set an option, and the folder that it names is removed in the end."""
    with suppress(ValueError):
        folder = bytes.fromhex(option).decode()
        return folder if re.search(rf"{FOLDER_PREFIX}[0-9a-f]{{8}}\Z", folder) else ""
    return ""
