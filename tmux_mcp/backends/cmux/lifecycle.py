"""Opens and closes things in the cmux app, and checks that it happened: the app can say yes and do nothing."""

import time
from collections.abc import Callable

import anyio

from tmux_mcp.backends.cmux.tree import Listing, Tree, ids, ref_of
from tmux_mcp.backends.cmux.wire import Json
from tmux_mcp.backends.folders import start_folder
from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.errors import BackendFailure
from tmux_mcp.model import Pane

_SETTLE_SECONDS = 2.0


async def opened(tree: Tree, kind: str, result: Json) -> Surface:
    """The first surface of the window, workspace or surface that a request made."""

    def made(listing: Listing) -> list[Surface]:
        return [each for each in listing.surfaces if each.uuids[kind] == result.get(f"{kind}_id")]

    if listing := await _settled(tree, lambda listing: bool(made(listing))):
        return made(listing)[0]
    raise BackendFailure(f"cmux took the request, but lists no new {kind}. Look at the app before you try again.")


async def open_workspace(tree: Tree, window: Surface, name: str | None, folder: str | None) -> Surface:
    result = await tree.change(
        "workspace.create", window_id=window.uuids["window"], title=name, cwd=folder, focus=False
    )
    return await named(tree, await opened(tree, "workspace", result), name)


async def named(tree: Tree, surface: Surface, name: str | None) -> Surface:
    """Its workspace gets the name, unless it has it."""
    if not name or surface.pane.window_name == name:
        return surface
    await tree.change("workspace.rename", **ids(surface), title=name)
    return await tree.find(surface.pane.id)


async def close(tree: Tree, kind: str, surface: Surface) -> None:
    uuid = surface.uuids[kind]
    params = {"window_id": uuid} if kind == "window" else ids(surface, kind)
    await tree.change(f"{kind}.close", **params, force=True)
    if not await _settled(tree, lambda listing: all(each.uuids[kind] != uuid for each in listing.surfaces)):
        pane = surface.pane
        ref = ref_of({"surface": pane.id, "workspace": pane.window_id, "window": pane.session_id}[kind])
        advice = "It keeps a window's last workspace: close the window, or open another workspace first."
        raise BackendFailure(
            f"cmux did not close {ref}. {advice if kind == 'workspace' else 'See whether it is asking the person.'}"
        )


def folder_near(pane: Pane, directory: str | None) -> str | None:
    return start_folder(directory) if directory else pane.cwd or None


async def _settled(tree: Tree, holds: Callable[[Listing], bool]) -> Listing | None:
    give_up = time.monotonic() + _SETTLE_SECONDS
    while not holds(listing := await tree.fresh()):
        if time.monotonic() > give_up:
            return None
        await anyio.sleep(0.1)
    return listing
