"""Asks another stdio server who it is and which tools it has."""

import itertools
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

import anyio

from tmux_mcp import __version__
from tmux_mcp.errors import BackendFailure
from tmux_mcp.server.forms import FIRST_STATELESS_REVISION
from tmux_mcp.server.proxy.messages import META, Json, Message, message, part
from tmux_mcp.server.proxy.upstream import START_SECONDS, Upstream, running

_US = {"name": "tmux-mcp", "version": __version__}
_HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": _US}
_STATELESS = {f"{META}protocolVersion": FIRST_STATELESS_REVISION, f"{META}clientCapabilities": {}}
_NO_SUCH_METHOD = -32601


class Catalogue(NamedTuple):
    """What a server says of itself."""

    identity: Json
    tools: dict[str, Json]


async def read_catalogue(command: Sequence[str], timeout: float | None) -> Catalogue:
    """Calls none of its tools."""
    seconds = START_SECONDS if timeout is None else timeout
    async with running(command) as upstream:
        with anyio.move_on_after(seconds or None):
            return await _read(upstream, upstream.messages())
        raise upstream.silence(seconds)


async def _read(upstream: Upstream, incoming: AsyncIterator[Message]) -> Catalogue:
    numbers = itertools.count(1)

    async def ask(method: str, params: Json) -> Message:
        upstream.send(request := message(id=next(numbers), method=method, params=params))
        async for sent in incoming:
            if sent.method is None and sent.id == request.id:
                return sent
        raise await upstream.ending()

    hello = await ask("initialize", _HELLO)
    tools: dict[str, Json] = {}
    params: Json = {"_meta": _STATELESS} if "error" in hello.fields else {}
    if not params:
        upstream.send(message(method="notifications/initialized"))
    while True:
        page = await ask("tools/list", params)
        if (refusal := part(page.fields, "error")) and refusal.get("code") != _NO_SUCH_METHOD:
            raise BackendFailure(
                f"{upstream.name} will not list its tools: {refusal.get('message')!r}. Check its options and variables."
            )
        tools |= {str(tool["name"]): tool for tool in page.result.get("tools") or () if "name" in part(tool)}
        if not page.result.get("nextCursor"):
            return Catalogue(part(hello.result, "serverInfo") or part(page.result, "_meta", f"{META}serverInfo"), tools)
        params = params | {"cursor": page.result["nextCursor"]}
