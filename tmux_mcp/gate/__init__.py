"""The one path that every call takes: parse, resolve the pane, decide, approve, charge, run, redact, audit."""

import difflib
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import anyio

from tmux_mcp.backends.descriptors import shortage_explained
from tmux_mcp.compat.advice import family_of, tool_names
from tmux_mcp.errors import BackendFailure, BadInput, TmuxMcpError, ToolNames
from tmux_mcp.gate.finish import clearing_denied_line, errors_worded, finished
from tmux_mcp.gate.places import RemoteFolders, TypingWitness
from tmux_mcp.gate.resolve import resolve
from tmux_mcp.gate.restarts import Restarts
from tmux_mcp.model import Answer
from tmux_mcp.policy.model import Action
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.tool import Png, Tool

if TYPE_CHECKING:
    from tmux_mcp.policy.approvals import Channel, Question
    from tmux_mcp.policy.guard import Guard

CALL_SECONDS = 50.0  # clients give up at 60
_OVERRUN_SECONDS = 5.0


@dataclass(frozen=True)
class Caller:
    """The client that makes a call, and the way to ask its person for approval."""

    id: str  # owns jobs, read positions and limits
    name: str  # for the audit log
    ask: "Channel | None" = None  # reaches the person through the client
    asks_by_retry: bool = False
    program: str = field(default="", kw_only=True)  # as the client names itself, also where a token gives `name`


@dataclass(frozen=True)
class Gate:
    """Takes each call to its tool, past the policy and the audit log if there are any."""

    tools: Mapping[str, Tool]
    terminal: Terminal
    guard: "Guard | None" = None  # None with neither a policy nor an audit log
    other_terminal: Terminal | None = None  # what the borrowed names drive, unless that is tmux
    restarts: Restarts = field(default_factory=Restarts, kw_only=True, compare=False, repr=False)
    remote_folders: RemoteFolders = field(default_factory=RemoteFolders, kw_only=True, compare=False, repr=False)

    def listed(self) -> list[Tool]:
        policy = self.guard and self.guard.policy
        return [tool for tool in self.tools.values() if not (policy and policy.hides(tool.name))]

    async def call(self, caller: Caller, name: str, raw: dict[str, Any], deadline: float | None = None) -> str | Png:
        called = "" if deadline else name  # a step within a call is not what the client shows
        deadline = deadline or time.monotonic() + CALL_SECONDS
        borrowed = name in self.tools and self.tools[name].borrowed
        term = self.other_terminal if borrowed and self.other_terminal else self.terminal
        term = replace(
            term,
            client=caller.id,
            client_program=caller.program,
            called_tool=called,
            deadline=deadline,
            dispatch=partial(self._step, caller, deadline),
            tool_names=partial(self._tool_names, name, borrowed),
        )
        mask = self.guard.mask if self.guard else str
        with (
            anyio.move_on_after(CALL_SECONDS + _OVERRUN_SECONDS),
            errors_worded(term.tool_names, mask),
            shortage_explained(),
        ):
            if self.guard:
                return await self._guarded(self.guard, term, caller, name, raw)
            tool = self.find(name)
            async with self.restarts.checking(term, caller.name, tool, raw) as ids:
                args = await tool.parse(term, raw)
                return finished(ids.replied(await tool.run(term, args)), args)
        raise BackendFailure(f"{name} ran out of time. Look at the pane before you repeat any input.")

    async def _guarded(
        self, guard: "Guard", term: Terminal, caller: Caller, name: str, raw: dict[str, Any]
    ) -> str | Png:
        from tmux_mcp.policy.guard import Call  # already loaded, with the guard

        with guard.recording(caller.name, name, raw) as entry, shortage_explained():
            term = replace(term, shows_session=guard.policy.shows_session, mask=guard.mask, vet=guard.vetting(entry))
            tool, known = self.find(name), self.remote_folders
            async with self.restarts.checking(term, caller.name, tool, raw) as ids:
                try:
                    action, args = await resolve(term, tool, await tool.parse(term, raw), known)
                except TmuxMcpError:
                    guard.refuse_outright(entry, name, tool.risk)
                    raise

                async def as_now() -> Action:
                    return replace((await resolve(term, tool, args, known))[0], arguments=action.arguments)

                witnessed = replace(term, witness=TypingWitness(term, guard, entry, args, known))
                call = Call(action, partial(tool.run, witnessed, args), as_now)
                in_terminal: Channel = partial(_ask_in_terminal, term)
                channels = [caller.ask, in_terminal] if caller.ask else [in_terminal]
                async with clearing_denied_line(term, action, args):
                    reply = ids.replied(await guard.carry_out(entry, caller.id, call, channels, term.deadline))
                    return finished(reply, args, guard.mask if guard.redacts else None)

    def _tool_names(self, name: str, borrowed: bool) -> ToolNames:
        """The tools that an error may advise: those that are listed, and drive the same terminal as the call."""
        usable = {tool.name for tool in self.listed() if tool.borrowed == borrowed or not self.other_terminal}
        return tool_names(family_of(name, borrowed=borrowed), usable)

    async def _step(self, caller: Caller, deadline: float, name: str, raw: dict[str, Any]) -> str | Png:
        """A call within a call. A client that asks by repeating the call would repeat the steps before it too."""
        return await self.call(replace(caller, ask=None) if caller.asks_by_retry else caller, name, raw, deadline)

    async def close(self) -> None:
        try:
            for term in filter(None, (self.other_terminal, self.terminal)):
                await term.close()
        finally:
            if self.guard:
                self.guard.close()

    def find(self, name: str) -> Tool:
        if name not in self.tools:
            names = [tool.name for tool in self.listed()]
            close = difflib.get_close_matches(name[:80], names, n=1)
            guess = f"Did you mean {close[0]}?" if close else f"The tools are {', '.join(names)}."
            raise BadInput(f"Unknown tool {name[:80]!r}. {guess}")
        return self.tools[name]


async def _ask_in_terminal(term: Terminal, question: "Question", seconds: float) -> Answer | None:
    return await term.backend.ask_person(question.text(), seconds)
