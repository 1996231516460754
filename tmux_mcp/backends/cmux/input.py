"""Turns a terminal's input bytes into text and named keys, as the cmux app takes no raw input."""

import re
from dataclasses import dataclass
from typing import Literal

from tmux_mcp.errors import Refused

# Escape is never left in text, where the app would draw some sequences on the screen instead of typing them.
_PIECES = re.compile(r"(?P<text>[^\x00-\x08\x0b\x0c\x0e-\x1f]+)|\x1b(?:\[[0-9;]*[A-Za-z~]|O[A-DFHP-S])|.", re.DOTALL)
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_MODIFIERS = {1: "shift+", 2: "alt+", 4: "ctrl+"}
_KEYS = {
    "\x1b": "escape",
    "\x00": "ctrl+space",
    "\x1c": "ctrl+\\",
    "\x1b[Z": "shift+tab",
    "\x1b[3~": "delete",
    "\x1b[5~": "pageup",
    "\x1b[6~": "pagedown",
    **dict.fromkeys(("\x1b[1~", "\x1b[H", "\x1bOH"), "home"),
    **dict.fromkeys(("\x1b[4~", "\x1b[F", "\x1bOF"), "end"),
    **{chr(code): f"ctrl+{chr(code + 96)}" for code in range(1, 27)},
    **{f"\x1b{style}{letter}": name for style in "[O" for letter, name in _ARROWS.items()},
    **{
        sequence.format(held + 1): "".join(modifier for bit, modifier in _MODIFIERS.items() if held & bit) + name
        for sequence, name in {"\x1b[3;{}~": "delete", **{"\x1b[1;{}" + end: _ARROWS[end] for end in _ARROWS}}.items()
        for held in range(1, 8)
    },
}


@dataclass(frozen=True)
class Stroke:
    """One piece of input for the app: some text, or a named key."""

    kind: Literal["text", "key"]
    value: str


def strokes_of(data: bytes) -> list[Stroke]:
    """All of it, or a refusal."""
    try:
        typed = data.decode()
    except UnicodeDecodeError:
        raise Refused("cmux takes only UTF-8 text. Nothing was typed. Put other bytes in a file.") from None
    strokes = []
    for piece in _PIECES.finditer(typed):
        if piece["text"]:
            # The app makes one Enter of CR LF, and the lines that run would not be those that the policy saw.
            strokes.append(Stroke("text", piece[0].replace("\n", "\r")))
        elif piece[0] in _KEYS:
            strokes.append(Stroke("key", _KEYS[piece[0]]))
        else:
            raise Refused(
                f"cmux has no way to press the key that sends {piece[0][:20]!r}. Nothing was typed. It has text, "
                "Enter, Tab, Escape, Backspace, Delete, the arrows, Home, End, the page keys, and Ctrl with a letter."
            )
    return strokes
