"""Holds what every operation works with: a back end, shared state, and the current call's limits."""

import math
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import anyio

from tmux_mcp.backends.logs.protocol import logs_of
from tmux_mcp.backends.protocol import Backend
from tmux_mcp.errors import USUAL_TOOLS, TmuxMcpError, ToolNames
from tmux_mcp.model import Mask, Pane, Screen, Submission, Target
from tmux_mcp.store.scratch import Scratch
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.output.clipping import REPLY_CHARS
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.pane.history import History
from tmux_mcp.terminal.pane.jobs import Jobs
from tmux_mcp.terminal.pane.locks import LockFile
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen.foreign import MetShells

if TYPE_CHECKING:
    from tmux_mcp.backends.window_manager import WindowManager

Dispatch = Callable[[str, dict[str, Any]], Awaitable[str | bytes]]  # makes another call, through the gate


class Witness(Protocol):
    """Follows what a call types, for the policy and the audit log. It raises to keep input from being typed."""

    async def before_typing(self, screen: Screen) -> None:
        """`screen` is a look that was taken under the pane's input lock."""

    async def at_hooked_prompt(self, pane_id: str) -> None:
        """The prompt that will take the command is now fixed: the hooks refuse it at any later one."""

    def command_started(self) -> None:
        """A shell has taken the text, which therefore was no password."""


@dataclass(frozen=True)
class Terminal:
    """One terminal program as a call sees it.

    It is built once. Each call gets a copy with its own client, deadline and view; the rest is shared.
    """

    backend: Backend
    scratch: Scratch
    spool: Spool
    state_folder: Callable[[], Path]  # looked up only when needed
    agents: Mapping[str, str]  # the person's own, each with its command
    hold_seconds: float = timing.HOLD_SECONDS
    jobs: Jobs = field(default_factory=Jobs)
    watches: dict[str, Watch] = field(default_factory=dict)
    last_reads: dict[tuple[str, str], Screen] = field(default_factory=dict)  # by client and pane
    creation_lock: anyio.Lock = field(default_factory=anyio.Lock)

    client: str = ""
    deadline: float = math.inf  # on the monotonic clock
    shows_session: Callable[[str], bool] = lambda name: True
    mask: Mask = str  # for text that is searched or paged, before it is cut into pieces
    vet: Callable[[Sequence[Submission]], None] | None = None  # raises to keep lines from being submitted
    dispatch: Dispatch | None = None

    _: KW_ONLY
    witness: Witness | None = None
    client_program: str = ""  # as the client names itself
    called_tool: str = ""  # empty where it is not known
    project_root: str | None = None  # where cmux's launchers start
    default_panes: dict[str, Pane] = field(default_factory=dict)  # by client, for the tools that have one
    given_history: History | None = None  # by default, one that stores nothing
    locks: LockFile = field(default_factory=LockFile)
    max_chars: int = REPLY_CHARS  # of a reply to a run, a wait or typing
    met_shells: MetShells = field(default_factory=MetShells)
    tool_names: Callable[[], ToolNames] = lambda: USUAL_TOOLS  # the caller's; looked up only when something fails

    def __post_init__(self) -> None:
        if self.given_history is None:
            history = History(self.jobs, self.spool, self.scratch, logs_of(self.backend), self.state_folder)
            object.__setattr__(self, "given_history", history)

    @property
    def history(self) -> History:
        assert self.given_history
        return self.given_history

    @property
    def windows(self) -> "WindowManager":
        return self.backend.desk

    def watch(self, pane_id: str) -> Watch:
        if pane_id not in self.watches:
            forget = partial(self.watches.pop, pane_id, None)
            self.watches[pane_id] = Watch(self.backend, pane_id, self.hold_seconds, self.locks, forget, self.history)
        return self.watches[pane_id]

    def known_watch(self, target: Target) -> Watch | None:
        """Only for a pane that is named by its id alone. Any other name needs a look."""
        return self.watches.get(target.pane_id or "") if target == Target(target.pane_id) else None

    def explain(self, error: TmuxMcpError) -> str:
        """The error's text for this caller, to put in a reply that has a result for each pane or step."""
        return error.message(self.tool_names())

    def until(self, timeout: float) -> float:
        return min(time.monotonic() + timeout, self.deadline)

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            try:
                await self.history.flush()  # while the logs are still held, so that none is kept for a stored job
                async with anyio.create_task_group() as group:
                    for watch in self.watches.values():
                        group.start_soon(watch.close)
                await self.history.close()
            finally:
                await self.backend.close()
                self.scratch.remove()
                self.locks.close()
