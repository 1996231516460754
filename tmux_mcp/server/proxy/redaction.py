"""Masks the secrets in a proxied server's reply, and leaves its pictures and its shape as they are."""

import json
import re
from typing import Any

from tmux_mcp.model import Mask
from tmux_mcp.policy.redaction.scanning import MASK
from tmux_mcp.server.proxy.messages import Message, message

_WITH_TEXT = ("content", "structuredContent", "contents", "messages", "description", "result")
_MAY_NAME_A_SECRET = re.compile(r"(?i)pass|pwd|secret|token|key|credential|auth|pat$")


def redacted(reply: Message, mask: Mask) -> Message:
    if "error" in reply.fields:
        fields = reply.fields | {"error": _masked(reply.fields["error"], mask)}
    else:
        result = {key: _masked(value, mask) if key in _WITH_TEXT else value for key, value in reply.result.items()}
        fields = reply.fields | {"result": result}
    return reply if fields == reply.fields else message(**fields)


def _masked(value: Any, mask: Mask, name: str = "") -> Any:
    if isinstance(value, dict):
        encoded = "data" if value.get("type") in ("image", "audio") else "blob" if "uri" in value else None
        return {key: each if key == encoded else _masked(each, mask, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each, mask) for each in value]
    if not isinstance(value, str):
        return value
    text = mask(value)
    if text == value and _MAY_NAME_A_SECRET.search(name):  # only its name may give it away
        pair = json.dumps({name: value})
        return value if mask(pair) == pair else MASK.decode()
    return text
