"""Tools for tmux's options, environment, hooks and buffers."""

import re
import shlex
from typing import Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from tmux_mcp.backends.layout import Scope, Setting
from tmux_mcp.errors import Ability, BadInput, NotFound, Step
from tmux_mcp.model import Pane, Reading, Report, Risk, Submission, Target
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.output.clipping import clip
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import MOST_TEXT_BYTES, Args, AtWork, Awaiting, InWindow, Name, SomeText, Text
from tmux_mcp.tools.tool import as_json, tool

# Options that only change how tmux looks or feels. Any other may run a command, or end sessions.
_HARMLESS_OPTION = re.compile(
    r"mouse|status|status-(?:position|interval|justify|left|right|left-length|right-length|keys)|[\w-]+-style"
    r"|(?:pane-)?base-index|history-limit|renumber-windows|mode-keys|monitor-\w+|visual-\w+|escape-time"
    r"|pane-border-(?:status|lines)|automatic-rename|allow-rename|aggressive-resize|main-pane-\w+|remain-on-exit"
)
_HARMLESS_VALUE = re.compile(r"(?:[\w ,=%.:-]|#[0-9a-fA-F]{6}\b)*")


class Scoped(InWindow):
    """Arguments that say where a setting applies: globally, or to a session, window or pane."""

    scope: Scope | None = Field(None, description="Default: that of the target; with no target, global.")

    _scope: Scope = PrivateAttr("global")

    @model_validator(mode="after")
    def _settle_scope(self) -> Self:
        """Now, before the gate pins the target to a pane."""
        implied: Scope = "pane" if self.pane_id else "window" if self.window_id else "session"
        targeted = self.target != Target()
        self._scope = self.scope or (implied if targeted else "global")
        if targeted == (self._scope in ("server", "global")):
            raise ValueError("the server and global scopes take no target, and the others need one")
        return self

    async def place(self, term: Terminal) -> tuple[Scope, Pane | None]:
        return self._scope, None if self.target == Target() else await targets.find_pane(term, self.target)


class Show(Scoped):
    """The arguments of `tmux_show`."""

    kind: Setting = Field("options", description="The environment is a session's, or global.")
    name: Name | None = Field(None, description="Only this one; for an option, also if inherited.")


@tool(Risk.READ, "Shows tmux's settings and environment, which may hold secrets.")
async def tmux_show(term: Terminal, args: Show) -> str:
    """Read tmux options, environment variables or hooks."""
    shown = await term.backend.layout.show(args.kind, *await args.place(term), args.name)
    return clip("\n".join(line for line in shown.splitlines() if args.kind != "hooks" or " " in line)).text


class Set(Scoped):
    """The arguments of `tmux_set`."""

    name: Name = Field(description="The option or variable.")
    value: Text | None = Field(None, description="Leave out to unset.")
    kind: Literal["option", "environment"] = Field("option", description="The environment is for new panes.")

    @property
    def submissions(self) -> tuple[Submission, ...]:
        value = self.value or ""
        if self.kind == "environment":
            # The classifier knows which variables make a program run something.
            return Submission(f"{self.name}={shlex.quote(value)} true", Reading.SCRIPT), Submission(
                value, Reading.STRAY
            )
        harmless = _HARMLESS_OPTION.fullmatch(self.name) and _HARMLESS_VALUE.fullmatch(value)
        return () if harmless else _may_run(value)


def _may_run(value: str) -> tuple[Submission, ...]:
    """tmux may run the value, a quoted part or a #(...) of it, as its own command or a shell's."""
    inner = [next(filter(None, found), "") for found in re.findall(r"""#\(([^)]*)\)|'([^']*)'|"([^"]*)\"""", value)]
    texts = ["tmux set-option", value, f"tmux {value}", *inner[:50]]
    return (Submission(value, Reading.UNREADABLE), *(Submission(text, Reading.STRAY) for text in texts))


@tool(Risk.EXECUTE, "An option or variable can make tmux, or the next shell, run a command.")
async def tmux_set(term: Terminal, args: Set) -> str:
    """Set or unset a tmux option or environment variable."""
    scope, pane = await args.place(term)
    if args.kind == "option":
        await term.backend.layout.set_option(scope, pane, args.name, args.value)
    else:
        await term.backend.layout.set_environment(pane, args.name, args.value)
    where = scope if args.kind == "option" or pane is None else "session"
    return f"{'Unset' if args.value is None else 'Set'} the {where} {args.kind} {args.name}."


class ReadBuffer(Args):
    """The arguments of `tmux_read_buffer`."""

    name: Name | None = Field(None, description="Leave out to list them.")


@tool(Risk.READ, "Shows what the person copied, in any session, passwords included.")
async def tmux_read_buffer(term: Terminal, args: ReadBuffer) -> str:
    """List the paste buffers, or read one."""
    if args.name:
        return clip(term.mask(await _buffer(term, args.name))).text
    return as_json([{"name": buffer.name, "size": buffer.size} for buffer in await term.backend.layout.buffers()])


class WriteBuffer(Args):
    """The arguments of `tmux_write_buffer`."""

    typed_arguments = ("text",)  # it may be pasted at a password prompt
    name: Name = Field(description="One of that name is replaced.")
    text: SomeText | None = Field(None, description="Leave out to delete the buffer.")


@tool(Risk.WRITE, "Replaces or deletes text that the person may paste.")
async def tmux_write_buffer(term: Terminal, args: WriteBuffer) -> str:
    """Put text in a named paste buffer, or delete one."""
    await term.backend.layout.write_buffer(args.name, args.text)
    return f"{'Set' if args.text else 'Deleted'} buffer {args.name!r}."


class Paste(Awaiting, AtWork):
    """The arguments of `tmux_paste`."""

    typed_arguments = ("text",)
    text: SomeText | None = Field(None, description="The text to paste.")
    buffer: Name | None = Field(None, description="Or else the name of a paste buffer.")

    _strokes: send.Strokes | None = PrivateAttr(None)

    async def prepare(self, term: Terminal) -> None:
        """The buffer is read once, so that what was judged is what is pasted."""
        await super().prepare(term)
        if (self.text is None) == (self.buffer is None):
            raise BadInput("Give text or buffer, and not both.")
        content = self.text or await _buffer(term, self.buffer or "")
        if len(content.encode()) > MOST_TEXT_BYTES:
            raise BadInput(f"Buffer {self.buffer!r} is over the limit of 1 MB. Use a file instead.")
        self._strokes = lambda pane: send.pasted(term, pane, content)

    @property
    def strokes(self) -> send.Strokes | None:
        return self._strokes


@tool(Risk.EXECUTE, "Text pasted at a shell or REPL can run as a command.")
async def tmux_paste(term: Terminal, args: Paste) -> Report:
    """Paste text or a buffer. A program that asked for it gets one bracketed block, with no auto-indent."""
    assert args.strokes
    return await send.type_and_answer(args.sized(term), args.target, args.strokes, args.timeout, args.pattern)


async def _buffer(term: Terminal, name: str) -> str:
    if name not in {buffer.name for buffer in await term.backend.layout.buffers()}:
        raise NotFound(
            f"Buffer {name!r} not found.",
            next_steps=[Step("list them with ", Ability.LIST_BUFFERS, otherwise="name another")],
        )
    return await term.backend.layout.read_buffer(name)


TOOLS = (tmux_show, tmux_set, tmux_read_buffer, tmux_write_buffer, tmux_paste)
