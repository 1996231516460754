"""Passes messages between the client and the upstream, and answers for an upstream that dies or hangs."""

import asyncio
import math
import signal
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from tmux_mcp.errors import BackendFailure
from tmux_mcp.policy.guard import Guard
from tmux_mcp.server.proxy.calls import GATED, Calls
from tmux_mcp.server.proxy.client import Client
from tmux_mcp.server.proxy.messages import (
    CANCELLED,
    INTERNAL_ERROR,
    INVALID_REQUEST,
    Id,
    Message,
    as_id,
    error,
    message,
    part,
)
from tmux_mcp.server.proxy.upstream import START_SECONDS, Upstream, running

_ANSWER_SECONDS = 55.0  # clients give up at 60
_LAST_ANSWERS_SECONDS = 5.0
_TICK_SECONDS = 0.1
_OPEN_ENDED = ("subscriptions/listen", "tasks/result")


@dataclass
class _Waiting:
    """A request that the upstream has yet to answer."""

    request: Message
    reply: asyncio.Future[Message] | None = None  # None if the reply goes straight to the client
    since: float = field(default_factory=time.monotonic)  # or since its last progress


async def serve_proxy(guard: Guard, command: Sequence[str], timeout: float | None) -> None:
    """Returns when the client leaves, and raises if the upstream does first."""
    try:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
            async with running(command) as upstream, anyio.create_task_group() as group:
                relay = _Relay(guard, upstream, group, timeout)
                for work in (relay.from_client, relay.from_upstream, relay.watch):
                    group.start_soon(work)
                await anext(signals)
                group.cancel_scope.cancel()
    finally:
        guard.close()
    if relay.failure:
        raise relay.failure


class _Relay:
    """Routes each message, and knows which requests are still open."""

    def __init__(self, guard: Guard, upstream: Upstream, group: TaskGroup, timeout: float | None) -> None:
        self.failure: BackendFailure | None = None
        self._guard, self._upstream, self._group, self._timeout = guard, upstream, group, timeout
        self._client = Client()
        self._calls = Calls(guard, self._client, self._forward)
        self._waiting: dict[Id, _Waiting] = {}
        self._in_gate: dict[Id, anyio.CancelScope] = {}
        self._asked_of_client: set[Id | None] = set()
        self._has_spoken = False
        self._hidden: frozenset[str] | None = None  # when the client last listed the tools

    async def from_client(self) -> None:
        async for sent in self._client.messages():
            if sent.method and sent.id is not None:
                await self._take_request(sent.id, sent)
            elif sent.method == CANCELLED:
                self._cancel(as_id(sent.params.get("requestId")), sent)
            elif sent.method in GATED:
                await self._client.send(error(None, INVALID_REQUEST, f"{sent.method} needs an id."))
            else:
                self._asked_of_client.discard(sent.id)
                self._upstream.send(sent)
        await self._end()

    async def from_upstream(self) -> None:
        async for sent in self._upstream.messages():
            self._has_spoken = True
            if sent.method is None and sent.id is not None:
                await self._take_reply(sent.id, sent)
            else:
                self._note(sent)
                await self._client.send(sent)
        await self._fail(await self._upstream.ending())

    async def watch(self) -> None:
        while True:
            had_exited = self._upstream.has_exited  # a child of it may keep its output open
            await anyio.sleep(_TICK_SECONDS)
            if had_exited:
                await self._fail(await self._upstream.ending())
            await self._time_out()
            hidden = self._guard.policy.hidden
            if self._client.hello and self._hidden not in (None, hidden):
                self._hidden = hidden
                await self._client.send(message(method="notifications/tools/list_changed"))

    async def _take_request(self, number: Id, request: Message) -> None:
        if number in self._waiting or number in self._in_gate:  # the two replies could not be told apart
            await self._client.send(error(number, INVALID_REQUEST, "That id is still in use."))
        elif request.method in GATED:
            scope = self._in_gate[number] = anyio.CancelScope()
            self._group.start_soon(self._through_gate, number, request, scope)
        else:
            if request.method == "initialize":
                self._client.hello = request.params
            self._waiting[number] = _Waiting(request)
            self._upstream.send(request)

    async def _through_gate(self, number: Id, request: Message, scope: anyio.CancelScope) -> None:
        reply = None
        with scope:
            await anyio.lowlevel.checkpoint_if_cancelled()
            reply = await self._calls.answer(request)
        del self._in_gate[number]
        if reply:
            await self._client.send(reply)

    async def _forward(self, request: Message) -> Message:
        assert request.id is not None
        await anyio.lowlevel.checkpoint_if_cancelled()
        if self.failure:
            raise self.failure
        reply: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        self._waiting[request.id] = _Waiting(request, reply)
        self._upstream.send(request)
        return await reply

    def _cancel(self, number: Id | None, notice: Message) -> None:
        if number is None:
            return
        was_forwarded, in_gate = self._waiting.pop(number, None), self._in_gate.get(number)
        if was_forwarded or not in_gate:
            self._upstream.send(notice)
        if in_gate:
            in_gate.cancel()

    async def _take_reply(self, number: Id, reply: Message) -> None:
        """One that nobody waits for any more is dropped."""
        if not (waiting := self._waiting.pop(number, None)):
            return
        if waiting.reply:
            waiting.reply.set_result(reply)
            return
        if waiting.request.method == "tools/list":
            reply, self._hidden = self._calls.listed(reply), self._guard.policy.hidden
        elif waiting.request.method in ("tasks/result", "tasks/get"):  # what a call gave, fetched later
            reply = self._calls.masked(reply)
        await self._client.send(reply)

    def _note(self, sent: Message) -> None:
        if sent.id is not None:
            self._asked_of_client.add(sent.id)
        elif sent.method == CANCELLED:
            self._asked_of_client.discard(as_id(sent.params.get("requestId")))
        elif (token := sent.params.get("progressToken")) is not None:
            for waiting in self._waiting.values():
                if part(waiting.request.params, "_meta").get("progressToken") == token:
                    waiting.since = time.monotonic()

    async def _time_out(self) -> None:
        usual = _ANSWER_SECONDS if self._has_spoken else START_SECONDS
        seconds, now = usual if self._timeout is None else self._timeout or math.inf, time.monotonic()
        for number, waiting in list(self._waiting.items()):
            if self._asked_of_client or waiting.request.method in _OPEN_ENDED:  # a person may be thinking
                waiting.since = now
            elif now - waiting.since > seconds and not self._has_spoken:
                await self._fail(self._upstream.silence(seconds))
            elif now - waiting.since > seconds:
                self._upstream.send(message(method=CANCELLED, params={"requestId": number, "reason": "timeout"}))
                cause = (
                    f"The upstream server, {self._upstream.name}, gave no answer or progress in {seconds:g} s, and "
                    "was told to cancel. Check what it has done before you repeat the call. The person can allow it "
                    "longer with the proxy's --timeout."
                )
                await self._give_up(number, BackendFailure(cause))

    async def _give_up(self, number: Id, failure: BackendFailure) -> None:
        if (waiting := self._waiting.pop(number, None)) and waiting.reply:
            waiting.reply.set_exception(failure)
        elif waiting:
            await self._client.send(error(number, INTERNAL_ERROR, str(failure)))

    async def _fail(self, failure: BackendFailure) -> None:
        self.failure = self.failure or failure
        await self._end()

    async def _end(self) -> None:
        """Open requests get a last chance of an answer, which is the failure if there is one."""
        with anyio.move_on_after(_LAST_ANSWERS_SECONDS):
            while self._waiting or self._in_gate:
                while self.failure and self._waiting:
                    await self._give_up(next(iter(self._waiting)), self.failure)
                await anyio.sleep(_TICK_SECONDS / 10)
            await self._client.flush()
        self._group.cancel_scope.cancel()
        await anyio.lowlevel.checkpoint()
