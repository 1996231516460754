"""Does on tmux's socket what `tmux -u source-file -` does, without that process.

The messages are those of tmux-protocol.h. They are private to tmux, and a malformed one can end its server.
"""

import asyncio
import os
import select
import socket
import struct
import time
from collections.abc import Mapping
from contextlib import suppress

from tmux_mcp.backends.tmux.host import READ_SCRIPT

_HEADER = struct.Struct("<IIII")  # the kind, the length with this header, the protocol's version, a pid
_NUMBER = struct.Struct("<i")
_PROTOCOL = 8
_LONGEST_BODY = 16_384 - _HEADER.size

_VERSION = 12
_TERM, _TTY_NAME, _VARIABLE, _IDENTIFIED, _PID, _FOLDER, _FLAGS = 101, 102, 105, 106, 107, 108, 111
_COMMAND, _EXIT, _SHUTDOWN = 200, 203, 210
_READ_OPEN, _READ, _READ_DONE, _WRITE_OPEN, _WRITE, _WRITE_READY, _WRITE_CLOSE = range(300, 307)

_TAKES_UTF8 = 0x10000
_STDIN, _STDOUT, _STDERR = 0, 1, 2
_NAMED_FILE = -1


def identity(environ: Mapping[str, str]) -> bytes:
    """Who the client is. New panes and sessions take variables from it."""
    variables = (os.fsencode(f"{name}={value}\0") for name, value in environ.items())
    return b"".join(
        [
            _message(_FLAGS, struct.pack("<Q", _TAKES_UTF8)),
            _message(_TERM, b"\0"),
            _message(_TTY_NAME, b"\0"),
            _message(_PID, _NUMBER.pack(os.getpid())),
            *(_message(_VARIABLE, each) for each in variables if len(each) <= _LONGEST_BODY),
        ]
    )


def _message(kind: int, body: bytes = b"") -> bytes:
    return _HEADER.pack(kind, _HEADER.size + len(body), _PROTOCOL, 0) + body


_ASK_TO_READ = _message(_IDENTIFIED) + _message(
    _COMMAND, _NUMBER.pack(len(READ_SCRIPT)) + "".join(f"{word}\0" for word in READ_SCRIPT).encode()
)


class Exchange:
    """One script, on a connection of its own.

    tmux gets the script only once it has asked for it, and runs it only once it has all of it.
    """

    def __init__(self, link: socket.socket, identity: bytes, script: bytes) -> None:
        self._link, self._script = link, script
        self._unsent = bytearray(identity + _message(_FOLDER, _working_folder() + b"\0") + _ASK_TO_READ)
        self._received = b""
        self._printed = {_STDOUT: bytearray(), _STDERR: bytearray()}
        self._streams: dict[bytes, bytearray] = {}  # where each one's writes go
        self._files: dict[bytes, bytes] = {}  # the paths of those that are files
        self._was_asked = self._is_over = False
        self._moved_at = time.monotonic()

    def run(self, seconds: float) -> tuple[str, str] | None:
        """Its stdout and stderr, or TimeoutError once tmux has been silent for that long.

        None if tmux never asked for the script.
        """
        poll = select.poll()
        self._send()
        while not self._is_over:
            poll.register(self._link, select.POLLIN | (select.POLLOUT if self._unsent else 0))
            if not poll.poll(seconds * 1000):
                raise TimeoutError
            self._advance()
        return self._answer()

    async def run_async(self, seconds: float) -> tuple[str, str] | None:
        """The same, on the event loop. Callbacks do the work, so the task wakes only once."""
        loop, descriptor = asyncio.get_running_loop(), self._link.fileno()
        over, awaits_room = asyncio.Event(), False
        timer = loop.call_later(seconds, lambda: check_silence())

        def advance() -> None:
            nonlocal awaits_room
            self._advance()
            if awaits_room != bool(self._unsent):
                awaits_room = not awaits_room
                loop.add_writer(descriptor, advance) if awaits_room else loop.remove_writer(descriptor)
            if self._is_over:
                over.set()

        def check_silence() -> None:
            nonlocal timer
            advance()  # it may be our own loop that was held up
            left = self._moved_at + seconds - time.monotonic()
            if left > 0:
                timer = loop.call_later(left, check_silence)
            else:
                over.set()

        try:
            self._send()
            loop.add_reader(descriptor, advance)
            advance()
            await over.wait()
        finally:
            timer.cancel()
            loop.remove_reader(descriptor)
            if awaits_room:
                loop.remove_writer(descriptor)
        if not self._is_over:
            raise TimeoutError
        return self._answer()

    def _answer(self) -> tuple[str, str] | None:
        if not self._was_asked:
            return None
        return self._printed[_STDOUT].decode(errors="replace"), self._printed[_STDERR].decode(errors="replace")

    def _advance(self) -> None:
        if not self._is_over:
            self._receive()
        if self._unsent:
            self._send()

    def _send(self) -> None:
        try:
            del self._unsent[: self._link.send(self._unsent)]
            self._moved_at = time.monotonic()
        except BlockingIOError:
            pass
        except OSError:  # tmux has hung up, which the next read finds
            self._unsent.clear()

    def _receive(self) -> None:
        try:
            data = self._link.recv(1 << 16)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._end(b"server exited unexpectedly")
        received, at, self._moved_at = self._received + data, 0, time.monotonic()
        while not self._is_over and len(received) - at >= _HEADER.size:
            kind, length, _, _ = _HEADER.unpack_from(received, at)
            if not 0 <= length - _HEADER.size <= _LONGEST_BODY:
                self._end(b"the server's answer cannot be read")
            elif at + length > len(received):
                break
            else:
                self._handle(kind, received[at + _HEADER.size : at + length])
                at += length
        self._received = received[at:]

    def _handle(self, kind: int, body: bytes) -> None:
        stream = body[:4]
        if kind == _WRITE and stream in self._streams:
            self._streams[stream] += body[4:]
        elif kind == _READ_OPEN:
            self._read(stream, _number(body[4:]), _text(body[8:]))
        elif kind == _WRITE_OPEN:
            self._open(stream, _number(body[4:]), _number(body[8:]), _text(body[12:]))
        elif kind == _WRITE_CLOSE and stream in self._files:
            with suppress(OSError), open(self._files[stream], "ab", opener=_without_waiting) as file:
                file.write(self._streams[stream])
        elif kind in (_EXIT, _SHUTDOWN, _VERSION):
            self._end(_text(body[4:]))

    def _read(self, stream: bytes, descriptor: int, path: bytes) -> None:
        """A hook of the person's, such as `source-file`, runs as this client, and tmux leaves its files to us."""
        data, error = b"", 0
        if descriptor == _STDIN:
            data, self._script, self._was_asked = self._script, b"", True
        else:
            try:
                with open(path, "rb", opener=_without_waiting) as file:
                    data = file.read() or b""
            except OSError as failure:
                error = failure.errno or 1
        room = _LONGEST_BODY - len(stream)
        for at in range(0, len(data), room):
            self._unsent += _message(_READ, stream + data[at : at + room])
        self._unsent += _message(_READ_DONE, stream + _NUMBER.pack(error))

    def _open(self, stream: bytes, descriptor: int, flags: int, path: bytes) -> None:
        self._streams[stream], error = self._printed.get(descriptor, bytearray()), 0
        if descriptor == _NAMED_FILE:
            try:
                os.close(_without_waiting(path, flags | os.O_WRONLY | os.O_CREAT))
                self._files[stream] = path
            except OSError as failure:
                error = failure.errno or 1
        self._unsent += _message(_WRITE_READY, stream + _NUMBER.pack(error))

    def _end(self, complaint: bytes) -> None:
        self._printed[_STDERR] += complaint
        self._is_over = True
        self._unsent.clear()


def _number(data: bytes) -> int:
    return int.from_bytes(data[:4], "little", signed=True)


def _text(data: bytes) -> bytes:
    return data.partition(b"\0")[0]


def _without_waiting(path: str | bytes, flags: int) -> int:
    return os.open(path, flags | os.O_NONBLOCK, 0o644)


def _working_folder() -> bytes:
    try:
        return os.getcwdb()[: _LONGEST_BODY - 1]  # noqa: PTH109 (once for each batch)
    except OSError:
        return b"/"
