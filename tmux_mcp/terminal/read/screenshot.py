"""Takes a picture of a pane, or of its window."""

import anyio.to_thread

from tmux_mcp.model import Pane
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.terminal import Terminal


async def screenshot(term: Terminal, pane: Pane, *, whole_window: bool) -> bytes:
    from tmux_mcp.terminal.picture.drawing import Tile, render_png  # Pillow is slow to import

    panes, corners = [pane], {pane.id: (0, 0)}
    if whole_window:
        places = [
            each for each in await term.backend.layout.places(pane.session_id) if each.window_id == pane.window_id
        ]
        corners = {place.pane_id: (place.left, place.top) for place in places}
        zoomed = any(place.zoomed for place in places)
        in_window = [each for each in await targets.visible_panes(term, pane.session) if each.id in corners]
        panes = [each for each in in_window if each.active or not zoomed]
    texts = await term.backend.layout.pictures([each.id for each in panes])
    tiles = [
        Tile(
            *corners[each.id],
            each.width,
            each.height,
            term.mask(text),
            (each.cursor_x, each.cursor_y) if each.active else None,
        )
        for each, text in zip(panes, texts, strict=True)
    ]
    return await anyio.to_thread.run_sync(render_png, tiles)
