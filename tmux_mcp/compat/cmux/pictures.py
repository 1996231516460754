"""Tools that take a picture of a page or of the screen, which only the cmux app can do."""

import base64
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from pydantic import Field

from tmux_mcp.backends.window_manager import WindowManager
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux.arguments import Placed
from tmux_mcp.compat.cmux.browser import READS_PAGES, InBrowser
from tmux_mcp.errors import Ability, BackendFailure, BadInput, Refused, Step
from tmux_mcp.model import Risk
from tmux_mcp.paths import expanded
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import SomeText
from tmux_mcp.tools.tool import Png, as_json

NewPng = Annotated[SomeText | None, Field(description="A new .png file. Default: one in the temporary folder.")]


@contextmanager
def _new_file(name: str | None) -> Iterator[Path]:
    """Private, never in place of another file, and gone again if the picture fails."""
    path = expanded(name or f"{tempfile.gettempdir()}/cmux-{secrets.token_hex(6)}.png")
    if path.suffix.lower() != ".png":
        raise BadInput(f"{path} does not end in .png. Give a name that does.")
    try:
        path.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise BadInput(f"Cannot create {path}: {error.strerror}. Name a new file in a folder that exists.") from None
    try:
        yield path
    except BaseException:
        path.unlink(missing_ok=True)
        raise


class PagePicture(InBrowser):
    """The arguments of `cmux_browser_screenshot`."""

    out: NewPng = None


@alias(Risk.WRITE, "Writes a picture of a page, in which no secret is masked.", READS_PAGES, needs=WindowManager.browse)
async def cmux_browser_screenshot(term: Terminal, args: PagePicture) -> Png:
    """Get a picture of a page, and the path of a file that holds it."""
    with _new_file(args.out) as path:
        result = await term.windows.browse(args.here.pane, "screenshot", {})
        if not (png := Png(base64.b64decode(result.get("png_base64") or ""))):
            raise BackendFailure(
                "cmux gave no picture.", next_steps=[Step("show that browser"), Step("use ", Ability.PHOTOGRAPH)]
            )
        path.write_bytes(png)
    png.caption = as_json({"screenshot": str(path)})
    return png


class ScreenPicture(Placed):
    """The arguments of `cmux_screenshot`."""

    output_path: NewPng = None


@alias(Risk.WRITE, "Writes a picture of the whole screen, other apps included.", needs=WindowManager.photograph)
async def cmux_screenshot(term: Terminal, args: ScreenPicture) -> str:
    """Save a picture of the screen, and get its path."""
    if args.pane_tree.everything != args.pane_tree.visible:
        raise Refused(
            "The picture could show a workspace that the policy hides.",
            next_steps=[Step("use ", Ability.CAPTURE, " instead")],
        )
    with _new_file(args.output_path) as path:
        await term.windows.photograph(path)
    return as_json({"screenshot": str(path)})


TOOLS = (cmux_browser_screenshot, cmux_screenshot)
