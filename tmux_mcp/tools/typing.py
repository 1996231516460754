"""Tools that type text and press keys."""

from pydantic import Field

from tmux_mcp.model import Report, Risk, Status
from tmux_mcp.terminal import keys
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.input.text import as_needed, send_text
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import AtWork, Awaiting, Items, Text
from tmux_mcp.tools.reasons import TYPES
from tmux_mcp.tools.tool import tool


class SendText(Awaiting, AtWork):
    """The arguments of `tmux_send_text`."""

    typed_arguments = ("text",)
    text: Text = Field(description="Typed exactly; key names are not looked for.")
    enter: bool = Field(False, description="Press Enter after the text.")
    paste: bool | None = Field(
        None, description="true: as one paste; false: as keys. By default, as the program needs."
    )

    @property
    def strokes(self) -> send.Strokes:
        return send.text_strokes(self.text, self.enter)


@tool(Risk.EXECUTE, TYPES)
async def tmux_send_text(term: Terminal, args: SendText) -> Report:
    """Type text into a REPL, debugger, editor or prompt, and get the response. A block of code can go as it is;
    the reply comes at the next prompt.
    """
    term = args.sized(term)
    return await send_text(term, args.target, args.text, args.timeout, args.pattern, enter=args.enter, paste=args.paste)


class PressKeys(Awaiting, AtWork):
    """The arguments of `tmux_press_keys`."""

    typed_arguments = ("keys",)
    keys: Items[Text] = Field(
        min_length=1, max_length=10_000, description="tmux key names, such as C-c, Enter, Escape, Up, F5, q."
    )

    @property
    def strokes(self) -> send.Strokes:
        return send.key_strokes(self.keys)


@tool(Risk.EXECUTE, "Keys can type and submit a command, or stop a program.")
async def tmux_press_keys(term: Terminal, args: PressKeys) -> Report:
    """Press keys in order, and get what the pane printed in response."""
    return await send.type_and_answer(args.sized(term), args.target, args.strokes, args.timeout, args.pattern)


class SendKeys(AtWork):
    """The arguments of `tmux_send_keys`."""

    typed_arguments = ("keys",)
    keys: Text = Field(description="One key name (C-c, Up), or else text to type exactly.")
    literal: bool = Field(False, description="Do not press Enter afterwards.")

    @property
    def strokes(self) -> send.Strokes:
        if keys.is_key_name(self.keys):
            return send.key_strokes([self.keys] if self.literal else [self.keys, "Enter"])
        return send.text_strokes(self.keys, enter=not self.literal)


@tool(Risk.EXECUTE, TYPES)
async def tmux_send_keys(term: Terminal, args: SendKeys) -> Report:
    """Send text or one key, then Enter, without waiting for a response."""
    if "\n" in args.keys.rstrip("\n") or "\t" in args.keys.rstrip("\t"):  # as keys, a REPL would indent or complete it
        pane_id = await send.deliver_only(term, args.target, as_needed(term, args.keys, enter=not args.literal))
    else:
        pane_id = await send.type_only(term, args.target, args.strokes)
    response = term.watch(pane_id).responses.get(term.client)
    unsent = response.dialogue.unsent_lines if response and response.dialogue else 0
    return Report({"status": Status.SENT, "pane": pane_id, "unsent_lines": unsent or None})


TOOLS = (tmux_send_text, tmux_press_keys, tmux_send_keys)
