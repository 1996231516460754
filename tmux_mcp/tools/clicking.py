"""The tool that clicks in a full-screen program."""

from typing import Self

from pydantic import Field, model_validator

from tmux_mcp.model import Mouse, Report, Risk
from tmux_mcp.terminal import mouse
from tmux_mcp.terminal.input.click import Click, click
from tmux_mcp.terminal.input.send import Strokes
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import AtWork, Awaiting, Name
from tmux_mcp.tools.tool import tool


class ClickAt(Awaiting, AtWork):
    """The arguments of `tmux_click`."""

    typed_arguments = ("text",)
    text: Name | None = Field(None, description="Text on the screen to click. If it shows twice, add row.")
    row: int | None = Field(None, ge=1, description="From 1, as in cursor=.")
    column: int | None = Field(None, ge=1, description="From 1; with row, in place of text.")
    button: mouse.Button = Field("left", description="The wheel needs no place.")

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if self.text is not None:
            is_clear = bool(self.text.strip()) and self.column is None
        else:
            is_clear = bool(self.row and self.column) or (mouse.is_wheel(self.button) and self.row == self.column)
        if not is_clear:
            raise ValueError("give either some visible text, or both row and column")
        return self

    @property
    def strokes(self) -> Strokes:
        """For the policy, to which neither the place nor the encoding matters."""
        return lambda pane: [mouse.encode(self.button, 1, 1, Mouse.SGR)]


@tool(Risk.EXECUTE, "A click can choose whatever a program offers, such as deleting a file or ending a process.")
async def tmux_click(term: Terminal, args: ClickAt) -> Report:
    """Click or scroll in a program that takes the mouse (htop, fzf, lazygit), and get its screen."""
    wanted = Click(args.button, args.text, args.row, args.column)
    return await click(args.sized(term), args.target, wanted, args.timeout, args.pattern)


TOOLS = (tmux_click,)
