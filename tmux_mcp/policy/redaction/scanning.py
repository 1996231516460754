"""Holds what the secret finders share. They work on bytes, as RE2 would encode a str anew for every search."""

from functools import cache
from typing import Any

MASK = b"[REDACTED]"

Span = tuple[int, int]


@cache
def scanner(source: str) -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    options.never_capture = True
    return re2.compile(source.encode(), options)
