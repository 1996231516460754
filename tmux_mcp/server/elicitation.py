"""Asks the person for approval through the MCP client.

Older protocol versions get a request from the server. Newer ones get a result that asks for input, and call again.
"""

import secrets
import time
from typing import TYPE_CHECKING, Any

import anyio
import mcp_types
from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError

from tmux_mcp.errors import ApprovalInFlight
from tmux_mcp.model import Answer

if TYPE_CHECKING:
    from tmux_mcp.policy.approvals import Question

_FIRST_STATELESS_REVISION = "2026-07-28"
_STATE_SECONDS = 600
_KEY = "approval"
_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Allow this once", "default": False}},
    "required": ["approve"],
}


class Elicitation:
    """Puts a question to the person as a form in their client, and reads the answer."""

    def __init__(self) -> None:
        # The SDK seals a request's state but accepts it twice, so each holds a nonce that is good once.
        self._issued: dict[str, tuple[str, float]] = {}

    async def ask(self, context: Context[None, Any], question: "Question", seconds: float) -> Answer | None:
        """None if this client cannot ask."""
        offered = context.client_capabilities.elicitation if context.client_capabilities else None
        if offered is None or (offered.url is not None and offered.form is None):
            return None
        if asks_by_retry(context):
            return self._ask_by_retry(context, question)
        if not context.session.can_send_request:
            return None
        with anyio.move_on_after(seconds):
            try:
                return _answer(await context.session.elicit_form(question.text(), _FORM, context.request_id))
            except MCPError:
                return None
        return Answer.SILENCE

    def _ask_by_retry(self, context: Context[None, Any], question: "Question") -> Answer:
        now = time.monotonic()
        self._issued = {nonce: issued for nonce, issued in self._issued.items() if issued[1] > now}
        fingerprint, _ = self._issued.pop(context.request_state or "", (None, 0))
        if fingerprint == question.fingerprint:
            return _answer((context.input_responses or {}).get(_KEY))
        nonce = secrets.token_hex(16)
        self._issued[nonce] = question.fingerprint, now + _STATE_SECONDS
        raise ApprovalInFlight(question.text(), nonce)


def asks_by_retry(context: Context[None, Any]) -> bool:
    return (context.protocol_version or "") >= _FIRST_STATELESS_REVISION


def input_required(pending: ApprovalInFlight) -> mcp_types.InputRequiredResult:
    form = mcp_types.ElicitRequestFormParams(message=pending.question, requested_schema=_FORM)
    return mcp_types.InputRequiredResult(
        input_requests={_KEY: mcp_types.ElicitRequest(params=form)}, request_state=pending.state
    )


def _answer(result: object) -> Answer:
    accepted = isinstance(result, mcp_types.ElicitResult) and result.action == "accept" and result.content
    return Answer.YES if accepted and accepted.get("approve") is True else Answer.NO
