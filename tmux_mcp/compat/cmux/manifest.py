"""The file in which cmux-agent-mcp saves its agents. It may come with a cloned project, so nothing in it is trusted."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from tmux_mcp.compat.cmux.launching import AgentName
from tmux_mcp.errors import Ability, NotFound, Step
from tmux_mcp.paths import expanded
from tmux_mcp.programs.agents import SESSION_ID
from tmux_mcp.store import json_files

_FOLDER, _FILE, _BACKUP, _AUTOSAVE = ".cmux-agent-mcp", "session.json", "session.backup.json", "session.autosave.json"

_Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]*$", max_length=4096)]


class _Saved(BaseModel):
    """A part of the saved file, which allows no wrong type."""

    model_config = ConfigDict(strict=True)


class SavedSurface(_Saved):
    """One saved terminal, with its folder and its coding agent."""

    surface_ref: _Line = ""
    cli: AgentName | Literal["shell"]
    session_id: Annotated[str, Field(pattern=f"^{SESSION_ID}$")] | None = None
    cwd: _Line | None = None


class SavedWorkspace(_Saved):
    """One saved workspace, with its terminals."""

    workspace_ref: _Line = ""
    name: _Line | None = None
    surfaces: list[SavedSurface] = Field(max_length=100)


class Manifest(_Saved):
    """A saved session: the whole of the file."""

    version: Literal[1] = 1  # cmux-agent-mcp writes none
    saved_at: str | None = None
    project_root: _Line | None = None
    git_branch: str | None = None
    workspaces: list[SavedWorkspace] = Field(max_length=100)

    @property
    def surfaces(self) -> list[SavedSurface]:
        return [surface for workspace in self.workspaces for surface in workspace.surfaces]


def load(root: str, named: str | None = None) -> Manifest:
    paths = [expanded(named)] if named else [Path(root, _FOLDER, name) for name in (_FILE, _AUTOSAVE)]
    for path in paths:
        with suppress(FileNotFoundError):
            return json_files.read(path, Manifest, "The saved session")
    raise NotFound(
        f"No saved session at {paths[0]}.",
        next_steps=[Step("make one with ", Ability.SAVE_SESSION), Step("give manifest_path")],
    )


def save(root: str, manifest: Manifest) -> Path:
    """The one before becomes the backup. A file that cannot be read as one is never replaced."""
    path = Path(root, _FOLDER, _FILE)
    with suppress(FileNotFoundError):
        json_files.read(path, Manifest, "The saved session")
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data), errors="replace")
        json_files.write(path.with_name(_BACKUP), text, "--project-root")
    json_files.write(path, json.dumps(manifest.model_dump(), indent=2), "--project-root")
    return path
