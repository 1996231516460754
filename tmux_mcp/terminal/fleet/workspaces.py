"""Saves and loads workspaces: a session's windows and panes, as a versioned JSON file."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from tmux_mcp.backends.layout import PanePlan, WindowPlan
from tmux_mcp.errors import BadInput, NotFound
from tmux_mcp.store import json_files
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.terminal import Terminal

_NAME = re.compile(r"\w[\w .-]{0,63}")

_Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
_Cells = Annotated[int, Field(ge=1, le=10_000)]


class _Saved(BaseModel):
    """A part of a workspace file, which allows no unknown key and no wrong type."""

    model_config = ConfigDict(strict=True, extra="forbid")


class SavedPane(_Saved):
    """One pane in a workspace file."""

    directory: _Text | None
    title: _Text | None = None
    title_is_ours: bool = True
    command: _Text | None = None
    active: bool = False


class SavedWindow(_Saved):
    """One window in a workspace file, with its layout and panes."""

    index: int = Field(ge=0, lt=1_000_000)
    name: _Text | None  # None if it follows its program
    layout: _Text
    width: _Cells
    height: _Cells
    active: bool = False
    zoomed: bool = False
    panes: list[SavedPane] = Field(min_length=1, max_length=200)

    def plan(self) -> WindowPlan:
        panes = [
            PanePlan(pane.directory, pane.title, pane.command, pane.active, pane.title_is_ours) for pane in self.panes
        ]
        return WindowPlan(
            panes,
            self.width,
            self.height,
            self.layout,
            self.name and unescaped(self.name),
            self.index,
            self.active,
            self.zoomed,
        )


class Workspace(_Saved):
    """A saved session: the whole of a workspace file."""

    version: Literal[1]
    session: _Text = Field(min_length=1)
    windows: list[SavedWindow] = Field(min_length=1, max_length=200)

    @property
    def panes(self) -> list[SavedPane]:
        return [pane for window in self.windows for pane in window.panes]


def unescaped(name: str) -> str:
    """tmux lists a name with backslashes added, and would add more."""
    return re.sub(r"\\([\\$])", r"\1", name)


async def describe(term: Terminal, session_name: str) -> Workspace:
    panes = {pane.id: pane for pane in await targets.visible_panes(term, session_name)}
    places = await term.backend.layout.places(next(iter(panes.values())).session_id)
    windows: dict[str, SavedWindow] = {}
    for place in (place for place in places if place.pane_id in panes):
        pane = panes[place.pane_id]
        saved = SavedPane(
            directory=pane.cwd.removesuffix(" (deleted)") or place.start_directory or None,
            title_is_ours=place.title_is_ours,
            title=pane.title or None,
            command=place.launch_command or None,
            active=pane.active,
        )
        if pane.window_id in windows:
            windows[pane.window_id].panes.append(saved)
            continue
        windows[pane.window_id] = SavedWindow(
            index=pane.window,
            name=None if place.named_by_program else pane.window_name,
            zoomed=place.zoomed,
            layout=place.window_layout,
            width=place.window_width,
            height=place.window_height,
            active=pane.window_active,
            panes=[saved],
        )
    return Workspace(version=1, session=session_name, windows=sorted(windows.values(), key=lambda window: window.index))


def save(folder: Path, name: str, workspace: Workspace) -> None:
    """Replaces a workspace of that name, but never a file that cannot be read as one."""
    path = _path(folder, name)
    with suppress(NotFound):
        load(folder, name)
    json_files.write(path, workspace.model_dump_json(indent=1), "--state-dir")


def load(folder: Path, name: str) -> Workspace:
    path = _path(folder, name)
    try:
        return json_files.read(path, Workspace, f"Workspace {name!r}")
    except FileNotFoundError:
        names = ", ".join(sorted(each.stem for each in path.parent.glob("*.json"))) or "none"
        raise NotFound(f"Workspace {name!r} not found. Saved workspaces: {names}.") from None


def _path(folder: Path, name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise BadInput(
            f"{name!r} is no workspace name. Use a letter or digit, then up to 63 more or any of . _ - and space."
        )
    return folder / "workspaces" / f"{name}.json"
