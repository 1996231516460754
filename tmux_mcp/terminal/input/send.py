"""Types exact text and presses keys."""

import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import anyio

from tmux_mcp.errors import Ability, BadInput, NotFound, Refused, Step
from tmux_mcp.model import Pane, Report, Screen, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import keys, targets, timing
from tmux_mcp.terminal.caller import shared_client
from tmux_mcp.terminal.input import agent_prompt, bursts
from tmux_mcp.terminal.input.preview import preview_input
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.pane import remote_shell
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import agents
from tmux_mcp.terminal.screen.state import Observation
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.loop import Wait
from tmux_mcp.terminal.wait.rules import Goal

Strokes = Callable[[Pane], Sequence[bytes]]  # arrow keys depend on the pane's mode
Delivering = Callable[[Watch, Screen], Awaitable[None]]  # types, while the pane's input is locked


@dataclass(frozen=True)
class Text:
    """Strokes that are text, which a coding agent must take as a prompt and not as the answer to a dialog."""

    text: str
    enter: bool
    is_for_many: bool = False  # so that not even one letter is meant for a dialog

    def __call__(self, pane: Pane) -> Sequence[bytes]:
        return [stroke for stroke in (self.text.encode(), keys.ENTER if self.enter else b"") if stroke]

    @property
    def lines(self) -> tuple[str, bool]:
        """The text without its last line end, and whether it had one."""
        body = re.sub(r"\r\n?", "\n", self.text) + "\n" * self.enter
        return body.removesuffix("\n"), body.endswith("\n")


@dataclass(frozen=True)
class InTurn:
    """Several strokes for one pane."""

    parts: Sequence[Strokes]

    def __call__(self, pane: Pane) -> Sequence[bytes]:
        return [stroke for part in self.parts for stroke in part(pane)]


def text_strokes(text: str, enter: bool) -> Strokes:
    return Text(text, enter)


def key_strokes(names: Sequence[str]) -> Strokes:
    for name in names:
        keys.encode(name)  # refuses an unknown name before any key is pressed
    return lambda pane: [keys.encode(name, application_keys=pane.application_keys) for name in names]


def in_turn(parts: Sequence[Strokes]) -> Strokes:
    return InTurn(parts)


def texts_in(strokes: Strokes) -> list[Text]:
    """Empty if any part is a key."""
    parts = strokes.parts if isinstance(strokes, InTurn) else [strokes]
    texts = [part for part in parts if isinstance(part, Text)]
    return texts if len(texts) == len(parts) else []


async def type_and_answer(
    term: Terminal, target: Target, strokes: Strokes, timeout: float, pattern: Pattern | None
) -> Report:
    return await deliver_and_answer(term, target, _typing(term, strokes), timeout, pattern)


async def deliver_and_answer(
    term: Terminal, target: Target, delivering: Delivering, timeout: float, pattern: Pattern | None
) -> Report:
    goal = Goal(term.until(timeout), pattern, give_up_when_quiet=None if pattern else timing.ANSWER_QUIET)
    watch = await _watch_for(term, target)
    await watch.take_up_jobs()
    jobs = list(watch.jobs)
    await _type(term, watch, delivering, look_first=True)
    return await Wait(term, watch, goal, jobs_in_pane=jobs).run()


async def type_only(term: Terminal, target: Target, strokes: Strokes) -> str:
    """Returns the pane's id."""
    return await deliver_only(term, target, _typing(term, strokes), look_first=False)


async def deliver_only(term: Terminal, target: Target, delivering: Delivering, *, look_first: bool = True) -> str:
    watch = await _watch_for(term, target)
    await _type(term, watch, delivering, look_first=look_first)
    return watch.pane_id


async def deliver(term: Terminal, watch: Watch, screen: Screen, strokes: Sequence[bytes]) -> None:
    await (_deliver_vetted if term.vet else _deliver)(term, watch, screen, strokes)


def _typing(term: Terminal, strokes: Strokes) -> Delivering:
    async def delivering(watch: Watch, screen: Screen) -> None:
        texts = texts_in(strokes)
        if not (texts and await may_run_agent(term, screen.pane)):
            await deliver(term, watch, screen, strokes(screen.pane))
            return
        for text in texts:
            screen = await term.backend.look(watch.pane_id)
            foreground = await term.backend.foreground(screen.pane)
            seen = Observation.of(screen, foreground)
            if not await give_to_agent(term, watch, seen, text):
                await deliver(term, watch, screen, text(screen.pane))

    return delivering


async def may_run_agent(term: Terminal, pane: Pane) -> bool:
    """A quick test that spares a shell, or a program that reads lines, a closer look."""
    now = await term.backend.foreground(pane, quick=True)
    return now is None or not (now.canonical or now.line_editor) or agents.may_be_agent(pane.command)


async def give_to_agent(term: Terminal, watch: Watch, seen: Observation, text: Text, paste: bool | None = None) -> bool:
    """False, with nothing typed, unless the pane runs a coding agent and this is a prompt for it."""
    body, is_entered = text.lines
    is_one_key = not text.is_for_many and len(body) <= 1
    if seen.agent is None:
        return False
    if seen.asks_the_person and (is_one_key or (paste and not is_entered)):  # which fills a dialog's text field
        return False
    agent_prompt.refuse_at_dialog(seen)
    if paste is False or agent_prompt.KEYS.search(body) or not (body.strip() and agent_prompt.draws_its_input(seen)):
        return False
    await agent_prompt.AgentPrompt(term, watch, seen, deliver).enter(body, submit=is_entered)
    return True


async def _watch_for(term: Terminal, target: Target) -> Watch:
    watch = term.known_watch(target)
    # A live log shows that the pane is still the one that was checked before.
    if watch and watch.stream.is_open and watch.checked_for_typing and not shared_client(term):
        return watch
    pane = await targets.find_pane(term, target)
    await targets.refuse_own_pane(term, pane)
    watch = term.watch(pane.id)
    watch.may_type_in(pane)
    return watch


async def _type(term: Terminal, watch: Watch, delivering: Delivering, *, look_first: bool) -> None:
    assert watch.checked_for_typing
    with watch.in_use():
        async with watch.input_lock.taken(watch.checked_for_typing, term.deadline):
            try:
                await watch.follow()
                screen = watch.last_screen
                if look_first or term.witness or screen is None or not watch.stream.is_open:
                    screen = await term.backend.look(watch.pane_id)
                if watch.told(term.client).remote and (seen := await Observer(term, watch).observe(screen)):
                    remote_shell.refuse_if_gone(term.client, watch, seen)
                if term.witness:
                    await term.witness.before_typing(screen)
                with anyio.CancelScope(shield=True):  # text without its Enter would be half done
                    await delivering(watch, screen)
            except NotFound:
                raise await targets.not_found(term, Target(watch.pane_id)) from None


async def _deliver_vetted(term: Terminal, watch: Watch, screen: Screen, strokes: Sequence[bytes]) -> None:
    """Types up to each line that only the screen can show, and has that judged before it is submitted."""
    assert term.vet
    while True:
        preview = await preview_input(term, watch, b"".join(strokes))
        term.vet(preview.submissions)
        now, strokes = _cut(strokes, preview.safe_bytes)
        await _deliver(term, watch, screen, now)
        watch.typed(preview.draft)
        if not strokes:
            return
        if time.monotonic() > term.deadline:
            raise Refused(f"Time ran out after part of the input. Look at pane {watch.pane_id}, and send less at once.")


def _cut(strokes: Sequence[bytes], size: int) -> tuple[list[bytes], list[bytes]]:
    before, after = [], []
    for stroke in strokes:
        before.append(stroke if size >= len(stroke) else stroke[:size])
        after.append(stroke[size:])
        size = max(size - len(stroke), 0)
    return list(filter(None, before)), list(filter(None, after))


async def _deliver(term: Terminal, watch: Watch, screen: Screen, strokes: Sequence[bytes]) -> None:
    foreground = await term.backend.foreground(screen.pane)
    if foreground is None and screen is watch.last_screen:  # a respawn keeps the log
        screen = await term.backend.look(watch.pane_id)
        foreground = await term.backend.foreground(screen.pane)
    delivery = bursts.plan(term, screen.pane, foreground, strokes)
    if not delivery.data:  # nothing to type, but what follows is recorded all the same
        watch.record(term.client, bursts.recording_of(term, watch, screen, delivery))
    elif failure := (await bursts.deliver(term, {watch.pane_id: delivery}))[watch.pane_id]:
        raise failure


def pasted(term: Terminal, pane: Pane, text: str, *, only_if_needed: bool = False) -> list[bytes]:
    """Text as a terminal pastes it: in brackets, if the program was seen to ask for them."""
    if not term.watch(pane.id).paste_mode.on or (only_if_needed and text.isprintable()):
        return [text.encode()]
    if "\x1b" in text:
        raise escape_in_paste()
    return [keys.PASTE_START + text.encode() + keys.PASTE_END]


def escape_in_paste() -> BadInput:
    return BadInput(
        "The text has an escape character, which could end the paste early.",
        next_steps=[Step("remove it"), Step("type the text as keys with ", Ability.SEND_TEXT)],
    )
