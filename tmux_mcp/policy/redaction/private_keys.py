"""Finds the bodies of PEM, OpenSSH and PGP private keys, starting from either the BEGIN or the END line."""

import re
import string
from collections.abc import Iterable, Iterator

from tmux_mcp.policy.redaction.scanning import Span, scanner
from tmux_mcp.policy.redaction.words import is_ordinary
from tmux_mcp.policy.redaction.wrapping import Page

_MARKER = r"---- ?(?:BEGIN|END)[A-Z0-9 ]{0,30}PRIVATE ?KEY ?(?:BLOCK)?-----?"
_LINE_BREAK = re.compile(rb"\n|(?:\\{1,4}r)?\\{1,4}n")
_HEADER = re.compile(rb"(?:Proc-Type|DEK-Info|Version|Comment|Hash|Charset): ")
_BASE64 = (string.ascii_letters + string.digits + "+/=").encode()
_NOT_LETTERS = bytes(byte for byte in range(256) if byte not in string.ascii_letters.encode())
_TRAILERS = b" \t\r\"',;\\})|$."
_SURE_LENGTH = 32
_MOST_DOUBTFUL_LINES = 3
_LONGEST_GUTTER = 200


def private_keys(page: Page) -> Iterator[Span]:
    markers = []
    for found in scanner(_MARKER).finditer(page.joined):
        pieces = list(page.text_spans(*found.span()))
        markers.append((pieces[0][0], pieces[-1][1], b"BEGIN" in found.group()))
    text = page.text
    for index, (start, end, begins) in enumerate(markers):
        gutter = text[max(0, start - _LONGEST_GUTTER) : start].rpartition(b"\n")[2].translate(None, _NOT_LETTERS)
        if begins:
            lines = _lines(text, end, markers[index + 1][0] if index + 1 < len(markers) else len(text))
            yield from _flattened_body(text, lines[0])
            yield from _body(text, lines[1:], gutter)
        else:
            lines = _lines(text, markers[index - 1][1] if index else 0, start)
            yield from _flattened_body(text, lines[-1])
            yield from _body(text, reversed(lines[:-1]), gutter)


def _lines(text: bytes, start: int, end: int) -> list[Span]:
    lines = []
    for line_break in _LINE_BREAK.finditer(text, start, end):
        lines.append((start, line_break.start()))
        start = line_break.end()
    return [*lines, (start, end)]


def _flattened_body(text: bytes, line: Span) -> Iterator[Span]:
    """On the marker's own line, as `echo $KEY` prints it."""
    for found in scanner(r"[A-Za-z0-9+/=]{32,}(?: [A-Za-z0-9+/=]+)*|[A-Za-z0-9+/=]+$").finditer(text, *line):
        if not is_ordinary(found.group()):
            yield found.span()


def _body(text: bytes, lines: Iterable[Span], gutter: bytes) -> Iterator[Span]:
    """A line that reads like a word counts only if key material lies beyond it."""
    doubtful: list[Span] = []
    for start, end in lines:
        line = text[start:end].rstrip(_TRAILERS)
        before = line.rstrip(_BASE64)
        material = line[len(before) :]
        if not line or _HEADER.search(line) or (before[-1:] in b":-" and not material) or line.strip().isdigit():
            continue
        has_same_gutter = before.translate(None, _NOT_LETTERS) in (b"", gutter)
        if not material or (len(material) < _SURE_LENGTH and not has_same_gutter):
            return
        doubtful.append((start + len(before), start + len(line)))
        if not is_ordinary(material) or (material.endswith(b"=") and material.strip(b"=")):
            yield from doubtful
            doubtful = []
        elif len(doubtful) > _MOST_DOUBTFUL_LINES:
            return
