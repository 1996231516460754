"""Turns keys and text, as cmux writes them, into the bytes to type."""

import re

from tmux_mcp.errors import Ability, BadInput, Step
from tmux_mcp.terminal import keys
from tmux_mcp.terminal.input import send

_MODIFIERS = {"ctrl": "C-", "control": "C-", "alt": "M-", "opt": "M-", "option": "M-", "shift": "S-"}
_NAMES = {"return": "Enter", "esc": "Escape", "backspace": "BSpace"}  # the rest are tmux's, in any case
_MODIFIER = re.compile(rf"(?ai)({'|'.join(_MODIFIERS)})[+-](?=.)")


def key_strokes(key: str) -> send.Strokes:
    held, rest = "", key
    while found := _MODIFIER.match(rest):
        held, rest = held + _MODIFIERS[found[1].lower()], rest[found.end() :]
    name = held + _NAMES.get(rest.lower(), rest.lower() if held else rest)
    try:
        keys.encode(name)
    except BadInput:
        raise BadInput(
            f"{key[:40]!r} is no key that a terminal can be sent, so none was pressed. Use enter, tab, escape, "
            "backspace, delete, space, up, down, left, right, home, end, pageup, pagedown or a letter, with ctrl+, "
            "alt+ or shift+ if need be.",
            next_steps=[Step("for text, use ", Ability.SEND_TEXT, otherwise="")],
        ) from None
    return send.key_strokes([name])


def text_strokes(text: str, enter: bool) -> send.Strokes:
    """Any line end is one Enter."""
    return send.text_strokes(re.sub(r"\r?\n", "\r", text), enter)
