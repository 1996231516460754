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
# Accepting it as it is shown means once. It is never empty, as a client may accept such a form by itself.
FORM = {
    "type": "object",
    "properties": {
        "scope": {
            "type": "string",
            "title": "Allow it",
            "description": "once, or for this session: the same command in the same folder is not asked about again",
            "enum": ["once", "session"],
            "default": "once",
        }
    },
}


class Elicitation:
    """Puts a question to the person as a form in their client, and reads the answer."""

    def __init__(self) -> None:
        # The SDK seals a request's state but accepts it twice, so each holds a nonce that is good once.
        self._issued: dict[str, tuple[str, float]] = {}

    async def ask(self, context: Context[None, Any], question: "Question", seconds: float) -> Answer | None:
        """None if this client cannot ask, or did not."""
        offered = context.client_capabilities.elicitation if context.client_capabilities else None
        if offered is None or (offered.url is not None and offered.form is None):
            return None
        if asks_by_retry(context):
            return self._ask_by_retry(context, question)
        if not context.session.can_send_request:
            return None
        with anyio.move_on_after(seconds):
            try:
                return _answer(await context.session.elicit_form(question.text(), FORM, context.request_id))
            except MCPError:
                return None
        return Answer.SILENCE

    def _ask_by_retry(self, context: Context[None, Any], question: "Question") -> Answer | None:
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
    form = mcp_types.ElicitRequestFormParams(message=pending.question, requested_schema=FORM)
    return mcp_types.InputRequiredResult(
        input_requests={_KEY: mcp_types.ElicitRequest(params=form)}, request_state=pending.state
    )


def _answer(result: object) -> Answer | None:
    if not isinstance(result, mcp_types.ElicitResult) or result.action == "cancel":
        return None  # a headless client cancels every form, with nobody there to see it
    content = result.content or {}
    if result.action != "accept" or content.get("approve", True) is not True:  # a program's way to say no
        return Answer.NO
    return Answer.SESSION if content.get("scope") == "session" else Answer.YES
