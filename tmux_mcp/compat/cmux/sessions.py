"""Saves which agents run where, and brings them back."""

from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field, PrivateAttr

from tmux_mcp.backends.folders import start_folder
from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import manifest
from tmux_mcp.compat.cmux.arguments import Placed, project_folder
from tmux_mcp.compat.cmux.launching import STARTS_AGENTS, Launching, launched
from tmux_mcp.compat.cmux.manifest import Manifest, SavedSurface, SavedWorkspace
from tmux_mcp.compat.cmux.refs import ref
from tmux_mcp.errors import Ability, BadInput, NotFound, Step
from tmux_mcp.model import Risk, one_line
from tmux_mcp.programs import agents
from tmux_mcp.terminal.fleet import grids
from tmux_mcp.terminal.fleet.launching import Launch
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows.tree import PaneTree
from tmux_mcp.tools.arguments import SomeText
from tmux_mcp.tools.reasons import SHOWS_NAMES
from tmux_mcp.tools.tool import LISTS, as_json

_MOST_SURFACES = 100


async def _as_it_is(term: Terminal, pane_tree: PaneTree) -> Manifest:
    workspaces: dict[str, SavedWorkspace] = {}
    for surface in {each.pane.id: each for each in pane_tree.visible if each.kind == "terminal"}.values():
        name = ref("workspace", surface)
        empty = SavedWorkspace(workspace_ref=name, name=one_line(surface.pane.window_name), surfaces=[])
        workspaces.setdefault(name, empty).surfaces.append(await _described(term, surface))
    root = start_folder(term.project_root)
    return Manifest.model_construct(
        saved_at=datetime.now(UTC).isoformat(timespec="seconds"),
        project_root=root,
        git_branch=_git_branch(root),
        workspaces=list(workspaces.values()),
    )


async def _described(term: Terminal, surface: Surface) -> SavedSurface:
    foreground = await term.backend.foreground(surface.pane)
    cli, session_id = agents.recognise(
        [each.argv for each in foreground.processes] if foreground else [[surface.pane.command]]
    )
    cwd = surface.pane.cwd if surface.pane.cwd.isprintable() else None
    return SavedSurface.model_validate(
        {"surface_ref": ref("surface", surface), "cli": cli or "shell", "session_id": session_id, "cwd": cwd or None}
    )


def _git_branch(root: str) -> str | None:
    try:
        return Path(root, ".git/HEAD").read_text().strip().partition("ref: refs/heads/")[2] or None
    except (OSError, ValueError):
        return None


@alias(Risk.WRITE, "Writes names and folders to .cmux-agent-mcp in the project root.")
async def cmux_session_save(term: Terminal, args: Placed) -> str:
    """Save every workspace's title, and each terminal's folder and coding agent."""
    now = await _as_it_is(term, args.pane_tree)
    if not now.workspaces:
        raise BadInput(
            "There is nothing to save, and any earlier file is kept.",
            next_steps=[Step(Ability.RECOVER_SESSION, " opens it", otherwise="open a workspace first")],
        )
    if len(now.surfaces) > _MOST_SURFACES:
        raise BadInput(f"{len(now.surfaces)} surfaces are more than can be recovered. Close all but {_MOST_SURFACES}.")
    with_ids = [each.session_id is not None for each in now.surfaces if each.cli != "shell"]
    return as_json(
        {
            "saved": True,
            "path": str(manifest.save(start_folder(term.project_root), now)),
            "workspaces": len(now.workspaces),
            "surfaces": len(now.surfaces),
            "sessions_captured": sum(with_ids),
            "sessions_missing": len(with_ids) - sum(with_ids),
        }
    )


class Recover(Launching):
    """The arguments of `cmux_session_recover`."""

    manifest_path: SomeText | None = Field(None, description="Default: the one saved in the project root.")

    _workspaces: list[SavedWorkspace] = PrivateAttr(default_factory=list)

    async def plan(self, term: Terminal) -> list[Launch]:
        saved = manifest.load(start_folder(term.project_root), self.manifest_path)
        if not 0 < len(saved.surfaces) <= _MOST_SURFACES:
            raise BadInput(f"The file has {len(saved.surfaces)} surfaces. Use one with 1 to {_MOST_SURFACES}.")
        self._workspaces = [each for each in saved.workspaces if each.surfaces]
        launches: list[Launch] = []
        for each in saved.surfaces:
            folder, command = await project_folder(term, each.cwd), None
            if each.cli != "shell":
                command = agents.resume_command(each.cli, each.session_id, term.agents)
                if Launch(command, directory=folder) in launches:  # two agents must not share one conversation
                    command = agents.command_of(each.cli, term.agents)
            launches.append(Launch(command, directory=folder))
        return launches


@alias(Risk.EXECUTE, STARTS_AGENTS)
async def cmux_session_recover(term: Terminal, args: Recover) -> str:
    """Open the saved workspaces again, beside those that are open, and resume their coding agents."""
    launches = iter(args._launches)
    plans = [grids.Grid(each.name, [next(launches) for _ in each.surfaces]) for each in args._workspaces]
    started = await grids.launch_grids(term, args.beside, plans)
    saved = [surface for each in args._workspaces for surface in each.surfaces]
    details = [
        {
            "workspace": ref("workspace", pane),
            "surface": ref("surface", pane),
            "cli": each.cli,
            "command": launch.command,
        }
        for (pane, _), each, launch in zip(started, saved, args._launches, strict=True)
    ]
    return launched(started, {"recovered": True, "workspaces": len(plans), "surfaces": len(saved), "details": details})


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def cmux_session_reconcile(term: Terminal, args: Placed) -> str:
    """Compare what is open with what was saved."""
    try:
        saved = manifest.load(start_folder(term.project_root))
    except NotFound:
        saved = None
    hidden = {ref("surface", each) for each in args.pane_tree.everything if each not in args.pane_tree.visible}
    old = {each.surface_ref: each for each in (saved.surfaces if saved else ()) if each.surface_ref not in hidden}
    new = {each.surface_ref: each for each in (await _as_it_is(term, args.pane_tree)).surfaces}
    differences = {
        "disappeared": [old[name].model_dump(include={"surface_ref", "cli"}) for name in old if name not in new],
        "appeared": [new[name].model_dump() for name in new if name not in old],
        "session_changes": [
            {"surface_ref": name, "was": old[name].model_dump(), "now": each.model_dump()}
            for name, each in new.items()
            if name in old and (old[name].cli != each.cli or each.session_id not in (None, old[name].session_id))
        ],
    }
    return as_json(
        {"has_manifest": bool(saved), "in_sync": bool(saved) and not any(differences.values())} | differences
    )


TOOLS = (cmux_session_save, cmux_session_recover, cmux_session_reconcile)
