"""Finds values whose variable, key or option has the name of a secret."""

import re
import string
from collections.abc import Iterator

from tmux_mcp.policy.redaction.assignment import Assignment
from tmux_mcp.policy.redaction.scanning import Span, scanner
from tmux_mcp.policy.redaction.wrapping import Page

# A name counts by its ending, which spares TOKEN_FILE and max_tokens.
_SECRET_NAME = (
    r"(?:(?i:pass(?:word|wd|phrase)|secret|token|credentials?|[_.-](?:pass|pwd)|_auth|_pat"
    r"|(?:api|access|secret|private|signing|encryption|master|license|account|auth|app)[_-]?key|client-key-data)|_KEY)"
    r"(?i:[_-]?(?:\d{1,2}|base|b64|base64|value|prod|production|staging|dev|test|live|old|new))?"
)
_LABEL = rf"""{_SECRET_NAME}(?:\\?["']\]?)?[ \t]*(?:=>|:=|: ?str ?=|[:=])[ \t]*|--(?:password|token|api-key) +"""
_NAME_CHARACTERS = (string.ascii_letters + string.digits + "_.-").encode()
_LABEL_PARTS = re.compile(rb"([\w.-]*+)(.*)")
_QUOTED = re.compile(rb"""[$bru]?(?:"((?:[^"\\\n]|\\.)*+)|'([^'\n]*+))|\\"([^"\\\n]*+)""")
_BARE = re.compile(rb"""(?:[^\s"'`\\]|\\[^nr"\n]|["'](?=\w))*+""")
_IN_QUERY = re.compile(rb"""[^\s"'`\\&;#]*+""")
_CONTEXT = 80


def named_values(page: Page) -> Iterator[Span]:
    text, position = page.text, 0
    for label in scanner(_LABEL).finditer(text):
        if label.start() < position:
            continue
        lead = text[max(0, label.start() - _CONTEXT) : label.start()]
        before = lead.rstrip(_NAME_CHARACTERS)
        name, separator = _LABEL_PARTS.findall(lead[len(before) :] + label.group())[0]
        start, end, quoted = _value_at(text, label.end(), in_query=before.endswith((b"?", b"&", b";")))
        if end - start > _CONTEXT:
            # A long value is read once, however many labels it holds.
            position = end
        after = text[end : end + _CONTEXT].partition(b"\n")[0]
        if Assignment(before, name, separator, text[start:end], quoted, after).holds_secret():
            position = end
            yield start, end
            yield from page.rest_of_value(end)


def _value_at(text: bytes, start: int, *, in_query: bool) -> tuple[int, int, bool]:
    if quoted := _QUOTED.match(text, start):
        return *quoted.span(quoted.lastindex or 0), True
    bare = (_IN_QUERY if in_query else _BARE).match(text, start)
    return start, start + len(bare[0].rstrip(b",;:)}") if bare else b""), False
