"""Finds passwords in URLs, and the values of Authorization headers."""

from collections.abc import Iterator

from tmux_mcp.policy.redaction.placeholders import is_placeholder
from tmux_mcp.policy.redaction.scanning import Span, scanner
from tmux_mcp.policy.redaction.words import is_ordinary
from tmux_mcp.policy.redaction.wrapping import Page

_USER = r"""://[^\s:/?#"'\[]*:"""
# The second form is wrapped. It starts with no digit, or a port and the prompt below it would match.
_URL_PASSWORD = _USER + r"""(?:[^\s/"]+|(?:[^\s/"@\d][^\s/"@]*)?\n[^\s/"@]*)@"""
_CREDENTIAL = r"[\w.~+/-]"
_AUTHORIZATION = (
    rf"""(?i)authorization[\\"'\] ]*[:=,][\\"'\[ ]*(?:bearer|basic|token|apikey|bot) +{_CREDENTIAL}+=*"""
    rf"|\bbearer +{_CREDENTIAL}{{20,}}=*"
)


def url_passwords(page: Page) -> Iterator[Span]:
    for found in scanner(_URL_PASSWORD).finditer(page.text):
        start, end = page.text.index(b":", found.start() + 1) + 1, found.end() - 1
        for piece in page.text[start:end].split(b"\n"):
            if not is_placeholder(piece):
                yield start, start + len(piece)
            start += len(piece) + 1


def authorization_values(page: Page) -> Iterator[Span]:
    for found in scanner(_AUTHORIZATION).finditer(page.text):
        label, _, value = found.group().rpartition(b" ")
        if label.lower().startswith(b"authorization") or not is_ordinary(value):
            yield found.end() - len(value), found.end()
            yield from page.rest_of_value(found.end())
