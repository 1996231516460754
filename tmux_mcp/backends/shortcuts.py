"""Cheaper ways to what `Backend` offers, for a back end that has them."""

from tmux_mcp.backends.protocol import Backend
from tmux_mcp.model import Foreground


async def paste_unseen(backend: Backend, pane_id: str, data: bytes) -> None:
    """As `Backend.paste`, for a caller that has no use for the screen."""
    await getattr(backend, "paste_unseen", backend.paste)(pane_id, data)


def processor_times(backend: Backend, foreground: Foreground) -> list[int] | None:
    """Numbers that stay the same only while none of those programs runs. None where that cannot be told."""
    read = getattr(backend, "processor_times", None)
    return read(foreground) if read else None
