"""Pane logs on another machine, each read by `tail` in a shell of its own."""

import asyncio
import os
import secrets
import shlex
import time
from collections.abc import AsyncGenerator, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
import anyio.to_thread

from tmux_mcp.backends.logs.protocol import (
    FOLDER_PREFIX,
    JOB_PREFIX,
    Closing,
    LogEnd,
    LogReader,
    Piece,
    file_at,
    new_folder_name,
    offsets_among,
    writer_script,
)
from tmux_mcp.backends.ssh.link import PROBE_SECONDS, Link
from tmux_mcp.backends.ssh.shell import Dropped, Shell, fed
from tmux_mcp.errors import BackendFailure
from tmux_mcp.model import Pane

if TYPE_CHECKING:
    from tmux_mcp.backends.logs.notes import NoteFiles

_LINGER_SECONDS = 30  # a log outlasts a dropped link this long, even with no job running

# BusyBox's tail polls, once a second unless told otherwise. A child that has only just been forked can miss a TERM.
_PREPARE = """PATH=$PATH:/bin:/usr/bin; umask 077; follow=-f; tail -s 0.02 /dev/null && follow='-s 0.02 -f'
trap 'kill -9 $notices $ending $copying' EXIT; trap exit HUP PIPE TERM"""
_HOLD = f"[ -p readers ] && exec 7<>readers && [ -p readers ] && echo {_LINGER_SECONDS} >&7"
_SWEEP = f"""for old in "$home"/{FOLDER_PREFIX}* /tmp/tmux-mcp-{FOLDER_PREFIX}*; do
  [ -O "$old" ] || continue
  keep=$(cat "$old/keep")
  kill -0 "$(cat "$old/pid")" || [ "$(find "$old" -mmin -$((${{keep:-0}} / 60 + 2)))" ] || rm -rf "$old"
done"""
# Anything on stderr tells us to list the files again: a new one was begun, or the writer has gone.
_NOTICES = """tail -n 1 $follow index >&2 7>&- & notices=$!
{ exec 7>&-; exec 4<>alive 5<alive 4>&- && read -r _ <&5; rm -f alive; echo >&2; } </dev/null & ending=$!"""


class RemoteLogFiles:
    """Makes, opens and removes the logs on the machine at the other end of a link."""

    def __init__(self, link: Link) -> None:
        self._link = link

    async def create(self, homes: Iterable[Path], keep: int) -> LogReader | None:
        """The homes are this machine's, and so of no use there."""
        fill = (
            f"mkfifo readers alive && echo 0 >index && echo {keep} >keep && {_HOLD} && "
            f"{{ {fed('cat >writer.sh', writer_script().encode())}\n}}"
        )
        name = new_folder_name()
        make = f"""home=$HOME/.local/state/tmux-mcp/output; ({_SWEEP}) 2>/dev/null
for new in "$home/{name}" /tmp/tmux-mcp-{name}; do
  {{ mkdir -p "${{new%/*}}" && mkdir "$new"; }} || continue
  if cd "$new" && {fill}; then echo "0 $new"; break; fi
  rm -rf "$new"
done"""
        return await self._open(make, follow=True)

    async def begins(self, new: LogReader, seconds: float) -> bool:
        assert isinstance(new, RemoteLogReader)
        give_up = time.monotonic() + seconds
        with anyio.move_on_after(PROBE_SECONDS * 5):  # a slow answer is still awaited, or it would be the next one's
            while not offsets_among(await new.names()):
                if time.monotonic() > give_up:
                    return False
                await anyio.sleep(0.002)
            return True
        return False

    async def discard(self, new: LogReader) -> None:
        await new.close()
        await self._run(f"rm -rf {shlex.quote(new.folder)}")

    async def join(self, folder: str) -> LogReader | None:
        end = 'last=$(tail -n 1 index) && echo "$((last + $(wc -c <"$last"))) $PWD"'
        is_written = '[ -p alive ] && kill -0 "$(cat pid)"'
        in_doubt = '[ -p closing ] || { set -- [0-9]*; [ ! -f "$1" ]; }'  # or another server has only just begun it
        enter = f"cd {shlex.quote(folder)} && if {in_doubt}; then echo closing; else"
        return await self._open(f"{enter} {is_written} && {_HOLD} && {end}; fi", follow=True)

    async def reopen(self, folder: str, offset: int, *, follow: bool) -> LogReader | None:
        hold = f"{_HOLD}; " if follow else ""
        reader = await self._open(f'cd {shlex.quote(folder)} && {{ {hold}echo "{offset} $PWD"; }}', follow=follow)
        if reader:
            await reader.names()
        return reader

    async def release(self, folder: str, nonce: str) -> None:
        unused = f'[ ! -f pid ] && set -- {JOB_PREFIX}* && [ ! -f "$1" ]'
        await self._run(f'(cd {shlex.quote(folder)} && rm {JOB_PREFIX}{nonce} && {unused} && rm -rf "$PWD")')

    async def print_in(self, pane: Pane, text: str) -> None:
        # In the background, as a terminal whose output is stopped would hold the shell.
        await self._run(f"(printf %s {shlex.quote(text)} >{shlex.quote(pane.tty)} 2>/dev/null &) >/dev/null 2>&1")

    def note_files(self) -> "NoteFiles":
        from tmux_mcp.backends.logs.note_files import RemoteNoteFiles

        return RemoteNoteFiles(self._link.run)

    def close(self) -> None:
        pass

    async def _run(self, command: str) -> None:
        with suppress(TimeoutError):
            await anyio.to_thread.run_sync(self._link.run, f"PATH=$PATH:/bin:/usr/bin; {command}", PROBE_SECONDS * 2)

    async def _open(self, enter: str, *, follow: bool) -> "RemoteLogReader | None":
        """`enter` moves into a log's folder, and prints the position to read from and the folder's path."""
        shell = await anyio.to_thread.run_sync(self._link.open_shell)
        reader = None
        try:
            printed, _ = await anyio.to_thread.run_sync(shell.run, f"{_PREPARE}\n{enter}", PROBE_SECONDS * 5)
            position, _, folder = printed.removesuffix("\n").partition(" ")
            if position == "closing":
                raise Closing
            if folder:
                reader = RemoteLogReader(shell, folder, int(position), self._link.dropped, follow=follow)
            return reader
        except (Dropped, TimeoutError):
            raise BackendFailure(f"{self._link.dropped} Nothing was typed.") from None
        finally:
            if reader is None:
                with anyio.CancelScope(shield=True):
                    await anyio.to_thread.run_sync(shell.close)


class RemoteLogReader:
    """Has a remote shell print one of a log's files after another, from the byte that comes next."""

    local_folder = None

    def __init__(self, shell: Shell, folder: str, position: int, dropped: str, *, follow: bool) -> None:
        assert shell.child.stdout and shell.child.stderr
        self.folder, self.position, self.ending = folder, position, LogEnd.LET_GO
        self._shell, self._dropped, self._follow = shell, dropped, follow
        self._stdout, self._stderr = shell.child.stdout.fileno(), shell.child.stderr.fileno()
        self._done = b"\xff" + secrets.token_hex(8).encode()  # ends each answer; no text has its first byte
        self._say_done = f"printf '\\377{self._done[1:].decode()}'"
        self._written, self._noticed, self._tailing = True, False, False
        self._unread = b""
        self._pieces = self._all_pieces()

    def is_written(self) -> bool:
        return self._written

    async def read(self) -> Piece | None:
        return await anext(self._pieces, None)

    def keep_for(self, nonce: str) -> bool:
        self._send(f"true >{JOB_PREFIX}{nonce}")
        return True

    async def close(self) -> None:
        if self._shell.child.stderr and not self._shell.child.stderr.closed:
            asyncio.get_running_loop().remove_reader(self._stderr)
            self._send("echo 0 >&7")
            await self._pieces.aclose()
            await anyio.to_thread.run_sync(self._shell.close)

    async def names(self) -> list[str]:
        self._send(f"[ -p alive ] && echo written; echo [0-9]* broke[n] close[d]; {self._say_done}")
        names = b"".join([data async for data in self._answer()]).decode(errors="replace").split()
        self._written, self.ending = "written" in names, LogEnd.among(names)
        return names

    async def _all_pieces(self) -> AsyncGenerator[Piece]:
        if self._follow:
            self._send(_NOTICES)
            asyncio.get_running_loop().add_reader(self._stderr, self._notice)
        while True:
            self._noticed = False
            if not (offsets := offsets_among(await self.names())):
                return
            file = file_at(offsets, self.position)
            self.position = max(self.position, file)
            is_newest = file == offsets[-1]
            self._tailing = is_newest and self._written and self._follow and not self._noticed
            is_last = is_newest and not (self._written and self._follow)
            rest = f"-c +{self.position - file + 1} {file} 2>/dev/null 7>&-"
            self._send(f"tail $follow {rest} & copying=$!" if self._tailing else f"tail {rest}; {self._say_done}")
            async for data in self._answer():
                self.position += len(data)
                yield Piece(self.position - len(data), data)
            if is_last:
                return

    def _notice(self) -> None:
        if not os.read(self._stderr, 1 << 16):
            asyncio.get_running_loop().remove_reader(self._stderr)
        self._noticed = True
        if self._tailing:
            self._tailing = False
            self._send(f"{{ kill -9 $copying; wait $copying; }} 2>/dev/null; copying=; {self._say_done}")

    async def _answer(self) -> AsyncGenerator[bytes]:
        while True:
            data, done, self._unread = self._unread.partition(self._done)
            cut = data.rfind(self._done[:1], -len(self._done))
            if not done and cut >= 0 and self._done.startswith(data[cut:]):
                data, self._unread = data[:cut], data[cut:]
            if data:
                yield data
            if done:
                return
            await anyio.wait_readable(self._stdout)
            if not (more := os.read(self._stdout, 1 << 18)):
                self._written = False
                raise BackendFailure(self._dropped)
            self._unread += more

    def _send(self, command: str) -> None:
        assert self._shell.child.stdin
        with suppress(OSError, ValueError):  # its output then ends too
            self._shell.child.stdin.write(f"{command}\n".encode())
