"""The ways in which a caller may spell an id: tmux's own, and refs such as `surface:7`."""

import re
from functools import lru_cache
from typing import Literal

Kind = Literal["surface", "pane", "workspace", "window"]

KINDS: dict[str, Kind] = {
    **dict.fromkeys(("surface:", "panel:", "tab:", "%"), "surface"),
    "pane:": "pane",
    **dict.fromkeys(("workspace:", "@"), "workspace"),
    **dict.fromkeys(("window:", "$"), "window"),
}
_SIGNS: dict[Kind, str] = {"surface": "%", "pane": "%", "workspace": "@", "window": "$"}
REF = re.compile(r"([a-z]+:|[%@$])([0-9]{1,9})")


@lru_cache(maxsize=2048)
def tmux_id(name: str) -> str | None:
    """What a ref, or an id in any spelling, stands for on tmux."""
    parts = REF.fullmatch(name.strip().lower())
    kind = KINDS.get(parts[1]) if parts else None
    return f"{_SIGNS[kind]}{int(parts[2])}" if parts and kind else None
