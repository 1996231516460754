"""Recognises placeholders: text that stands where a secret would, and is not one."""

import re

from tmux_mcp.policy.redaction.scanning import MASK

_PLACEHOLDER = re.compile(
    rb"\$(?:[A-Z_][A-Z0-9_]*+|[a-z_]++|\d)(?:/.*)?|\$[({].*|\{\{.*|\{[\w.]*+\}|%\w++%|%s|<[\w -]++>?|\*++|\.{3}"
    rb"|(?i:true|false|yes|no|on|off|null|none|nil|undefined|\[withheld\])"
)


def is_placeholder(value: bytes) -> bool:
    return not value or value.startswith(MASK) or _PLACEHOLDER.fullmatch(value) is not None
