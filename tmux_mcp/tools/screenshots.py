"""The one tool that needs Pillow, and is offered only where that is installed."""

from importlib.util import find_spec

from pydantic import Field

from tmux_mcp.model import Risk
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.read.screenshot import screenshot
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import AtWork
from tmux_mcp.tools.tool import READS_SCREENS, Png, tool


class Screenshot(AtWork):
    """The arguments of `tmux_screenshot`."""

    window: bool = Field(False, description="The pane's whole window.")


@tool(Risk.READ, "Shows whatever is on a screen, secrets included.", READS_SCREENS)
async def tmux_screenshot(term: Terminal, args: Screenshot) -> Png:
    """Get a PNG of a pane, for a TUI whose state is in colour. For text, tmux_capture_pane is cheaper."""
    pane = await targets.find_pane(term, args.target)
    return Png(await screenshot(term, pane, whole_window=args.window))


TOOLS = (tmux_screenshot,) if find_spec("PIL") else ()
