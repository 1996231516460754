"""Imitates cmux's sidebar on tmux: it is kept with the window, and shown in the borders of its panes."""

from tmux_mcp.backends.tmux import display
from tmux_mcp.backends.tmux.layout import Caller
from tmux_mcp.backends.tmux.notes import Notes
from tmux_mcp.backends.window_manager import Level
from tmux_mcp.model import Pane, one_line, progress_bar

_LOG_KEPT = 50
_PROGRESS = "now"


class TmuxSidebar:
    """One tmux window's status, progress and log."""

    def __init__(self, call: Caller, pane: Pane) -> None:
        self._call, self._pane = call, pane
        self._statuses, self._progress, self._log = (
            Notes(call, ["-w", "-t", pane.window_id], kind) for kind in ("status", "progress", "log")
        )

    async def set_status(self, key: str, value: str, icon: str | None, color: str | None) -> None:
        await self._statuses.write(key, {"value": value, "icon": icon, "color": color})
        await self._show()

    async def clear_status(self, key: str) -> None:
        await self._statuses.drop(key)
        await self._show()

    async def set_progress(self, progress: float, label: str | None) -> None:
        await self._progress.write(_PROGRESS, {"progress": progress, "label": label or ""})
        await self._show()

    async def clear_progress(self) -> None:
        await self._progress.drop(_PROGRESS)
        await self._show()

    async def log(self, message: str, level: Level, source: str | None) -> None:
        await self._log.append({"line": f"[{level}] {f'[{source}] ' if source else ''}{message}"}, _LOG_KEPT)

    async def statuses(self) -> str:
        return "\n".join(await self._status_lines()) or "No status entries"

    async def state(self) -> str:
        progress = (await self._progress.read()).get(_PROGRESS)
        statuses, log = await self._status_lines(), [note["line"] for note in (await self._log.read()).values()]
        lines = [
            f"tab=workspace:{self._pane.window_id[1:]}",
            f"cwd={self._pane.cwd}",
            f"focused_panel=surface:{self._pane.id[1:]}",
            f"progress={progress['progress']:.2f} {progress['label']}".rstrip() if progress else "progress=none",
            f"status_count={len(statuses)}",
            *(f"  {line}" for line in statuses),
            f"log_count={len(log)}",
            *(f"  {line}" for line in log),
        ]
        return "\n".join(map(one_line, lines))

    async def _status_lines(self) -> list[str]:
        return [
            one_line(f"{key}={note['value']}")
            + "".join(f" {name}={note[name]}" for name in ("icon", "color") if note[name])
            for key, note in (await self._statuses.read()).items()
        ]

    async def _show(self) -> None:
        parts = [f"{key}: {note['value']}" for key, note in (await self._statuses.read()).items()]
        if progress := (await self._progress.read()).get(_PROGRESS):
            parts.append(f"{progress['label']} {progress_bar(progress['progress'])}".lstrip())
        text = one_line(" | ".join(parts))
        await self._call(lambda server: display.set_status(server, self._pane, text, whole_window=True))
