"""Refuses, once, each id that a client got before tmux restarted."""

import threading
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread

from tmux_mcp.backends.visit import Run, Visit, current_visit, stamp_of
from tmux_mcp.errors import Ability, Denied, NotFound, Step, TmuxMcpError, TmuxRestarted
from tmux_mcp.gate import mentions
from tmux_mcp.store.known_ids import KnownIds
from tmux_mcp.terminal.pane.settling import end_with_closed_pane
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.tool import Reply, Tool

_IDS_SHOWN = 20


class Restarts:
    """Knows which ids each client has, and from which run of tmux."""

    def __init__(self) -> None:
        self.socket: str | None = None  # as tmux names it, once it has answered
        self.stamp: str | None = None  # of the run that answered last
        self._clients: dict[tuple[str, str], KnownIds] = {}
        self._loading = threading.Lock()

    @asynccontextmanager
    async def checking(
        self, term: Terminal, client_name: str, tool: Tool, raw: Mapping[str, Any]
    ) -> AsyncIterator["IdCheck"]:
        """The refusal takes the place of whatever the tool made of it."""
        check = IdCheck(self, term, client_name, tool, raw)
        try:
            with nullcontext() if check.is_step else check.visit.in_progress():
                yield check
        except (Denied, anyio.get_cancelled_exc_class()):  # the client hears of no restart, so no refusal is used up
            if not check.visit.refused:
                await check.settle()
            raise
        except Exception as error:
            if not check.visit.refused:
                check.failed(error)
                await check.settle()
                raise
        if check.visit.refused:
            raise await check.refusal()
        await check.settle()

    def ids_of(self, term: Terminal, client_name: str) -> KnownIds:
        assert self.socket is not None
        client = term.client, client_name
        with self._loading:
            if client not in self._clients:
                self._clients[client] = KnownIds(term.state_folder(), self.socket, _working_folder(), *client)
            return self._clients[client]

    async def close_old_streams(self, term: Terminal, run: Run) -> None:
        """One that lags would pass for the new pane's."""
        previous, self.stamp = self.stamp, run.stamp
        for watch in list(term.watches.values()) if previous != run.stamp else ():
            pane = watch.last_screen.pane if watch.last_screen else watch.checked_for_typing
            if pane and stamp_of(pane.server_pid, pane.server_started) != run.stamp:
                await end_with_closed_pane(watch)


class IdCheck:
    """The ids that one call names and gives."""

    def __init__(
        self, restarts: Restarts, term: Terminal, client_name: str, tool: Tool, raw: Mapping[str, Any]
    ) -> None:
        self._restarts, self._term, self._client_name, self._tool = restarts, term, client_name, tool
        self._named = mentions.named_in(raw)
        self._claims: dict[str, str] | None = None
        self._about_jobs = raw.get("job") is not None or tool.name == Ability.LIST_JOBS.value
        self._used, self._given = set(self._named), set[str]()
        # A batch's steps share its visit: what one step lists has not reached the client when the next runs.
        outer = current_visit()
        self.is_step, self.visit = outer is not None, outer or Visit(self._first_sight)
        if restarts.socket is not None:
            self._claim()

    def replied(self, reply: Reply) -> Reply:
        self._given = mentions.given_by(reply, self._tool.risk)
        return reply

    def failed(self, error: Exception) -> None:
        self._given = mentions.given_by_error(error) if isinstance(error, TmuxMcpError) else set()
        if isinstance(error, NotFound):  # an id that named nothing has no meaning to lose
            self._used = set()

    async def settle(self) -> None:
        if run := self.visit.run:
            known, given = self._restarts.ids_of(self._term, self._client_name), self._given
            # A job outlives tmux, so its reply may name a pane of an earlier run.
            ids = [*self._used, *(given - known.stamps.keys() if self._about_jobs else given)]
            await self._remember(run, ids if run.gives_ids or given else [])

    async def refusal(self) -> TmuxRestarted:
        run = self.visit.run
        assert run
        old = [id_ for id_, stamp in (self._claims or {}).items() if stamp != run.stamp]
        await self._remember(run, old)
        look_up = Ability.LIST_WINDOWS if old and not any(id_[0] == "%" for id_ in old) else Ability.LIST_PANES
        again = "find out what exists now, then call again"
        steps = [Step("see ", look_up, " for what exists now, then call again", otherwise=again)]
        if self.visit.interrupted or not old:
            cause = "tmux restarted during this call. The panes from before are gone, and the new ones were left alone."
            return TmuxRestarted(cause, next_steps=steps)
        names = ", ".join(self._named[id_] for id_ in old[:_IDS_SHOWN])
        names += f" and {len(old[_IDS_SHOWN:])} more" if old[_IDS_SHOWN:] else ""
        return TmuxRestarted(
            f"tmux restarted since you got {names}, so nothing was done. "
            "What you meant is gone, and an id from before may now mean something else.",
            next_steps=steps,
        )

    def _first_sight(self, run: Run) -> None:
        """A new server learns only here whose ids to load. It knows no pane yet, so its first batch is a look."""
        if self._restarts.socket is None:
            self._restarts.socket = run.socket
        if self._claims is None:
            self._claim()

    def _claim(self) -> None:
        stamps = self._restarts.ids_of(self._term, self._client_name).stamps
        self._claims = {id_: stamps[id_] for id_ in self._named if id_ in stamps}
        self.visit.claimed |= set(self._claims.values())

    async def _remember(self, run: Run, ids: list[str]) -> None:
        known = self._restarts.ids_of(self._term, self._client_name)
        if run.stamp == self._restarts.stamp and all(known.stamps.get(id_) == run.stamp for id_ in ids):
            return
        with anyio.CancelScope(shield=True):
            await known.learn(dict.fromkeys(ids, run.stamp))
            if not self.is_step:
                await self._restarts.close_old_streams(self._term, run)


def _working_folder() -> str:
    with suppress(OSError):
        return str(Path.cwd())
    return ""
