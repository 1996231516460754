"""Reads and checks bearer tokens. Only their digests are kept, and no message quotes the variables that hold them."""

import hashlib
import hmac
import os
import re
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Self

from tmux_mcp.errors import BadInput

ADVISED_LENGTH = 16
HOW_TO_MAKE_ONE = "`openssl rand -hex 32` makes a good one."

_PLAIN, _NAMED = "TMUX_MCP_TOKEN", "TMUX_MCP_TOKENS"
_PLAIN_NAME = "default"
_NAME = r"[\w.@-]{1,64}"
_QUOTE = "[\"'`\u2018\u2019\u201c\u201d]"
# Each would start a server that turns away the token which its owner believes it has.
_SLIPS = {
    r"[\x00-\x1f\x7f]": "holds a control character, which no header can carry. Remove it, and part entries by commas",
    r"[\xa0\u200b-\u200f\u2060\ufeff]": "holds an invisible character, as copied text can. Type it again",
    rf"^{_QUOTE}.*{_QUOTE};?$": "is in quotes, which would be part of the token. Remove them",
    r"(?i)^bearer\s": "starts with Bearer, which belongs in the client's header only. Remove that word",
}
_SEVERAL = re.compile(rf"[;|&:\s]{_NAME}\s*=\s*[^=]|;$")


class Tokens:
    """The bearer tokens that the HTTP server accepts, each under its caller's name."""

    def __init__(self, by_name: Mapping[str, str]) -> None:
        self._digests = {name: _digest(os.fsencode(token)) for name, token in by_name.items()}
        self.names = list(by_name)
        self.short = [name for name, token in by_name.items() if len(token) < ADVISED_LENGTH]

    @classmethod
    def take_from(cls, environ: MutableMapping[str, str]) -> Self:
        """Removes the variables, so that no program we start inherits them."""
        by_name: dict[str, str] = {}
        for place, name, token in _entries(environ.pop(_PLAIN, "").strip(), environ.pop(_NAMED, "")):
            for pattern, slip in _SLIPS.items():
                if re.search(pattern, token):
                    raise BadInput(f"{place} {slip}.")
            if name in by_name or token in by_name.values():
                repeated = "name" if name in by_name else "token"
                raise BadInput(f"{place} repeats an earlier {repeated}. Give each caller a name and token of its own.")
            by_name[name] = token
        if not by_name:
            raise BadInput(
                f"--http is a remote shell, so it needs a bearer token. Put one in {_PLAIN}, or several in {_NAMED} "
                f"as NAME=TOKEN,NAME=TOKEN. {HOW_TO_MAKE_ONE}"
            )
        return cls(by_name)

    def name_of(self, authorization: bytes) -> str | None:
        """Takes as long whichever token matches, and however nearly. Digests hide the lengths too."""
        scheme, _, token = authorization.partition(b" ")
        offered = _digest(token.strip())
        matches = [name for name, digest in self._digests.items() if hmac.compare_digest(offered, digest)]
        return matches[0] if matches and scheme.lower() == b"bearer" else None


def _entries(plain: str, named: str) -> Iterator[tuple[str, str, str]]:
    if re.match(rf"\s*{_QUOTE}", named):
        raise BadInput(f"{_NAMED} is in quotes, which no shell has taken off. Remove them.")
    if plain:
        yield _PLAIN, _PLAIN_NAME, plain
    for number, entry in enumerate(filter(str.strip, named.split(",")), 1):
        place = f"Entry {number} of {_NAMED}"
        name, _, token = map(str.strip, entry.partition("="))
        # A bare token that ends in == must not be taken for a name, as names are logged.
        if not (re.fullmatch(_NAME, name) and token.strip("=")):
            raise BadInput(f"{place} is not NAME=TOKEN. Write it so, with a name of letters, digits and . @ - _")
        if _SEVERAL.search(token):
            raise BadInput(f"{place} has a semicolon or another separator. Part the entries by commas only.")
        yield place, name, token


def _digest(token: bytes) -> bytes:
    return hashlib.sha256(token).digest()
