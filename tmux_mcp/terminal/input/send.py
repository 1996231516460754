"""Types exact text and presses keys."""

import time
from collections.abc import Awaitable, Callable, Sequence

import anyio

from tmux_mcp.errors import Ability, BadInput, NotFound, Refused, Step
from tmux_mcp.model import Pane, Report, Screen, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import keys, targets, timing
from tmux_mcp.terminal.caller import shared_client
from tmux_mcp.terminal.input import bursts
from tmux_mcp.terminal.input.preview import preview_input
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.pane import remote_shell
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.loop import Wait
from tmux_mcp.terminal.wait.rules import Goal

Strokes = Callable[[Pane], Sequence[bytes]]  # arrow keys depend on the pane's mode
Delivering = Callable[[Watch, Screen], Awaitable[None]]  # types, while the pane's input is locked


def text_strokes(text: str, enter: bool) -> Strokes:
    return lambda pane: [stroke for stroke in (text.encode(), keys.ENTER if enter else b"") if stroke]


def key_strokes(names: Sequence[str]) -> Strokes:
    for name in names:
        keys.encode(name)  # refuses an unknown name before any key is pressed
    return lambda pane: [keys.encode(name, application_keys=pane.application_keys) for name in names]


def in_turn(parts: Sequence[Strokes]) -> Strokes:
    return lambda pane: [stroke for part in parts for stroke in part(pane)]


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
    return lambda watch, screen: deliver(term, watch, screen, strokes(screen.pane))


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
