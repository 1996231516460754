"""Parses the address in --http, and listens on it."""

import errno
import ipaddress
import os
import re
import socket
from dataclasses import dataclass
from typing import Self

from tmux_mcp.errors import BadInput

PATH = "/mcp"
HOST_PATTERN = r"\[[0-9a-f:.]+\]|[\w.-]+"

_ADVICE = {
    errno.EADDRINUSE: "Stop what listens there, or give --http another port.",
    errno.EACCES: "Give --http a port above 1023.",
}


@dataclass(frozen=True)
class Address:
    """The host and port on which the HTTP server listens."""

    host: str  # as in a URL, so IPv6 is in brackets
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(rf"(?:({HOST_PATTERN}):)?(\d{{1,5}})", text.lower(), re.ASCII)
        if not found or int(found[2]) > 65535:
            raise BadInput(
                f"--http {text!r} is not [HOST:]PORT, with a port up to 65535. "
                "Write, say, 8765, 127.0.0.1:8765 or '[::1]:8765'."
            )
        return cls(found[1] or "127.0.0.1", int(found[2]))

    @property
    def url(self) -> str:
        return f"http://{self.host}:{self.port}{PATH}"

    def listen(self) -> socket.socket:
        try:
            found = socket.getaddrinfo(self.host.strip("[]"), self.port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise BadInput(f"Cannot find the host {self.host}. Give --http an address of this machine.") from None
        family, *_, where = min(found, key=lambda each: each[0])  # IPv4, if the name has both
        try:
            listener = socket.create_server(where, family=family)
        except OSError as error:
            number = error.errno or 0
            advice = _ADVICE.get(number, "Give --http an address of this machine.")
            raise BadInput(f"Cannot listen on {self.host}:{self.port}: {os.strerror(number)}. {advice}") from None
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
        return listener


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
