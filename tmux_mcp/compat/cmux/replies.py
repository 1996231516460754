"""Builds replies, with the keys that cmux gives."""

from collections.abc import Iterable, Mapping
from typing import Any

from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.compat.cmux.refs import Kind, ref
from tmux_mcp.errors import PartlyDone
from tmux_mcp.model import Pane
from tmux_mcp.terminal.windows.tree import PaneTree
from tmux_mcp.tools.tool import Json, as_json

Record = dict[str, Any]

_EVERY_KIND: tuple[Kind, ...] = ("window", "workspace", "pane", "surface")


def ok(of: Surface | Pane, *kinds: Kind) -> str:
    return " ".join(["OK", *(ref(kind, of) for kind in kinds or ("surface", "workspace"))])


def unless_failed(reply: Mapping[str, Any], results: Iterable[Mapping[str, Any]]) -> Json:
    """The reply, as an error if any of its results is one."""
    if any("error" in result for result in results):
        raise PartlyDone(as_json(reply))
    return as_json(reply)


def ids(surface: Surface, *kinds: Kind) -> Record:
    pairs = ((kind, ref(kind, surface)) for kind in kinds or _EVERY_KIND)
    return {
        f"{kind}_{form}": value
        for kind, name in pairs
        for form, value in (("id", surface.uuids.get(kind, name)), ("ref", name))
    }


def windows(outline: PaneTree, current: Surface | None) -> list[Record]:
    return [
        _row("window", each, index)
        | {
            "title": each.pane.session,
            "key": current is not None and current.pane.session_id == each.pane.session_id,
            "workspace_count": len(outline.windows(each.pane)),
            "selected_workspace_id": ids(each)["workspace_id"],
            "selected_workspace_ref": ref("workspace", each),
        }
        for index, each in enumerate(outline.sessions())
    ]


def workspaces(outline: PaneTree, window: Surface) -> list[Record]:
    return [
        _row("workspace", each, index)
        | {"title": each.pane.window_name, "selected": each.pane.window_active, "current_directory": each.pane.cwd}
        for index, each in enumerate(outline.windows(window.pane))
    ]


def splits(outline: PaneTree, workspace: Surface) -> list[Record]:
    shown = [each for each in outline.window(workspace.pane) if each.shown]
    return [
        _row("pane", each, index)
        | {
            "focused": each.pane.active,
            "surface_ids": [ids(tab)["surface_id"] for tab in outline.tabs(each)],
            "surface_refs": [ref("surface", tab) for tab in outline.tabs(each)],
            "selected_surface_id": ids(each)["surface_id"],
            "selected_surface_ref": ref("surface", each),
            "surface_count": len(outline.tabs(each)),
            "columns": each.pane.width,
            "rows": each.pane.height,
        }
        for index, each in enumerate(shown)
    ]


def surfaces(outline: PaneTree, listed: list[Surface]) -> list[Record]:
    return [
        _row("surface", each, index)
        | {"type": each.kind, "title": each.pane.title or each.pane.command, "focused": each.pane.active}
        | ids(each, "pane")
        | {"index_in_pane": outline.tabs(each).index(each), "selected_in_pane": each.shown}
        | ({"url": each.url} if each.url else {"command": each.pane.command, "cwd": each.pane.cwd})
        for index, each in enumerate(listed)
    ]


def tree(outline: PaneTree, current: Surface | None, wanted: Iterable[Surface]) -> Record:
    """Only the workspaces in which the wanted surfaces lie, and their windows."""
    places = {(each.pane.session_id, each.pane.window_id) for each in wanted}

    def panes(workspace: Surface) -> list[Record]:
        shown = [each for each in outline.window(workspace.pane) if each.shown]
        return [
            _row("pane", each, index) | {"surfaces": surfaces(outline, outline.tabs(each))}
            for index, each in enumerate(shown)
        ]

    def branches(window: Surface) -> list[Record]:
        rows = zip(workspaces(outline, window), outline.windows(window.pane), strict=True)
        return [
            row | {"panes": panes(each)} for row, each in rows if (each.pane.session_id, each.pane.window_id) in places
        ]

    rows = zip(windows(outline, current), outline.sessions(), strict=True)
    return {
        "active": current and ids(current),
        "windows": [row | {"workspaces": found} for row, each in rows if (found := branches(each))],
    }


def _row(kind: Kind, surface: Surface, index: int) -> Record:
    return {"id": surface.uuids.get(kind, ref(kind, surface)), "ref": ref(kind, surface), "index": index}
