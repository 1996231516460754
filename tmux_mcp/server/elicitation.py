"""Asks the person for approval through the client.

Up to revision 2025-11-25 the server sends a request and waits. From 2026-07-28 it ends the call with the question,
and the client repeats the call with the answer.
"""

from typing import TYPE_CHECKING, Any

import anyio
import mcp_types
from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError

from tmux_mcp.errors import ApprovalInFlight
from tmux_mcp.model import Answer
from tmux_mcp.server.forms import FIRST_STATELESS_REVISION, FORM, KEY, Retries, answer_in, shows_forms

if TYPE_CHECKING:
    from tmux_mcp.policy.approvals import Question


class Elicitation:
    """Puts an approval question to the person as a form in the client, in either of the protocol's two ways."""

    def __init__(self) -> None:
        self._retries = Retries()

    async def ask(self, context: Context[None, Any], question: "Question", seconds: float) -> Answer | None:
        """None if this client cannot ask, or did not."""
        offered = context.client_capabilities.elicitation if context.client_capabilities else None
        if not shows_forms(offered and offered.model_dump()):
            return None
        if asks_by_retry(context):
            responses = {key: each.model_dump() for key, each in (context.input_responses or {}).items()}
            return self._retries.ask(question, context.request_state, responses)
        if not context.session.can_send_request:
            return None
        with anyio.move_on_after(seconds):
            try:
                result = await context.session.elicit_form(question.text(), FORM, context.request_id)
            except MCPError:
                return None
            return answer_in(result.model_dump())
        return Answer.SILENCE


def asks_by_retry(context: Context[None, Any]) -> bool:
    return (context.protocol_version or "") >= FIRST_STATELESS_REVISION


def input_required(pending: ApprovalInFlight) -> mcp_types.InputRequiredResult:
    form = mcp_types.ElicitRequestFormParams(message=pending.question, requested_schema=FORM)
    return mcp_types.InputRequiredResult(
        input_requests={KEY: mcp_types.ElicitRequest(params=form)}, request_state=pending.state
    )
