"""The marks that a shell prints around a command, each with the job's random nonce."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

_INVISIBLE = "\x1b]7770;"  # a private OSC, which tmux drops from the screen and passes to a pipe
_LONGEST_VALUE = 4096
_LONGEST_NONCE = 32
_OPENING = f"{_INVISIBLE}<".encode()
_REST = re.compile(rb"(\w{1,%d}):([HSEDYPQW])([^\x00-\x1f]{0,%d})>\x07" % (_LONGEST_NONCE, _LONGEST_VALUE))
_LONGEST_MARK = len(_OPENING) + _LONGEST_NONCE + _LONGEST_VALUE + 4


class Kind(StrEnum):
    """What a mark says."""

    HELLO = "H"  # a remote shell is ready for the script; the value says which shell
    START = "S"  # the value is the status of the command before
    END = "E"  # the value is the exit code
    FOLDER = "D"  # the value is the folder that the shell is in, just before its end mark
    PROMPT = "P"  # a hooked shell is about to prompt; the value is the hooks' version, the dialect and the folder
    ANSWER = "Q"  # the value is a hooked shell's verdict on its line
    PAUSE = "W"  # the command is taken, and what is printed until its next start mark is the shell's own
    SYNC = "Y"  # printed by a server, to learn when the log has caught up


@dataclass(frozen=True)
class Marker:
    """One mark, as it was read from a pane."""

    kind: Kind
    value: str
    nonce: str = field(default="", compare=False)


@dataclass(frozen=True)
class Markers:
    """The marks of one command: invisible ones for the stream, or visible ones for the screen."""

    visible: bool
    nonce: str = field(default_factory=lambda: secrets.token_hex(4))

    def format(self, kind: Kind) -> str:
        """A printf format that takes the value. Its own echo is no marker, as `%` is in no value."""
        mark = f"<{self.nonce}:{kind}%s>"
        if not self.visible:
            return rf"\033{_INVISIBLE[1:]}{mark}\007"
        return rf"\n{mark}\n" if kind is Kind.END else rf"{mark}\n"

    def on_line(self, line: str) -> Marker | None:
        found = re.search(rf"<{self.nonce}:([HSE])([\w,]*)>$", line)
        return Marker(Kind(found[1]), found[2], self.nonce) if found else None

    def removed_from(self, text: str) -> str:
        return re.sub(rf"\n?\n?<{self.nonce}:E\d*>", "", text)


def sync_mark(nonce: str) -> str:
    return f"{_INVISIBLE}<{nonce}:{Kind.SYNC}>\x07"


class MarkerReader:
    """Splits a stream into output and invisible markers, wherever its chunks happen to end."""

    def __init__(self, nonce: str | None = None) -> None:
        """With a nonce, the marks of other commands count as output."""
        self._nonce = nonce
        self._held = b""

    def feed(self, data: bytes) -> Iterator[bytes | Marker]:
        data, self._held, passed = self._held + data, b"", 0
        start = data.find(_OPENING) if _OPENING[0] in data else -1  # one byte is found much faster
        while start >= 0:
            found = _REST.match(data, start + len(_OPENING))
            if found and self._nonce in (None, nonce := found[1].decode()):
                yield data[passed:start]
                yield Marker(Kind(found[2].decode()), found[3].decode(errors="replace"), nonce)
                passed = found.end()
            start = data.find(_OPENING, start + 1)
        start = data.rfind(b"\x1b", max(passed, len(data) - _LONGEST_MARK))
        if start >= 0 and _OPENING.startswith(data[start : start + len(_OPENING)]) and b"\x07" not in data[start:]:
            data, self._held = data[:start], data[start:]
        yield data[passed:]
