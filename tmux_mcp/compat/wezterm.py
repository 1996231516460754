"""The tools of hiraishikentaro/wezterm-mcp, by their names, arguments and replies."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PrivateAttr, field_validator

from tmux_mcp.compat.alias import alias
from tmux_mcp.errors import Ability, NotFound, Step
from tmux_mcp.model import Listing, Pane, Risk, Target, one_line
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.output.clipping import clip
from tmux_mcp.terminal.read.capture import capture
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import tree
from tmux_mcp.terminal.windows.tree import PaneTree
from tmux_mcp.tools.arguments import Args, BadValue, Text
from tmux_mcp.tools.reasons import MOVES_FOCUS, SHOWS_NAMES, SHOWS_SCREENS, TYPES
from tmux_mcp.tools.tool import LISTS, READS_SCREENS

_HOW_TO_CHOOSE = Step("see ", Ability.LIST_PANES, ", and choose a pane with ", Ability.CHOOSE_PANE)
_COLUMNS = ("WINID", "TABID", "PANEID", "WORKSPACE", "SIZE", "TITLE", "CWD")
_CONTROL_LETTERS = "acdekluwz"
_USUAL_LINES = 50


def _no_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise BadValue("must be a pane's number", "see ", Ability.LIST_PANES)
    return value


PaneNumber = Annotated[int, Field(ge=0, description="The pane's number, from list_panes."), BeforeValidator(_no_flag)]


class OnPane(Args):
    """Arguments that mean the pane in `pane_id`, for a tool that has that, and else the active one."""

    _pane: Pane = PrivateAttr()

    async def prepare(self, term: Terminal) -> None:
        whole, number = await PaneTree.of(term), getattr(self, "pane_id", None)
        if number is None:
            surface = await tree.default(term, whole, _HOW_TO_CHOOSE)
            await tree.refuse_own_default(term, surface, _HOW_TO_CHOOSE)
        elif found := [each for each in whole.everything if each.pane.id == f"%{number}"]:
            surface = whole.best_of(found)
        else:
            table = _table(whole, f"Pane {number} not found, so nothing was done. Use one of these:")
            raise NotFound(table).offering(table.ids)
        self._pane = surface.pane

    @property
    def target(self) -> Target:
        return Target(self._pane.id)

    def pinned_to(self, pane_id: str) -> Self:
        return self


class Write(OnPane):
    """The arguments of `write_to_terminal`."""

    typed_arguments = ("command",)
    command: Text = Field(description="Typed exactly, then Enter.")

    @property
    def strokes(self) -> send.Strokes:
        return send.text_strokes(self.command, enter=True)


@alias(Risk.EXECUTE, TYPES, catalogued=Risk.WRITE)
async def write_to_terminal(term: Terminal, args: Write) -> str:
    """Type a command into the active pane and press Enter, without waiting for its output."""
    await send.type_only(term, args.target, args.strokes)
    return _table(await PaneTree.of(term), f"Command sent to WezTerm: {clip(args.command).text}", "", "Current panes:")


class WriteToPane(Write):
    """The arguments of `write_to_specific_pane`."""

    pane_id: PaneNumber


@alias(Risk.EXECUTE, TYPES)
async def write_to_specific_pane(term: Terminal, args: WriteToPane) -> str:
    """Type a command into one pane and press Enter, without waiting for its output."""
    await send.type_only(term, args.target, args.strokes)
    return f"Command sent to pane {args.pane_id}: {clip(args.command).text}"


class Read(OnPane):
    """The arguments of `read_terminal_output`."""

    lines: int = Field(_USUAL_LINES, le=10**9, description="Lines of scrollback to add; negative for none.")


@alias(Risk.READ, SHOWS_SCREENS, READS_SCREENS)
async def read_terminal_output(term: Terminal, args: Read) -> str:
    """Read the active pane's screen and the end of its scrollback, as plain text."""
    history = max(args.lines or _USUAL_LINES, 0)
    return await capture(term, args.target, history, only_new=False, ansi=False) or "(empty output)"


class Control(OnPane):
    """The arguments of `send_control_character`."""

    typed_arguments = ("character",)
    character: str = Field(description=f"The letter to press with Ctrl: one of {' '.join(_CONTROL_LETTERS)}.")

    @field_validator("character")
    @classmethod
    def _known(cls, character: str) -> str:
        if character not in {*_CONTROL_LETTERS, *_CONTROL_LETTERS.upper()}:
            raise ValueError(f"must be one of {' '.join(_CONTROL_LETTERS)}")
        return character.lower()  # so that a rule on one case holds for the other

    @property
    def strokes(self) -> send.Strokes:
        return send.key_strokes([f"C-{self.character}"])


@alias(Risk.EXECUTE, "A control key can stop a program, or end a shell.")
async def send_control_character(term: Terminal, args: Control) -> str:
    """Press Ctrl and a letter in the active pane: c interrupts, d ends input, z suspends."""
    await send.type_only(term, args.target, args.strokes)
    return f"Sent control character: Ctrl+{args.character.upper()}"


@alias(Risk.READ, SHOWS_NAMES, LISTS)
async def list_panes(term: Terminal, args: Args) -> str:
    """List all panes in a table, each with its number, size, title and folder."""
    return _table(await PaneTree.of(term))


class Switch(OnPane):
    """The arguments of `switch_pane`."""

    pane_id: PaneNumber


@alias(Risk.WRITE, MOVES_FOCUS)
async def switch_pane(term: Terminal, args: Switch) -> str:
    """Make a pane the active one of its window, and the one that your later reads and writes go to."""
    await tree.choose(term, args._pane)
    return f"Switched to pane {args.pane_id}"


def _table(whole: PaneTree, *above: str) -> Listing:
    rows = [_COLUMNS, *(tuple(map(one_line, _row(surface.pane))) for surface in whole.visible)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = Listing("\n".join([*above, *(" ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]))
    table.ids = tuple(id_ for each in whole.visible for id_ in _ids(each.pane))
    return table


def _ids(pane: Pane) -> tuple[str, ...]:
    return pane.session_id, pane.window_id, pane.id


def _row(pane: Pane) -> tuple[str, ...]:
    numbers = (each[1:] for each in _ids(pane))
    return *numbers, pane.session, f"{pane.width}x{pane.height}", pane.title or pane.command, pane.cwd


TOOLS = (
    write_to_terminal,
    write_to_specific_pane,
    read_terminal_output,
    send_control_character,
    list_panes,
    switch_pane,
)
