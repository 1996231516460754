"""Builds panes, and a whole session from a plan."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from tmux_mcp.backends.layout import WindowPlan
from tmux_mcp.backends.tmux import floating, layout_check, options, script
from tmux_mcp.backends.tmux.formats import LAUNCH_OPTION, PANE, TITLE_OPTION, created_pane
from tmux_mcp.errors import Ability, Refused, Step, TmuxMcpError
from tmux_mcp.model import Pane

if TYPE_CHECKING:
    from tmux_mcp.backends.tmux.server import TmuxServer


def build_session(server: "TmuxServer", name: str, windows: Sequence[WindowPlan]) -> list[list[Pane]]:
    for window in windows:
        tiled, _ = _layers(server, window)
        layout_check.checked(tiled.layout, len(tiled.panes))
        for pane in window.panes:
            server.host.folder(pane.directory)
    server.refuse_crashing_window()
    first = windows[0]
    size = ["-x", str(first.width), "-y", str(first.height)]
    flags = options.new_session(name, _layers(server, first)[0].panes[0].directory, server.host.folder)
    start = server.start_session([*flags, *size])
    try:
        return _furnish(server, start, windows)
    except TmuxMcpError:
        with suppress(TmuxMcpError):
            server.session(start.session_id).kill()
        raise


def _furnish(server: "TmuxServer", start: Pane, windows: Sequence[WindowPlan]) -> list[list[Pane]]:
    session = start.session_id
    if windows[0].index not in (None, start.window):
        server.cmd("move-window", "-s", start.window_id, target=f"{session}:{windows[0].index}")
    built: list[list[Pane]] = []
    for window in windows:
        place = f"{session}:{'' if window.index is None else window.index}"
        folder = _layers(server, window)[0].panes[0].directory
        new_window = ["new-window", "-d", "-t", place, *options.start_in(server, folder)]
        built.append(_fill(server, _created(server, new_window) if built else start, window))
    chosen = [panes[0].window_id for window, panes in zip(windows, built, strict=True) if window.active]
    server.batch([["select-window", "-t", f"{session}:{window}"] for window in chosen], check=True)
    return built


def _layers(server: "TmuxServer", window: WindowPlan) -> tuple[WindowPlan, dict[int, floating.Cell]]:
    """The window's tiled part, and the floating panes by their index in the plan. An older tmux tiles them all."""
    layout = floating.separated(window.layout)
    if not layout.floating or len(layout.panes) != len(window.panes):
        return window, {}
    if server.version < floating.SINCE or layout.tiled is None:
        return replace(window, layout="tiled"), {}
    afloat = {layout.panes.index(cell): cell for cell in layout.floating}
    tiled = [plan for index, plan in enumerate(window.panes) if index not in afloat]
    return replace(window, panes=tiled, layout=layout.tiled), afloat


def _fill(server: "TmuxServer", first: Pane, window: WindowPlan) -> list[Pane]:
    target, panes = first.window_id, [first]
    tiled, afloat = _layers(server, window)

    def resize(width: int, height: int) -> script.Command:
        return ["resize-window", "-t", target, "-x", str(width), "-y", str(height)]

    # Room for every split, whatever size the window is to have in the end.
    room = 10 * len(window.panes)
    server.batch([resize(max(window.width, room), max(window.height, room))], check=True)
    for plan in tiled.panes[1:]:
        split = ["split-window", "-d", "-t", panes[-1].id, *options.start_in(server, plan.directory)]
        panes.append(_created(server, split, ["select-layout", "-t", target, "tiled"]))
    commands = [resize(window.width, window.height), ["select-layout", "-t", target, tiled.layout]]
    for index, cell in sorted(afloat.items()):
        server.batch(commands, check=True)
        commands = []
        place = {"-x": min(cell.width, window.width - 1), "-y": min(cell.height, window.height - 1)}
        place |= {"-X": min(cell.left, window.width), "-Y": min(cell.top, window.height)}
        new_pane = ["new-pane", "-d", "-t", first.id, *(str(word) for pair in place.items() for word in pair)]
        panes.insert(index, _created(server, [*new_pane, *options.start_in(server, window.panes[index].directory)]))
    commands.append(["set-option", "-wu", "-t", target, "window-size"])  # follow the person's terminal again
    if window.name:
        commands.append(["rename-window", "-t", target, "--", script.literal(window.name)])
    for pane, plan in zip(panes, window.panes, strict=True):
        commands += title_commands(pane.id, plan.title)[: 1 + plan.title_is_ours] if plan.title else []
        if plan.launch_command:
            commands.append(["set-option", "-p", "-t", pane.id, LAUNCH_OPTION, plan.launch_command])
        if plan.active:
            commands.append(["select-pane", "-t", pane.id])
    if window.zoomed:
        commands.append(["resize-pane", "-Z", "-t", target])
    server.batch(commands, check=True)
    return panes


def split(server: "TmuxServer", pane: Pane, directory: str | None, *flags: str) -> Pane:
    target = server.pane(_to_split(server, pane))
    return created_pane(target.cmd("split-window", *flags, *options.start_near(server, pane, directory)))


def _to_split(server: "TmuxServer", pane: Pane) -> str:
    """A floating pane cannot be split, so the largest of the tiled ones under it is."""
    if server.version < floating.SINCE:
        return pane.id
    (printed,) = server.batch([["display-message", "-p", "-t", pane.id, "#{window_layout}"]])
    layout = floating.separated(printed.strip())
    if pane.id not in [cell.pane_id for cell in layout.floating]:
        return pane.id
    if tiled := [cell for cell in layout.panes if cell not in layout.floating]:
        return max(tiled, key=lambda cell: cell.width * cell.height).pane_id
    raise Refused(
        f"The window of pane {pane.id} has only floating panes, which cannot be split.",
        next_steps=[Step("make a window with ", Ability.CREATE_WINDOW, otherwise="use another window")],
    )


def title_commands(pane_id: str, title: str) -> list[script.Command]:
    """Also in an option, as shells and editors overwrite the title itself."""
    return [
        ["select-pane", "-t", pane_id, "-T", script.literal(title)],
        ["set-option", "-p", "-t", pane_id, TITLE_OPTION, title],
    ]


def _created(server: "TmuxServer", *commands: script.Command) -> Pane:
    return next(PANE.parse(server.batch(commands, check=True)[0]))
