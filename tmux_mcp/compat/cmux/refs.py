"""Reads and writes refs, cmux's names such as `surface:7`. One that names nothing never means the focused pane."""

import re

from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.compat.spellings import KINDS, REF, tmux_id
from tmux_mcp.compat.spellings import Kind as Kind
from tmux_mcp.errors import Ability, BadInput, NotFound, Step, TmuxMcpError
from tmux_mcp.model import Pane
from tmux_mcp.terminal.windows.tree import PaneTree

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LISTED = 30


def ref(kind: Kind, of: Surface | Pane) -> str:
    pane = of.pane if isinstance(of, Surface) else of
    if kind == "pane" and isinstance(of, Surface):
        return f"pane:{of.split}"
    return f"{kind}:{ {'workspace': pane.window_id, 'window': pane.session_id}.get(kind, pane.id)[1:] }"


def find(outline: PaneTree, name: str, kind: Kind) -> Surface:
    """A split, workspace or window is found as its active surface. A surface and a split stand in for each other."""
    wanted = name.strip().lower()
    kinds: tuple[Kind, ...] = ("surface", "pane") if kind in ("surface", "pane") else (kind,)
    parts = REF.fullmatch(wanted)
    if parts and (named := KINDS.get(parts[1])) in kinds:
        found = [each for each in outline.everything if ref(named, each) == f"{named}:{int(parts[2])}"]
    elif _UUID.fullmatch(wanted):
        found = [each for each in outline.everything for one in kinds if each.uuids.get(one, "").lower() == wanted]
    else:
        raise _with_choices(BadInput, f"{name[:60]!r} is no {kind} ref, so nothing was done.", outline, kind)
    if not found:
        raise _with_choices(NotFound, f"{name} not found, so nothing was done.", outline, kind)
    return outline.best_of(found)


def _with_choices(error: type[TmuxMcpError], cause: str, pane_tree: PaneTree, kind: Kind) -> TmuxMcpError:
    refs = list(dict.fromkeys(ref(kind, each) for each in pane_tree.visible))
    return error(cause, next_steps=_choices(refs)).offering(filter(None, map(tmux_id, refs[:_LISTED])))


def _choices(refs: list[str]) -> list[Step]:
    if not refs:
        none = "there are none: "
        return [Step(f"{none}make one with ", Ability.CREATE_WINDOW, otherwise=f"{none}ask the person to open one")]
    see_all = [Step("see ", Ability.LIST_PANES)] if refs[_LISTED:] else []
    return [Step(f"use one of {', '.join(refs[:_LISTED])}"), *see_all]
