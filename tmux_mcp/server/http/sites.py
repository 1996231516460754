"""Decides which Host and Origin headers are accepted. That keeps web pages out, also after DNS rebinding."""

import re
from dataclasses import dataclass
from typing import Self

from tmux_mcp.errors import BadInput
from tmux_mcp.server.http.address import HOST_PATTERN, Address, is_loopback

_HOST = re.compile(rf"({HOST_PATTERN})(?::\d+)?", re.ASCII)
_ORIGIN = re.compile(rf"[a-z][a-z0-9+.-]*://{_HOST.pattern}", re.ASCII)


@dataclass(frozen=True)
class Sites:
    """The hosts and origins that the HTTP server accepts besides its own."""

    hosts: frozenset[str]  # one without a port holds for every port
    origins: frozenset[str]

    @classmethod
    def parse(cls, address: Address, hosts: str | None, origins: str | None) -> Self:
        bound = {address.host} - {"0.0.0.0", "[::]"}
        return cls(
            _listed("--http-hosts", hosts, _HOST, "box.example or box.example:8443") | bound,
            _listed("--http-origins", origins, _ORIGIN, "https://app.example"),
        )

    def allows_host(self, host: str, reached_at: str) -> bool:
        """`reached_at` is our end of the connection: an address, which nobody can rebind."""
        found = _HOST.fullmatch(host.lower())
        if not found:
            return False
        return is_loopback(found[1]) or found[1].strip("[]") == reached_at or bool({found[0], found[1]} & self.hosts)

    def allows_origin(self, origin: str, allowed_host: str) -> bool:
        found = _ORIGIN.fullmatch(origin.lower())
        if not found:
            return False
        return is_loopback(found[1]) or found[0] in self.origins or found[0].partition("://")[2] == allowed_host.lower()


def _listed(flag: str, text: str | None, shape: re.Pattern[str], example: str) -> frozenset[str]:
    entries = [entry.strip().removesuffix("/") for entry in (text or "").lower().split(",") if entry.strip()]
    for entry in entries:
        if not shape.fullmatch(entry):
            raise BadInput(f"{flag} cannot take {entry!r}. Name each one in full, such as {example}.")
    return frozenset(entries)
