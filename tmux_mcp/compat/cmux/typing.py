"""Types into one surface, or into many."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any

import anyio
from pydantic import Field, PrivateAttr

from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import keys, replies
from tmux_mcp.compat.cmux.arguments import AnyWorkspace, OnTerminal, Placed, SurfaceRef, terminal_only
from tmux_mcp.compat.cmux.refs import ref
from tmux_mcp.errors import Ability, BadInput, Step, TmuxMcpError
from tmux_mcp.model import Risk, Submission, Target
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.caller import hosts_caller
from tmux_mcp.terminal.fleet import broadcasting
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.input.send import Strokes
from tmux_mcp.terminal.output.clipping import clip
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args, Items, Name, Text
from tmux_mcp.tools.reasons import TYPES, TYPES_IN_MANY
from tmux_mcp.tools.tool import as_json

_PRESSES = "Keys can submit a command, or stop a program."
_MOST_PAUSE_SECONDS = 30.0

Typed = Annotated[Text, Field(description="Typed exactly; a line end presses Enter.")]
Key = Annotated[Name, Field(description="Such as enter, escape, tab, up or ctrl+c.")]


async def _type(term: Terminal, args: Placed) -> str:
    assert args.strokes
    await send.type_only(term, args.target, args.strokes)
    return replies.ok(args.here)


class Send(OnTerminal):
    """The arguments of `cmux_send`."""

    typed_arguments = ("text",)
    text: Typed

    @property
    def strokes(self) -> Strokes:
        return keys.text_strokes(self.text, enter=False)


@alias(Risk.EXECUTE, TYPES)
async def cmux_send(term: Terminal, args: Send) -> str:
    """Type text into a surface, with no Enter after it."""
    return await _type(term, args)


class Submit(Send):
    """The arguments of `cmux_send_submit`."""

    @property
    def strokes(self) -> Strokes:
        return keys.text_strokes(self.text, enter=True)


@alias(Risk.EXECUTE, TYPES)
async def cmux_send_submit(term: Terminal, args: Submit) -> str:
    """Type text into a surface and press Enter, without waiting for a response."""
    await _type(term, args)
    return as_json({"sent": clip(args.text).text, "submitted": True, "surface": ref("surface", args.here)})


class SendKey(OnTerminal):
    """The arguments of `cmux_send_key`."""

    typed_arguments = ("key",)
    key: Key

    @property
    def strokes(self) -> Strokes:
        return keys.key_strokes(self.key)


@alias(Risk.EXECUTE, _PRESSES)
async def cmux_send_key(term: Terminal, args: SendKey) -> str:
    """Press one key in a surface."""
    return await _type(term, args)


class SendPanel(Placed):
    """The arguments of `cmux_send_panel`."""

    typed_arguments = ("text",)
    panel: Name = Field(description="Surface or pane ref, such as surface:3.")
    text: Typed
    workspace: AnyWorkspace = None

    async def locate(self, term: Terminal) -> Surface:
        return terminal_only(self.find(self.panel, "surface"))

    @property
    def strokes(self) -> Strokes:
        return keys.text_strokes(self.text, enter=False)


@alias(Risk.EXECUTE, TYPES)
async def cmux_send_panel(term: Terminal, args: SendPanel) -> str:
    """Type text into the surface that a ref names, with no Enter after it."""
    return await _type(term, args)


class ToMany(Placed):
    """Arguments of a call that types into several surfaces; `plan` says what each gets."""

    workspace: AnyWorkspace = None

    _inputs: list[tuple[Surface, Strokes]] = PrivateAttr(default_factory=list)

    @abstractmethod
    async def plan(self, term: Terminal) -> list[tuple[Surface, Strokes]]: ...

    async def locate(self, term: Terminal) -> Surface | None:
        self._inputs = await self.plan(term)
        self._others += [terminal_only(surface) for surface, _ in self._inputs]
        for surface in self._others:
            await targets.refuse_own_pane(term, surface.pane, "Nothing was typed anywhere. Leave it out.")
        return None

    async def everyone(self, term: Terminal) -> list[Surface]:
        surfaces = self._pane_tree.window((await self.active_in(term, self.workspace)).pane)
        found = [each for each in surfaces if each.kind == "terminal" and not await hosts_caller(term, each.pane)]
        if not found:
            raise BadInput(
                "That workspace has no terminal besides this agent's own.",
                next_steps=[Step("name another, from ", Ability.LIST_PANES, otherwise="name another")],
            )
        return found

    @property
    def submissions(self) -> tuple[Submission, ...]:
        return ()

    @property
    def strokes_by_pane(self) -> Mapping[str, Strokes]:
        by_pane: dict[str, list[Strokes]] = {}
        for surface, strokes in self._inputs:
            by_pane.setdefault(surface.pane.id, []).append(strokes)
        return {pane_id: send.in_turn(each) for pane_id, each in by_pane.items()}


async def _broadcast(term: Terminal, args: ToMany, **more: Any) -> str:
    panes = {each.pane.id: each.pane for each in args.others}
    failures = await broadcasting.broadcast(term, panes, args.strokes_by_pane)
    failed = [
        {"surface": ref("surface", panes[each]), "error": term.explain(error)}
        for each, error in failures.items()
        if error
    ]
    reply = {"sent_to": len(panes) - len(failed), "total": len(panes), **more}
    return replies.unless_failed(reply | {"failures": failed} if failed else reply, failed)


class Broadcast(ToMany):
    """The arguments of `cmux_broadcast`."""

    typed_arguments = ("text",)
    text: Typed

    async def plan(self, term: Terminal) -> list[tuple[Surface, Strokes]]:
        return [(each, keys.text_strokes(self.text, enter=True)) for each in await self.everyone(term)]


@alias(Risk.EXECUTE, TYPES_IN_MANY)
async def cmux_broadcast(term: Terminal, args: Broadcast) -> str:
    """Type text and press Enter in every terminal of a workspace, except this agent's own."""
    return await _broadcast(term, args, text=clip(args.text).text)


class SubmitSome(Broadcast):
    """The arguments of `cmux_send_submit_some`."""

    surface_refs: Items[Name] = Field(min_length=1, max_length=500, description="Surface refs.")

    async def everyone(self, term: Terminal) -> list[Surface]:
        found = (self.find(name, "surface") for name in self.surface_refs)
        return list({each.pane.id: each for each in found}.values())


@alias(Risk.EXECUTE, TYPES_IN_MANY)
async def cmux_send_submit_some(term: Terminal, args: SubmitSome) -> str:
    """Type text and press Enter in the listed surfaces."""
    return await _broadcast(term, args, text=clip(args.text).text)


class SendEach(ToMany):
    """The arguments of `cmux_send_each`."""

    typed_arguments = ("texts",)
    texts: Items[Text] = Field(
        min_length=1, description="One for each terminal, in the order in which they are listed."
    )

    async def plan(self, term: Terminal) -> list[tuple[Surface, Strokes]]:
        surfaces = await self.everyone(term)
        if len(self.texts) > len(surfaces):
            raise BadInput(f"There are {len(self.texts)} texts for {len(surfaces)} terminals. Give no more than that.")
        return [(each, keys.text_strokes(text, enter=True)) for each, text in zip(surfaces, self.texts, strict=False)]


@alias(Risk.EXECUTE, TYPES_IN_MANY)
async def cmux_send_each(term: Terminal, args: SendEach) -> str:
    """Type a different text, then Enter, into each terminal of a workspace, except this agent's own."""
    return await _broadcast(term, args)


class KeyToAll(ToMany):
    """The arguments of `cmux_send_key_all`."""

    typed_arguments = ("key",)
    key: Key

    async def plan(self, term: Terminal) -> list[tuple[Surface, Strokes]]:
        return [(each, keys.key_strokes(self.key)) for each in await self.everyone(term)]


@alias(Risk.EXECUTE, _PRESSES)
async def cmux_send_key_all(term: Terminal, args: KeyToAll) -> str:
    """Press one key in every terminal of a workspace, except this agent's own."""
    return await _broadcast(term, args, key=args.key)


class Assignment(Args):
    """One surface, and the text to type into it."""

    surface: SurfaceRef
    text: Typed


class Orchestrate(ToMany):
    """The arguments of `cmux_orchestrate`."""

    typed_arguments = ("assignments",)
    assignments: Items[Assignment] = Field(min_length=1, max_length=100, description="In the order to send them.")
    delay_ms: int = Field(
        500, ge=0, le=10**9, description="The pause between two. All pauses together take at most 30 s."
    )

    async def plan(self, term: Terminal) -> list[tuple[Surface, Strokes]]:
        return [(self.find(each.surface, "surface"), keys.text_strokes(each.text, True)) for each in self.assignments]


@alias(Risk.EXECUTE, TYPES_IN_MANY)
async def cmux_orchestrate(term: Terminal, args: Orchestrate) -> str:
    """Give each of several surfaces its own text and Enter, one after another."""
    results: list[replies.Record] = []
    for surface, strokes in args._inputs:
        await anyio.sleep(min(args.delay_ms / 1000, _MOST_PAUSE_SECONDS / len(args._inputs)) if results else 0)
        results.append({"surface": ref("surface", surface), "sent": False})
        try:
            await send.type_only(term, Target(surface.pane.id), strokes)
            results[-1]["sent"] = True
        except TmuxMcpError as error:
            results[-1]["error"] = term.explain(error)
    sent = sum(result["sent"] for result in results)
    reply = {"total": len(results), "sent": sent, "failed": len(results) - sent, "results": results}
    return replies.unless_failed(reply, results)


TOOLS = (
    cmux_send,
    cmux_send_submit,
    cmux_send_key,
    cmux_send_panel,
    cmux_broadcast,
    cmux_send_submit_some,
    cmux_send_each,
    cmux_send_key_all,
    cmux_orchestrate,
)
