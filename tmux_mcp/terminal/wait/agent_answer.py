"""Reads a coding agent's whole answer: from the scrollback, or else by paging through the agent's own."""

import textwrap
import time
from dataclasses import dataclass

import anyio

from tmux_mcp.backends.protocol import ALL_HISTORY
from tmux_mcp.programs.face import AgentState, Face
from tmux_mcp.terminal import keys, timing
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.pane.events import Loss
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import agents, pages
from tmux_mcp.terminal.screen.state import Observation
from tmux_mcp.terminal.terminal import Terminal


@dataclass(frozen=True)
class Answer:
    """What an agent has drawn since a prompt."""

    text: str
    lost: Loss | None = None


async def read_answer(term: Terminal, watch: Watch, seen: Observation, turns: int) -> Answer | None:
    """Of the last `turns` prompts, which are 0 if this client gave none. None if the agent shows no prompt."""
    assert seen.agent and seen.agent.box and seen.agent.profile.face
    face, above = seen.agent.profile.face, seen.agent.box.above
    rows = agents.conversation(face, above)
    if not (seen.screen.pane.alternate_screen or seen.state.redrawn):
        lines = agents.plain((await term.backend.look(watch.pane_id, ALL_HISTORY)).lines)
        rows = agents.conversation(face, agents.above_last_box(face, lines))
        return _from(face, rows, turns, Loss.LEFT_THE_SCROLLBACK if turns else None)
    if pages.is_scrolled(face, above):
        return Answer(_tidy("\n".join(rows)), Loss.SCROLLED_AWAY)
    has_room, shown = not any(above[-2:]), pages.unpinned(face, rows)
    if agents.after_prompt(face, shown, max(turns, 1)) is not None or (has_room and not turns):
        return _from(face, [pages.TOP, *shown] if has_room else shown, turns, None)
    response = watch.responses.get(term.client)
    if term.vet and not (turns or (response and response.before)):  # the policy may allow it no key here
        return Answer(_tidy("\n".join(shown)), Loss.SCROLLED_AWAY)
    async with watch.input_lock.taken(seen.screen.pane, term.deadline):
        return await _Pager(term, watch, face, rows).read(turns)


def _from(face: Face, rows: list[str], turns: int, loss: Loss | None) -> Answer | None:
    """Prompts that were queued together may show as one."""
    for count in range(max(turns, 1), 0, -1):
        if (text := agents.after_prompt(face, rows, count)) is not None:
            return Answer(_tidy(text))
    return Answer(_tidy("\n".join(rows).lstrip(pages.TOP)), loss) if loss else None


def _tidy(text: str) -> str:
    return textwrap.dedent(text).strip("\n")


class _Pager:
    """Pages back to the prompt, and then forward again to leave the view as it was."""

    def __init__(self, term: Terminal, watch: Watch, face: Face, rows: list[str]) -> None:
        self._term, self._watch, self._face = term, watch, face
        self._observer, self._bottom = Observer(term, watch), rows
        self._shown: list[str] | None = rows

    async def read(self, turns: int) -> Answer | None:
        face, pressed, is_top = self._face, 0, False
        scroll = pages.Scroll(face, self._bottom)
        try:
            while agents.after_prompt(face, scroll.rows, max(turns, 1)) is None and not is_top:
                if time.monotonic() > self._term.deadline - timing.AGENT_REDRAWS:
                    break
                pressed, before = pressed + 1, self._shown
                await self._press("PageUp", 1)
                if self._shown is None:
                    break
                if not (is_top := self._shown == before):
                    scroll.add(self._shown)
        finally:
            with anyio.CancelScope(shield=True):
                if pressed > is_top:
                    await self._press("PageDown", pressed + 1, until=self._bottom)
        rows = [pages.TOP, *scroll.rows] if is_top else scroll.rows
        answer = _from(face, rows, turns, None if is_top and not turns else Loss.SCROLLED_AWAY)
        return Answer(answer.text, answer.lost or Loss.REPEATS) if answer and scroll.is_unsure else answer

    async def _press(self, key: str, times: int, until: list[str] | None = None) -> None:
        """Returns once the view has moved and come to rest, or the agent has had time to move it."""
        before, moved_at = self._shown, time.monotonic()
        give_up = moved_at + timing.AGENT_DEAF
        await self._term.backend.paste(self._watch.pane_id, keys.encode(key) * times)
        while time.monotonic() < give_up:
            await self._watch.changed(timing.RECHECK)
            self._observer.distrust_stream()
            seen, last = await self._observer.observe(), self._shown
            if not (seen and seen.agent) or seen.agent.state in (AgentState.ASKING, AgentState.WORKING):
                self._shown = None
                return
            self._shown = agents.conversation(self._face, seen.agent.box.above) if seen.agent.box else None
            has_arrived = self._shown == until if until else self._shown not in (before, None)
            if self._shown != last or (seen.is_catching_up and not has_arrived):
                moved_at = time.monotonic()
            if time.monotonic() - moved_at >= (timing.PAGE_DRAWN if has_arrived else timing.PAGE_STILL):
                return
