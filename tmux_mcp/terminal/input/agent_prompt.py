"""Gives a coding agent a prompt, and sees that it is submitted.

No dialog takes a paste for an answer, and the key that submits is pressed only while the input box shows the text.
"""

import re
import time
from collections.abc import Awaitable, Callable, Sequence

from tmux_mcp.errors import Ability, PartlyDone, Refused, Step
from tmux_mcp.model import Screen
from tmux_mcp.programs.face import AgentState
from tmux_mcp.terminal import keys, timing
from tmux_mcp.terminal.input.bursts import as_paste
from tmux_mcp.terminal.input.preview import preview_input
from tmux_mcp.terminal.observer import Observer, pane_closed
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import agents, prompts
from tmux_mcp.terminal.screen.state import Observation
from tmux_mcp.terminal.terminal import Terminal

Deliver = Callable[[Terminal, Watch, Screen, Sequence[bytes]], Awaitable[None]]

KEYS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")  # text with one of these is meant as keys

_OPENS_A_MENU = re.compile(r"(?:(?:^|\s)[@$]\S*|\s/\S*|\\)\Z")  # or, like a backslash, makes Enter a line break
_MOST_PRESSES = 3
_TAIL_CHARS = 12
_LOOK = Step("see it with ", Ability.CAPTURE, otherwise="look at the pane")
_WAIT_AND_SEND = Step("wait for it with ", Ability.WAIT, ", and send it again", otherwise="send it again later")
_CANNOT_QUEUE = "is working, and would queue a placeholder instead of a text this long."


def refuse_at_dialog(seen: Observation) -> None:
    view = seen.agent
    if view and (view.state is AgentState.ASKING or (not (view.state or view.box) and seen.asks_the_person)):
        raise Refused(
            f"{view.profile.name} in pane {seen.screen.pane.id} is asking a question, which this text could answer. "
            "Nothing was typed.",
            next_steps=[_LOOK, Step("answer it on purpose with ", Ability.PRESS_KEYS, otherwise="")],
        )


def draws_its_input(seen: Observation) -> bool:
    """False for what is no coding agent, or one that reads at a plain prompt."""
    view, pane = seen.agent, seen.screen.pane
    if view is None or view.state or view.box:
        return view is not None
    reads_lines = seen.foreground is not None and seen.foreground.canonical
    return not reads_lines and (pane.alternate_screen or not prompts.before_cursor(seen.screen).strip())


class AgentPrompt:
    """One text on its way into a coding agent. Use it while holding the pane's input lock."""

    def __init__(self, term: Terminal, watch: Watch, seen: Observation, deliver: Deliver) -> None:
        assert seen.agent
        self._term, self._watch, self._seen, self._deliver = term, watch, seen, deliver
        self._profile, self._observer = seen.agent.profile, Observer(term, watch)
        self._who = f"{self._profile.name} in pane {watch.pane_id}"

    async def enter(self, text: str, *, submit: bool) -> None:
        await self._until_it_listens()
        before, face = self._seen, self._profile.face
        is_long = face and face.long_paste and re.match(face.long_paste, text)
        if submit and is_long and self._state is AgentState.WORKING:
            raise Refused(f"{self._who} {_CANNOT_QUEUE} Nothing was typed.", next_steps=[_WAIT_AND_SEND])
        await self._paste(text + " " * bool(submit and _OPENS_A_MENU.search(text)))
        if not await self._until(lambda: self._shows(text, before) or self._is_asking, idle=timing.AGENT_DEAF):
            raise PartlyDone(f"{self._who} has not shown the text, so it was not submitted.", next_steps=[_LOOK])
        if submit:
            await self._submit(text, before)
            if before.agent and before.agent.box:
                self._watch.told(self._term.client).prompts.append(text)
            await self._until(lambda: self._has_taken_it_up(before), idle=timing.AGENT_TAKES_UP)

    async def _until_it_listens(self) -> None:
        if not await self._until(lambda: self._state is not AgentState.STARTING, spare=timing.AGENT_DEAF):
            raise Refused(f"{self._who} is still starting. Nothing was typed.", next_steps=[_WAIT_AND_SEND])
        if self._box is None:  # perhaps only in the middle of a frame
            await self._until(lambda: self._box is not None or self._is_asking, most=timing.AGENT_REDRAWS)
        if self._seen.agent is None:
            raise Refused(f"{self._who} has ended. Nothing was typed.", next_steps=[_LOOK])
        refuse_at_dialog(self._seen)
        previous = self._watch.responses.get(self._term.client)
        if self._box and not self._box.is_empty and not (previous and previous.unsent_line):
            raise Refused(
                f"The input box of {self._who} is not empty, and the text would be joined to what is there. "
                "Nothing was typed.",
                next_steps=[_LOOK, Step("submit or clear that with ", Ability.PRESS_KEYS, otherwise="")],
            )

    async def _paste(self, text: str) -> None:
        paste = as_paste(text, wants_brackets=self._box is not None or self._watch.paste_mode.on)
        await self._deliver(self._term, self._watch, self._seen.screen, [paste])

    async def _submit(self, text: str, before: Observation) -> None:
        for _ in range(_MOST_PRESSES):
            await self._until_box_rests()
            if self._is_asking or not self._shows(text, before):
                raise PartlyDone(
                    f"{self._who} {'began to ask a question' if self._is_asking else 'put the text away'}, so the "
                    "text was not submitted. It may still be in the input box.",
                    next_steps=[_LOOK],
                )
            if await self._press():
                return
            if time.monotonic() >= self._term.deadline:
                break
        again = Step("press Enter with ", Ability.PRESS_KEYS, otherwise="")
        raise PartlyDone(f"The text is still in the input box of {self._who}.", next_steps=[_LOOK, again])

    async def _until_box_rests(self) -> None:
        """An Enter that comes right after a paste is taken for part of it."""
        while await self._input_changes():
            pass
        if self._box is None and self._profile.face:
            await self._until(lambda: self._box is not None or self._is_asking, most=timing.AGENT_REDRAWS)

    async def _input_changes(self) -> bool:
        drawn = self._input
        return await self._until(lambda: self._input != drawn, most=timing.BURST_PAUSE)

    async def _press(self) -> bool:
        """Whether the text has left the box."""
        term, watch, face, drawn, had_box = self._term, self._watch, self._profile.face, self._input, bool(self._box)
        if term.vet:
            preview = await preview_input(term, watch, keys.ENTER)
            term.vet(preview.submissions)
            watch.typed(preview.draft)
            await self._look()
            if self._is_asking:
                return False
        was_working = self._state is AgentState.WORKING
        if was_working and face and face.folded and self._box and re.search(face.folded, "\n".join(self._box.rows)):
            raise PartlyDone(
                f"{self._who} {_CANNOT_QUEUE} The text is still in its input box.",
                next_steps=[Step("once it is ready, press Enter with ", Ability.PRESS_KEYS, otherwise="")],
            )
        key = face.queue_key if face and face.queue_key and was_working else keys.ENTER
        await term.backend.paste(watch.pane_id, key)
        patience = timing.AGENT_DEAF if key.endswith(keys.ENTER) else timing.AGENT_REDRAWS
        if not await self._until(lambda: self._input != drawn or self._is_asking, idle=patience):
            return False

        def has_left() -> bool:
            return self._seen.agent is None or not had_box or bool(self._box and self._box.is_empty)

        await self._until(lambda: has_left() or self._is_asking, idle=timing.AGENT_REDRAWS)
        if was_working and not has_left() and self._is_asking:
            raise PartlyDone(
                f"{self._who} began to ask a question just then, so the text may not have been submitted.",
                next_steps=[_LOOK],
            )
        is_submitted = has_left() or self._is_asking or self._box is None  # a command may open a screen of its own
        if is_submitted and (response := watch.responses.get(term.client)):
            response.unsent_line = ""
        return is_submitted

    def _shows(self, text: str, before: Observation) -> bool:
        if box := self._box:
            earlier = before.agent and before.agent.box
            return not box.is_empty and not (earlier and (earlier.rows, earlier.cursor) == self._input)
        signs = ("".join(text.split())[-_TAIL_CHARS:], "[Pasted")
        now, then = ("".join("".join(each.view.rows).split()) for each in (self._seen, before))
        return self._state is None and any(now.count(sign) > then.count(sign) for sign in signs)

    def _has_taken_it_up(self, before: Observation) -> bool:
        """For a moment after the box has emptied, an agent still looks ready, with its last answer."""
        face, box, earlier = self._profile.face, self._box, before.agent and before.agent.box
        if self._seen.agent is None or self._state in (AgentState.WORKING, AgentState.ASKING) or not (face and earlier):
            return True
        if box is None:
            return False
        now, then = (agents.conversation(face, each.above) for each in (box, earlier))
        answer = agents.after_prompt(face, now[1:])
        ends = [[row for row in rows if row][-3:] for rows in (now, then)]
        return bool(answer) and ends[0] != ends[1] and answer != agents.after_prompt(face, then[1:])

    async def _until(
        self, holds: Callable[[], bool], *, most: float = timing.LAUNCH_READY, idle: float = 0, spare: float = 0
    ) -> bool:
        """With `idle`, gives up once the agent has had nothing to do for that long: a busy one may yet catch up."""
        give_up, busy_at = min(time.monotonic() + most, self._term.deadline - spare), time.monotonic()
        while not holds():
            now = time.monotonic()
            busy_at = now if self._seen.is_catching_up else busy_at
            if now >= give_up or (idle and now - busy_at >= idle):
                return False
            await self._watch.changed(timing.LAUNCH_POLL)
            await self._look()
        return True

    async def _look(self) -> None:
        self._observer.distrust_stream()
        if (seen := await self._observer.observe()) is None:
            raise pane_closed(self._watch.pane_id)
        self._seen = seen

    @property
    def _state(self) -> AgentState | None:
        return self._seen.agent.state if self._seen.agent else None

    @property
    def _is_asking(self) -> bool:
        return self._state is AgentState.ASKING

    @property
    def _box(self) -> agents.Box | None:
        return self._seen.agent.box if self._seen.agent else None

    @property
    def _input(self) -> object:
        """What changes when the input does."""
        pane = self._seen.screen.pane
        if box := self._box:
            return box.rows, box.cursor
        return prompts.whole_line(self._seen.view), pane.cursor_x, pane.cursor_y
