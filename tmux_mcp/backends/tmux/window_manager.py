"""The window manager, on tmux: cmux's workspace is a window here, its window a session, and its surface a pane."""

import time
from dataclasses import asdict
from typing import Literal

from tmux_mcp.backends.protocol import Backend
from tmux_mcp.backends.tmux import building, display, options, script
from tmux_mcp.backends.tmux.layout import Caller
from tmux_mcp.backends.tmux.notes import Notes
from tmux_mcp.backends.tmux.sidebar import TmuxSidebar
from tmux_mcp.backends.window_manager import Direction, Notification, Sidebar, Surface, WindowManager
from tmux_mcp.errors import Refused
from tmux_mcp.model import Pane, one_line

_SIDES = {"left": ["-h", "-b"], "right": ["-h"], "up": ["-v", "-b"], "down": ["-v"]}
_NOTIFICATIONS_KEPT = 100
_SHOWN_SECONDS = 10


class TmuxWindowManager(WindowManager):
    """Arranges tmux's panes, windows and sessions, for WezTerm's and cmux's tools."""

    name = "tmux"

    def __init__(self, backend: Backend, call: Caller) -> None:
        self._backend, self._layout, self._call = backend, backend.layout, call
        self._notifications = Notes(call, ["-s"], "notification")

    async def surfaces(self) -> list[Surface]:
        return [Surface(pane, int(pane.id[1:])) for pane in await self._backend.panes()]

    async def recent_sessions(self) -> list[str]:
        used = "#{?session_attached,1,0} #{session_activity} #{session_id}"
        commands = [["list-sessions", "-F", used], ["display-message", "-p", "#{session_id}"]]
        listed, current = await self._call(lambda server: server.batch(commands))
        # Being made counts as activity, so an attached session comes first. tmux's own choice breaks a tie.
        rows = map(str.split, listed.splitlines())
        ranks = [(attached, int(at), id_ == current.strip(), id_) for attached, at, id_ in rows]
        return [rank[-1] for rank in sorted(ranks, reverse=True)]

    async def show_session(self, pane: Pane) -> None:
        await self._call(lambda server: display.show_session(server, pane))

    async def start(self, directory: str | None) -> bool:
        if await self._backend.sessions():
            return False
        await self._backend.create_session(None, directory)
        return True

    async def rename(self, pane: Pane, what: Literal["session", "window", "pane"], name: str) -> None:
        await self._layout.rename(pane, what, name)

    async def split(self, pane: Pane, direction: Direction, directory: str | None, share: float = 0.5) -> Pane:
        size = [] if share == 0.5 else ["-l", f"{share:.0%}"]  # tmux would take that of a zoomed pane's size
        return await self._call(lambda server: building.split(server, pane, directory, "-d", *_SIDES[direction], *size))

    async def make_room(self, pane: Pane, width: int, height: int) -> None:
        await self._run(
            ["resize-window", "-t", pane.id, "-x", str(max(width, pane.width)), "-y", str(max(height, pane.height))],
            ["set-option", "-wu", "-t", pane.id, "window-size"],  # follow the person's terminal again
        )

    async def nudge(self, pane: Pane, direction: Direction, amount: int) -> None:
        await self._run(["resize-pane", f"-{direction[0].upper()}", "-t", pane.id, str(amount)])

    async def swap(self, pane: Pane, other: Pane) -> None:
        await self._layout.swap(pane, other)

    async def join(self, pane: Pane, beside: Pane) -> None:
        await self._layout.join(pane, beside, side_by_side=True)

    async def break_out(self, pane: Pane) -> None:
        if len(await self._window_of(pane)) == 1:
            raise Refused(f"Pane {pane.id} already has a window of its own, so it was not moved.")
        await self._layout.break_out(pane)

    async def move_window(self, pane: Pane, into: Pane) -> None:
        await self._layout.move_window(pane, into.session_id, None)

    async def order_window(self, pane: Pane, position: int) -> None:
        windows = [each for each in await self._backend.panes() if each.session_id == pane.session_id and each.active]
        names = [f"{pane.session_id}:{each.window_id}" for each in windows]
        active = next(name for name, each in zip(names, windows, strict=True) if each.window_active)
        swaps = _swaps("swap-window", names, f"{pane.session_id}:{pane.window_id}", position)
        await self._run(*swaps, ["select-window", "-t", active])

    async def order_pane(self, pane: Pane, position: int) -> None:
        panes = await self._window_of(pane)
        active = next(each.id for each in panes if each.active)
        swaps = _swaps("swap-pane", [each.id for each in panes], pane.id, position)
        await self._run(*swaps, ["select-pane", "-t", active])

    async def move_to_edge(self, pane: Pane, direction: Direction) -> None:
        panes = await self._window_of(pane)
        others = [each.id for each in panes if each.id != pane.id]
        if not others:
            raise Refused(f"Pane {pane.id} already fills its window, so it was not moved. Split it instead.")
        await self._run(
            ["join-pane", "-d", "-f", *_SIDES[direction], "-s", pane.id, "-t", others[0]],
            ["select-pane", "-t", next(each.id for each in panes if each.active)],
        )

    async def respawn(self, pane: Pane) -> None:
        """With no command, tmux would run the pane's first program again, which nobody has judged."""
        shell = "#{?default-command,#{default-command},exec #{q:default-shell} -l}"
        (command,) = await self._run(["display-message", "-p", "-t", pane.id, shell])
        await self._run(["respawn-pane", "-k", "-t", pane.id, *options.text_option("-c", pane.cwd), command.strip()])

    def sidebar(self, pane: Pane) -> Sidebar:
        return TmuxSidebar(self._call, pane)

    async def notify(self, notification: Notification) -> None:
        stamped = asdict(notification) | {"created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}
        await self._notifications.append(stamped, _NOTIFICATIONS_KEPT)
        parts = filter(None, (notification.title, notification.subtitle, notification.body))
        await self._layout.notify(one_line(": ".join(parts)), _SHOWN_SECONDS)

    async def notifications(self) -> list[Notification]:
        return [Notification(**note) for note in (await self._notifications.read()).values()]

    async def clear_notifications(self) -> None:
        await self._notifications.drop(*await self._notifications.read())

    async def _window_of(self, pane: Pane) -> list[Pane]:
        return list(
            {each.id: each for each in await self._backend.panes() if each.window_id == pane.window_id}.values()
        )

    async def _run(self, *commands: script.Command) -> list[str]:
        return await self._call(lambda server: server.batch(commands, check=True))


def _swaps(command: str, order: list[str], moving: str, position: int) -> list[script.Command]:
    """Past one neighbour at a time, so that the others keep their order and no index is left empty."""
    at = order.index(moving) if moving in order else position
    passed = order[at + 1 : position + 1] or order[position:at][::-1]
    return [[command, "-d", "-s", moving, "-t", other] for other in passed]
