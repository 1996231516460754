"""The released way to keep a screen for as long as its line editor sleeps."""

from dataclasses import dataclass

from tmux_mcp.backends.protocol import Backend
from tmux_mcp.model import Foreground, Pane, Screen


@dataclass(frozen=True)
class CachedScreen:
    """A screen, with the state of the line editor that slept while it was captured."""

    screen: Screen
    _editor: Foreground

    @classmethod
    async def of(cls, backend: Backend, pane: Pane) -> "CachedScreen | None":
        editor = await _sleeping_editor(backend, pane)
        return cls(await backend.look(pane.id), editor) if editor else None

    async def nothing_typed_since(self, backend: Backend) -> bool:
        """A silent log cannot tell: it lags behind the screen. A line editor that has slept throughout can."""
        editor = await _sleeping_editor(backend, self.screen.pane)
        return editor is not None and (editor, editor.wakeups) == (self._editor, self._editor.wakeups)


def can_keep_screen(foreground: Foreground | None) -> bool:
    return foreground is not None and foreground.line_editor and foreground.wakeups is not None


async def _sleeping_editor(backend: Backend, pane: Pane) -> Foreground | None:
    now = await backend.foreground(pane)
    return now if now and can_keep_screen(now) and not (now.unread or now.processes[0].runnable) else None
