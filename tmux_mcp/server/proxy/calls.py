"""Takes a proxied tool call, resource read or prompt through the guard."""

import json
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from tmux_mcp.errors import ApprovalInFlight, BadInput, InvalidPolicy, TmuxMcpError
from tmux_mcp.policy.audit import Entry
from tmux_mcp.policy.guard import Call, Guard
from tmux_mcp.policy.model import Policy, UpstreamTool
from tmux_mcp.server import forms
from tmux_mcp.server.proxy import actions
from tmux_mcp.server.proxy.client import Client, form, is_stateless
from tmux_mcp.server.proxy.messages import INVALID_PARAMS, Json, Message, error, message, part
from tmux_mcp.server.proxy.redaction import redacted

GATED = (actions.CALL, *actions.READS)

_CLIENT = "stdio"  # the process is the client session
_ANSWER_SECONDS = 50.0  # clients give up at 60
_MOST_UNFINISHED = 1000
_RETRY_KEYS = ("requestState", "inputResponses")

Forward = Callable[[Message], Awaitable[Message]]

logger = logging.getLogger(__name__)


def for_a_proxy(policy: Policy) -> Policy:
    """Its warnings are about our own tools, and the upstream's are not known yet."""
    if policy.denied_sessions or policy.read_only_sessions:
        raise InvalidPolicy(
            "The policy has rules under `sessions`, which a proxy cannot enforce, as it sees no panes. "
            "Give the proxy a file without them; a rule's conditions can test the upstream's own arguments."
        )
    return replace(policy, warnings=())


class _UpstreamSaidSo(TmuxMcpError):
    """Tells the audit log that the upstream's reply is an error."""


class Calls:
    """Decides which requests reach the upstream, and what the client sees of its tools and replies."""

    def __init__(self, guard: Guard, client: Client, forward: Forward) -> None:
        self._guard, self._client, self._forward = guard, client, forward
        self._schemas: dict[str, Json] = {}
        self._unfinished: dict[str, Entry] = {}  # calls that the upstream has sent back with a question of its own

    def listed(self, reply: Message) -> Message:
        """One page of the upstream's tools, less the hidden ones."""
        tools, policy = reply.result.get("tools"), self._guard.policy
        if not isinstance(tools, list):
            return reply
        named = [(str(part(tool).get("name")), tool) for tool in tools]
        self._schemas |= {name: part(tool, "inputSchema") for name, tool in named}
        shown = [tool for name, tool in named if not policy.hides(name)]
        return (
            reply if len(shown) == len(tools) else message(**reply.fields | {"result": reply.result | {"tools": shown}})
        )

    def masked(self, reply: Message) -> Message:
        return redacted(reply, self._guard.mask) if self._guard.redacts else reply

    async def answer(self, request: Message) -> Message:
        try:
            return self.masked(await self._recorded(request))
        except ApprovalInFlight as pending:
            asking = {"inputRequests": {forms.KEY: form(pending.question)}, "requestState": pending.state}
            return message(id=request.id, result={"resultType": "input_required", **asking})
        except TmuxMcpError as failure:
            return _failure(request, self._guard.mask(failure.message({})))
        except Exception as crash:
            logger.exception("%r failed", actions.name_of(request))
            return _failure(request, f"Internal error in tmux-mcp's proxy ({crash!r}). Its log has the details.")

    async def _recorded(self, request: Message) -> Message:
        name, raw = actions.name_of(request), part(request.params, "arguments")
        with suppress(_UpstreamSaidSo), self._guard.recording(self._client.name(request), name, raw) as entry:
            entry.notes["via"] = "proxy"
            reply = await self._run(entry, request)
            if reply.result.get("resultType") == "input_required":
                self._unfinished[_retry_key(request, reply.result)] = entry
                if len(self._unfinished) > _MOST_UNFINISHED:
                    del self._unfinished[next(iter(self._unfinished))]
            if "error" in reply.fields or reply.result.get("isError"):
                raise _UpstreamSaidSo
        return reply

    async def _run(self, entry: Entry, request: Message) -> Message:
        guard, name, params = self._guard, actions.name_of(request), request.params
        policy, schema = guard.policy, self._schemas.get(name, {})
        action = actions.action_of(request, policy, schema)
        is_retry = not params.keys().isdisjoint(_RETRY_KEYS)
        if is_retry and (first := self._unfinished.pop(_retry_key(request, params), None)):
            # It was approved and charged at its first round.
            entry.action, entry.decision = action, first.decision
            guard.refuse_outright(entry, name, action.risk)
            entry.write_ahead()
            return await self._forward(request)
        if unknown := actions.unknown_arguments(policy.upstream.get(name, UpstreamTool()), schema):
            entry.action = action
            raise BadInput(
                f"[POLICY DENIED] The policy's upstream.{name}.shell names {unknown[0]!r}, which is no argument of "
                f"that tool, so its commands cannot be judged. Ask the person to name one of: "
                f"{', '.join(part(schema, 'properties'))}."
            )
        passed = request
        if str(params.get("requestState")).startswith(forms.STATE_PREFIX):  # the answer to our own question
            passed = message(**request.fields | {"params": {k: v for k, v in params.items() if k not in _RETRY_KEYS}})
        call, ask = Call(action, partial(self._forward, passed)), partial(self._client.ask, request)
        return await guard.carry_out(entry, _CLIENT, call, [ask], time.monotonic() + _ANSWER_SECONDS)


def _retry_key(request: Message, with_state: Json) -> str:
    call = [request.params.get(key) for key in ("name", "uri", "arguments")]
    return json.dumps([request.method, *call, with_state.get("requestState")], sort_keys=True)


def _failure(request: Message, text: str) -> Message:
    """For a tool it is a result, which the model gets to read."""
    if request.method != actions.CALL:
        return error(request.id, INVALID_PARAMS, text)
    kind = {"resultType": "complete"} if is_stateless(request) else {}
    return message(id=request.id, result={"content": [{"type": "text", "text": text}], "isError": True, **kind})
