"""Decodes backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

import re
import sys

_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[0-7]{1,3}|c.|.)", re.DOTALL)
_NAMED = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def decode_escapes(text: str) -> str:
    return _ESCAPE.sub(_decode, text)


def _decode(escape: re.Match[str]) -> str:
    kind, rest = escape[1][0], escape[1][1:]
    if kind in "01234567":
        return chr(int(escape[1], 8) % 256)
    if not rest:
        return _NAMED.get(kind, escape[0])
    return chr(ord(rest) % 32 if kind == "c" else min(int(rest, 16), sys.maxunicode))
