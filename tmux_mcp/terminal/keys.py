"""Turns tmux's key names into the bytes that an xterm sends. They are pasted, like all input."""

import difflib
import re

from tmux_mcp.errors import Ability, BadInput, Step

ENTER, ESCAPE, BACKSPACE = b"\r", b"\x1b", b"\x7f"
PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"

_PLAIN = {
    "Enter": ENTER,
    "Escape": ESCAPE,
    "Tab": b"\t",
    "BTab": b"\x1b[Z",
    "Space": b" ",
    "BSpace": BACKSPACE,
}
_KEYPAD = {"KPEnter": ENTER} | {f"KP{char}": char.encode() for char in "0123456789/*-+."}
_ARROWS = {"Up": "A", "Down": "B", "Right": "C", "Left": "D"}
_LETTERED = _ARROWS | {"F1": "P", "F2": "Q", "F3": "R", "F4": "S", "Home": "H", "End": "F"}
_NUMBERED = {
    **dict.fromkeys(("IC", "Insert"), 2),
    **dict.fromkeys(("DC", "Delete"), 3),
    **dict.fromkeys(("PPage", "PageUp", "PgUp"), 5),
    **dict.fromkeys(("NPage", "PageDown", "PgDn"), 6),
    **{f"F{key}": code for key, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), start=5)},
}
_UNMODIFIED = {"Home": b"\x1b[1~", "End": b"\x1b[4~"}  # as in tmux's own terminfo
_CONTROL_ALIASES = {" ": 0, "2": 0, "6": 30, "-": 31, "/": 31, "?": 127}
_NAMES = {name.lower(): name for name in (*_PLAIN, *_KEYPAD, *_LETTERED, *_NUMBERED)}
_KEY = re.compile(r"((?:[CMS]-|\^(?=.))*)(.+)", re.IGNORECASE | re.DOTALL)


def is_key_name(text: str) -> bool:
    """Strict about case, so that words such as `end` and `up` stay text."""
    parts = re.fullmatch(r"((?:[CMS]-)*)(.+)", text) if len(text) < 20 else None
    if parts is None or not (parts[2] in _NAMES.values() or (parts[1] and len(parts[2]) == 1)):
        return False
    return _encode(text, application_keys=False) is not None


def encode(name: str, *, application_keys: bool = False) -> bytes:
    data = _encode(name, application_keys)
    if data is None:
        close = difflib.get_close_matches(name.lower()[:20], _NAMES, n=1)
        guess = f" Did you mean {_NAMES[close[0]]}?" if close else ""
        raise BadInput(
            f"Unknown key {name[:40]!r}; no key was pressed.{guess} Use one character or a tmux name: Enter, "
            "Escape, Tab, BSpace, Space, Up, PageDown, F5, C-c, M-x.",
            next_steps=[Step("for text, use ", Ability.SEND_TEXT, otherwise="")],
        )
    return data


def _encode(name: str, application_keys: bool) -> bytes | None:
    parts = _KEY.fullmatch(name)
    if parts is None:
        return None
    held = parts[1].upper().replace("^", "C")
    shift, meta, control = ("S" in held, "M" in held, "C" in held)
    key = _NAMES.get(parts[2].lower(), parts[2])
    modifiers = 1 + shift + 2 * meta + 4 * control
    if key in _NUMBERED:
        return f"\x1b[{_NUMBERED[key]}{f';{modifiers}' if held else ''}~".encode()
    if key in _LETTERED:
        if held:
            return f"\x1b[1;{modifiers}{_LETTERED[key]}".encode()
        style = "[" if key in _ARROWS and not application_keys else "O"
        return _UNMODIFIED.get(key, f"\x1b{style}{_LETTERED[key]}".encode())
    data = _character(key, shift, control)
    return ESCAPE + data if data and meta else data


def _character(key: str, shift: bool, control: bool) -> bytes | None:
    """None for combinations, such as S-Enter, that a classic terminal cannot send."""
    if shift and key == "Tab":
        return None if control else _PLAIN["BTab"]
    data = _PLAIN.get(key) or _KEYPAD.get(key) or (key.encode() if len(key) == 1 and key != "\0" else None)
    if data is None or (shift and not data.isalpha()):
        return None
    if not control:
        return data.upper() if shift else data
    if data.decode() in _CONTROL_ALIASES:
        return bytes([_CONTROL_ALIASES[data.decode()]])
    return bytes([data.upper()[0] - 64]) if len(data) == 1 and b"@" <= data.upper() <= b"_" else None
