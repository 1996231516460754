"""Holds the approval form and reads its answer, without the MCP SDK, for the server and the proxy alike."""

import secrets
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tmux_mcp.errors import ApprovalInFlight
from tmux_mcp.model import Answer

if TYPE_CHECKING:
    from tmux_mcp.policy.approvals import Question

FIRST_STATELESS_REVISION = "2026-07-28"
KEY = "approval"
STATE_PREFIX = "tmux-mcp-"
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

_STATE_SECONDS = 600


def shows_forms(offered: object) -> bool:
    """`offered` is the client's elicitation capability."""
    return isinstance(offered, Mapping) and (offered.get("url") is None or offered.get("form") is not None)


def answer_in(result: object) -> Answer | None:
    if not isinstance(result, Mapping) or result.get("action") not in ("accept", "decline"):
        return None  # a headless client cancels every form, with nobody there to see it
    content = result.get("content") or {}
    if result["action"] == "decline" or content.get("approve", True) is not True:  # a program's way to say no
        return Answer.NO
    return Answer.SESSION if content.get("scope") == "session" else Answer.YES


class Retries:
    """Asks a stateless client, which shows the form and then repeats the call with the answer."""

    def __init__(self) -> None:
        # The SDK seals the state but would accept it twice, so each holds a nonce that works once.
        self._issued: dict[str, tuple[str, float]] = {}

    def ask(self, question: "Question", state: str | None, responses: Mapping[str, Any]) -> Answer | None:
        now = time.monotonic()
        self._issued = {nonce: issued for nonce, issued in self._issued.items() if issued[1] > now}
        fingerprint, _ = self._issued.pop(state or "", (None, 0))
        if fingerprint == question.fingerprint:
            return answer_in(responses.get(KEY))
        nonce = STATE_PREFIX + secrets.token_urlsafe(16)
        self._issued[nonce] = question.fingerprint, now + _STATE_SECONDS
        raise ApprovalInFlight(question.text(), nonce)
