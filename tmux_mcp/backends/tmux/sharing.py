"""Lets batches that are waiting for a tmux client share one."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import anyio
import anyio.lowlevel

from tmux_mcp.backends.tmux.script import Command
from tmux_mcp.backends.visit import Visit, current_visit
from tmux_mcp.errors import BackendFailure, TmuxRestarted

_CLIENTS = 2
_MOST_COMMANDS = 200


@dataclass
class _Group:
    """Batches that go to tmux as one, with what came of each."""

    batches: list[tuple[Sequence[Command], Visit | None]] = field(default_factory=list)
    size: int = 0
    results: list[list[str] | Exception] = field(default_factory=list)
    done: anyio.Event = field(default_factory=anyio.Event)


class SharedClients:
    """Runs quick batches whose commands may fail unnoticed, on a few clients at most."""

    def __init__(self, batch: Callable[[Sequence[Command]], Awaitable[list[str]]]) -> None:
        self._batch = batch
        self._clients = anyio.Semaphore(_CLIENTS, fast_acquire=True)
        self._waiting: dict[frozenset[str], _Group] = {}  # by the run that they require

    async def run(self, commands: Sequence[Command]) -> list[str]:
        """A cancel waits for the answer, as others may depend on this task."""
        if self._clients.value:
            async with self._clients:
                return await self._batch(commands)
        await anyio.lowlevel.checkpoint_if_cancelled()
        visit = current_visit()
        required = visit.required() if visit else frozenset()
        group = self._waiting.get(required)
        if group is None or group.size + len(commands) > _MOST_COMMANDS:
            group = self._waiting[required] = _Group()
        place = len(group.batches)
        group.batches.append((commands, visit))
        group.size += len(commands)
        with anyio.CancelScope(shield=True):
            await (group.done.wait() if place else self._lead(group, required))
        if not group.results:
            raise BackendFailure("The request to tmux was cancelled. Try again.")
        if isinstance(result := group.results[place], Exception):
            raise result
        return result

    async def _lead(self, group: _Group, required: frozenset[str]) -> None:
        try:
            async with self._clients:
                self._close(group, required)
                group.results = await self._send(group, required)
        finally:
            self._close(group, required)
            group.done.set()

    def _close(self, group: _Group, required: frozenset[str]) -> None:
        if self._waiting.get(required) is group:
            del self._waiting[required]

    async def _send(self, group: _Group, required: frozenset[str]) -> list[list[str] | Exception]:
        together, outputs = Visit(), []
        together.claimed = required
        try:
            with together.in_progress():
                outputs = await self._batch([command for commands, _ in group.batches for command in commands])
        except TmuxRestarted:
            pass  # each call finds that out below
        except Exception as error:
            return [error] * len(group.batches)
        results: list[list[str] | Exception] = []
        for commands, visit in group.batches:
            own, outputs = outputs[: len(commands)], outputs[len(commands) :]
            try:
                if visit and together.run:
                    visit.saw(together.run)
                results.append(TmuxRestarted("tmux restarted.") if together.refused else own)
            except TmuxRestarted as error:
                results.append(error)
        return results
