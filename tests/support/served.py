"""The server on a loopback port, and clients for it."""

import itertools
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from tests.support.agent import connected
from tests.support.tmux import until

SERVER = [sys.executable, "-m", "tmux_mcp"]
ALICE, BOB = "first-0123456789abcdef", "second-0123456789abcdef"
TOKENS = {"TMUX_MCP_TOKENS": f"alice={ALICE}, bob={BOB}"}
HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}

_numbers = itertools.count()


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@dataclass
class Served:
    process: subprocess.Popen
    log: Path

    @property
    def url(self):
        found = re.search(r"Serving MCP at (\S+) ", self.log.read_text())
        return found and found[1]

    def agent(self, token=ALICE, mode="legacy", **options):
        @asynccontextmanager
        async def session():
            async with (
                httpx2.AsyncClient(headers=bearer(token), timeout=60, trust_env=False) as http,
                mcp.Client(streamable_http_client(self.url, http_client=http), mode=mode, **options) as client,
            ):
                yield client

        return connected(session())

    def client(self, token=ALICE):
        """For plain requests."""
        accept = {"Accept": "application/json, text/event-stream"}
        return httpx2.Client(headers=accept | bearer(token), timeout=60, trust_env=False)


@contextmanager
def serving(*arguments, address="0", env=TOKENS, command=SERVER):
    log = Path.home() / f"server-{next(_numbers)}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--http", address, *map(str, arguments)],
            env=os.environ | env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    served = Served(process, log)
    try:
        until(lambda: served.url or process.poll() is not None, 60)
        assert served.url, log.read_text()
        yield served
    finally:
        process.terminate()
        try:
            process.wait(20)
        finally:
            process.kill()
