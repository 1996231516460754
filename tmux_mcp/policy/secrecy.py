"""Withholds the arguments that may hold a password before a call is written to disk."""

from collections.abc import Mapping
from typing import Any

from tmux_mcp.policy.model import Action

WITHHELD = "[withheld]"

_NAMES_A_TARGET = ("pane_id", "session_name")


def storable_arguments(action: Action) -> dict[str, Any]:
    """Without what is typed at a password prompt."""
    secret = action.typed_arguments if action.at_secret_prompt else ()
    return {name: WITHHELD if name in secret else value for name, value in action.arguments.items()}


def storable_raw(raw: Mapping[str, Any]) -> dict[str, Any]:
    """For a call that failed before its pane was seen: any text in it may have been meant for such a prompt."""
    return {
        name: value if name in _NAMES_A_TARGET or value is None or isinstance(value, bool) else WITHHELD
        for name, value in raw.items()
    }
