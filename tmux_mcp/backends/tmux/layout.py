"""The layout protocol, on tmux."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar, get_args

from tmux_mcp.backends.layout import Buffer, Place, Scope, Setting, WindowPlan
from tmux_mcp.backends.tmux import building, display, floating, layout_check, options, script
from tmux_mcp.backends.tmux.formats import BUFFER, PLACE
from tmux_mcp.errors import Ability, BadInput, Refused, Step
from tmux_mcp.model import Pane
from tmux_mcp.store.scratch import Scratch

if TYPE_CHECKING:
    from tmux_mcp.backends.tmux.server import TmuxServer

Result = TypeVar("Result")

_SCOPE_FLAGS = {"server": ["-s"], "global": ["-g"], "session": [], "window": ["-w"], "pane": ["-p"]}
_SCOPES_BY_TABLE: dict[str, tuple[Scope, ...]] = {
    "-s": ("server", "global"),
    "-g": ("global", "session"),
    "-gw": ("global", "window", "pane"),
}


class Caller(Protocol):
    """Runs a blocking function on the tmux server in a worker thread."""

    async def __call__(self, action: Callable[["TmuxServer"], Result]) -> Result: ...


class TmuxLayout:
    """Arranges tmux's windows, and reaches its options, buffers and status display."""

    def __init__(self, call: Caller, scratch: Scratch | None = None) -> None:
        """`scratch` is accepted for callers that still pass it."""
        self._call = call

    async def places(self, session_id: str) -> list[Place]:
        places = list(PLACE.parse(await self._ask("list-panes", "-s", "-t", f"{session_id}:", "-F", PLACE.text)))
        # In the order of their cells, in which a layout takes them again.
        return sorted(places, key=lambda place: layout_check.pane_order(place.window_layout).index(place.pane_id))

    async def build_session(self, name: str, windows: Sequence[WindowPlan]) -> list[list[Pane]]:
        return await self._call(lambda server: building.build_session(server, name, windows))

    async def pictures(self, pane_ids: Sequence[str]) -> list[str]:
        commands = [["capture-pane", "-peN", "-t", pane_id] for pane_id in pane_ids]
        return await self._call(lambda server: server.batch(commands, check=True))

    async def kill_window(self, pane: Pane) -> None:
        await self._on_pane(pane, "kill-window")

    async def rename(self, pane: Pane, what: Literal["session", "window", "pane"], name: str) -> None:
        if what == "pane":
            await self._call(lambda server: server.batch(building.title_commands(pane.id, name), check=True))
        elif what == "window":
            await self._on_pane(pane, "rename-window", "--", script.literal(name))
        else:
            await self._call(
                lambda server: server.session(pane.session_id).cmd("rename-session", "--", script.literal(name))
            )

    async def resize(self, pane: Pane, width: int | None, height: int | None, *, whole_window: bool) -> None:
        size = [word for flag, cells in (("-x", width), ("-y", height)) if cells for word in (flag, str(cells))]
        await self._on_pane(pane, "resize-window" if whole_window else "resize-pane", *size)

    async def zoom(self, pane: Pane, zoomed: bool) -> None:
        toggle = script.line(["resize-pane", "-Z", "-t", pane.id])
        await self._on_pane(pane, "if-shell", "-F", "#{window_zoomed_flag}", toggle)
        if zoomed:
            await self._on_pane(pane, "resize-pane", "-Z")

    async def apply_layout(self, pane: Pane, layout: str) -> None:
        count, now = (
            await self._ask("display-message", "-p", "-t", pane.id, "#{window_panes} #{window_layout}")
        ).split()
        if afloat := [cell.pane_id for cell in floating.separated(now).floating]:
            raise Refused(
                f"tmux can crash after laying out a window with floating panes ({', '.join(afloat)}), so nothing "
                "was changed. Move them to a window of their own first, or resize the others one by one."
            )
        await self._on_pane(
            pane, "select-layout", layout_check.checked(floating.separated(layout).tiled or layout, int(count))
        )

    async def swap(self, pane: Pane, other: Pane) -> None:
        active = (await self._ask("display-message", "-p", "-t", other.window_id, "#{pane_id}")).strip()
        commands = [["swap-pane", "-d", "-s", pane.id, "-t", other.id]]
        if pane.window_id == other.window_id:  # even with -d, tmux may move the focus
            commands.append(["select-pane", "-t", active])
        await self._call(lambda server: server.batch(commands, check=True))

    async def join(self, pane: Pane, beside: Pane, side_by_side: bool) -> None:
        await self._on_pane(beside, "join-pane", "-d", "-h" if side_by_side else "-v", "-s", pane.id)

    async def break_out(self, pane: Pane) -> None:
        """tmux 3.7 crashes unless a new window gets a name. A pane that is alone keeps its window, and that name."""
        plain = ["break-pane", "-d", "-s", pane.id, "-t", f"{pane.session_id}:"]
        named = [*plain, "-n", re.sub(r"[^\w-]", "", pane.command) or "pane"]
        follow_program = ["set-option", "-wu", "-t", pane.id, "automatic-rename"]
        is_alone = "#{==:#{window_panes},1}"
        await self._on_pane(pane, "if-shell", "-F", is_alone, script.line(plain), script.in_turn(named, follow_program))

    async def move_window(self, pane: Pane, session_id: str, index: int | None) -> None:
        source, place = f"{pane.session_id}:{pane.window_id}", f"{session_id}:{'' if index is None else index}"
        await self._ask("move-window", "-d", "-s", source, "-t", place)

    async def respawn(self, pane: Pane, directory: str | None) -> None:
        folder = directory and await self._call(lambda server: server.host.folder(directory))
        variables = await self._call(lambda server: server.agents_variables())
        await self._on_pane(pane, "respawn-pane", "-k", *variables, *options.text_option("-c", folder))

    async def clear_history(self, pane: Pane) -> None:
        await self._on_pane(pane, "clear-history")

    async def show(self, kind: Setting, scope: Scope, pane: Pane | None, name: str | None) -> str:
        if kind == "environment":
            return await self._ask("show-environment", *_session_scope(pane), "--", *([name] if name else []))
        flags = [*_scope(scope, pane), *(["-A"] if name and kind == "options" else [])]
        return await self._ask(f"show-{kind}", *flags, "--", *([script.literal(name)] if name else []))

    async def set_option(self, scope: Scope, pane: Pane | None, name: str, value: str | None) -> None:
        scopes = await self._scopes_of(name.partition("[")[0])
        if scope not in scopes:  # tmux would go by the name, and change more than was asked
            raise BadInput(f"{name} cannot be set for a {scope}. Use one of these scopes: {', '.join(scopes)}.")
        if (name, scope, (value or "").lower()) == ("window-size", "global", "manual"):
            raise BadInput(
                "That would make tmux crash at the next new window.",
                next_steps=[Step("use ", Ability.RESIZE, " on single windows", otherwise="set it for one window")],
            )
        await self._ask("set-option", *_scope(scope, pane), *_assignment(script.literal(name), value))

    async def set_environment(self, pane: Pane | None, name: str, value: str | None) -> None:
        await self._ask("set-environment", *_session_scope(pane), *_assignment(name, value))

    async def buffers(self) -> list[Buffer]:
        (listed,) = await self._call(lambda server: server.batch([["list-buffers", "-F", BUFFER.text]]))
        return list(BUFFER.parse(listed))

    async def read_buffer(self, name: str) -> str:
        return await self._call(lambda server: server.stream("save-buffer", "-b", script.on_argv(name), "-"))

    async def write_buffer(self, name: str, text: str | None) -> None:
        await (self._ask("set-buffer", "-b", name, "--", text) if text else self._ask("delete-buffer", "-b", name))

    async def notify(self, message: str, seconds: float) -> int:
        return await self._call(lambda server: display.notify(server, message, seconds))

    async def set_status(self, pane: Pane, text: str | None) -> None:
        await self._call(lambda server: display.set_status(server, pane, text))

    async def _scopes_of(self, option: str) -> tuple[Scope, ...]:
        if option.startswith("@"):
            return get_args(Scope)
        listings = [[f"show-{kind}", flags] for flags in _SCOPES_BY_TABLE for kind in ("options", "hooks")]
        del listings[1]  # the server has no hooks
        outputs = await self._call(lambda server: server.batch(listings, check=True))
        for (_, flags), output in zip(listings, outputs, strict=True):
            if option in re.findall(r"(?m)^[\w-]+", output):
                return _SCOPES_BY_TABLE[flags]
        raise BadInput(
            f"{option!r} is an invalid option.",
            next_steps=[
                Step("give its full name, as ", Ability.LIST_OPTIONS, " lists it", otherwise="give its full name")
            ],
        )

    async def _on_pane(self, pane: Pane, command: str, *arguments: str) -> None:
        await self._call(lambda server: server.pane(pane.id).cmd(command, *arguments))

    async def _ask(self, *command: str) -> str:
        return (await self._call(lambda server: server.batch([command], check=True)))[0]


def _scope(scope: Scope, pane: Pane | None) -> list[str]:
    return [*_SCOPE_FLAGS[scope], *(["-t", f"{pane.session_id}:{pane.window_id}.{pane.id}"] if pane else [])]


def _session_scope(pane: Pane | None) -> list[str]:
    return ["-t", pane.session_id] if pane else ["-g"]


def _assignment(name: str, value: str | None) -> list[str]:
    return ["-u", "--", name] if value is None else ["--", name, value]
