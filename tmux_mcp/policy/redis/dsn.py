"""Reads --state-dsn. No error repeats any of it: in a mistyped one, any part could be the password."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from tmux_mcp.errors import BadInput

_DEFAULT_PORT = 6379
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_COMMON_OPTIONS = ("db", "username", "password")
_OPTIONS = {"redis": _COMMON_OPTIONS, "rediss": (*_COMMON_OPTIONS, *_TLS_FILES), "unix": _COMMON_OPTIONS}


@dataclass(frozen=True)
class Dsn:
    """The address and credentials of a Redis server. Its text form leaves the credentials out."""

    scheme: str
    place: str  # a host, or the path of a socket
    port: int
    database: int
    username: str | None = field(repr=False)
    password: str | None = field(repr=False)
    tls_files: dict[str, str]

    def __str__(self) -> str:
        if self.scheme == "unix":
            return f"unix://{self.place}?db={self.database}"
        host = f"[{self.place}]" if ":" in self.place else self.place
        return f"{self.scheme}://{host}:{self.port}/{self.database}"


def parse_dsn(text: str) -> Dsn:
    try:
        url = urlsplit(text.strip())
    except ValueError:
        raise _bad("is not a URL") from None
    if url.scheme not in _OPTIONS:
        raise _bad("has no scheme that is known")
    if "#" in text:
        raise _bad("has a #")
    place, port = _socket(url) if url.scheme == "unix" else _host(url)
    options = dict(parse_qsl(url.query, keep_blank_values=True))
    if not options.keys() <= set(_OPTIONS[url.scheme]):
        raise _bad(f"has an option other than {', '.join(_OPTIONS[url.scheme])}")
    database = options.get("db", "" if url.scheme == "unix" else url.path.strip("/")) or "0"
    if not re.fullmatch("[0-9]{1,9}", database):
        raise _bad("has a database that is not a number")
    tls_files = {name: options[name] for name in _TLS_FILES if name in options}
    for name, path in tls_files.items():
        if not Path(path).is_file():
            raise BadInput(f"The {name} in --state-dsn is not a file. Give the full path of a PEM file.")
    if "ssl_keyfile" in tls_files and "ssl_certfile" not in tls_files:
        raise BadInput("--state-dsn has an ssl_keyfile but no certificate. Add ssl_certfile.")
    username = unquote(url.username or "") or options.get("username")
    password = unquote(url.password or "") or options.get("password")
    return Dsn(url.scheme, place, port, int(database), username, password, tls_files)


def _socket(url: SplitResult) -> tuple[str, int]:
    if url.netloc.rpartition("@")[2] or not url.path.startswith("/"):
        raise _bad("has no full path to a socket")
    return unquote(url.path), 0


def _host(url: SplitResult) -> tuple[str, int]:
    try:
        port = url.port
        (url.hostname or "").encode("idna")
    except ValueError:
        raise _bad("has a bad host or port") from None
    if not url.hostname or port == 0 or "@" in url.path:
        raise _bad("has a bad host or port")
    return url.hostname, port or _DEFAULT_PORT


def _bad(fault: str) -> BadInput:
    return BadInput(
        f"--state-dsn {fault}. Write redis://[USER:PASSWORD@]HOST[:PORT][/DB], the same with rediss:// for TLS, "
        "or unix:///PATH[?db=DB], and percent-encode any punctuation in the password."
    )
