"""Types exact text and presses keys."""

import itertools
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import anyio

from tmux_mcp.errors import BadInput, NotFound, Refused, TmuxMcpError
from tmux_mcp.model import Foreground, Pane, Report, Screen, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import keys, prompts, targets
from tmux_mcp.terminal.lines.foresight import foresee
from tmux_mcp.terminal.output.echo import Echo
from tmux_mcp.terminal.output.folding import Folder
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.recording import Recording
from tmux_mcp.terminal.shell.dialects import interactive_dialect
from tmux_mcp.terminal.state import judge
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.waiting import Goal, Wait
from tmux_mcp.terminal.watch import Watch

Strokes = Callable[[Pane], Sequence[bytes]]  # arrow keys depend on the pane's mode

_PAUSE = 0.15  # longer than the window in which a TUI takes Enter for part of a paste
_MOST_PAUSES = 60
_DRAIN_SECONDS = 2.0
_ANSWER_QUIET = 1.0
_LINE_END = re.compile(rb"[\r\n\x03\x04\x15]")


@dataclass(frozen=True)
class Delivery:
    pane: Pane
    foreground: Foreground | None
    earlier: str  # typed before, on the same line
    bursts: list[bytes]  # with a pause between each and the next

    @property
    def data(self) -> bytes:
        return b"".join(self.bursts)


def text_strokes(text: str, enter: bool) -> Strokes:
    return lambda pane: [stroke for stroke in (text.encode(), keys.ENTER if enter else b"") if stroke]


def key_strokes(names: Sequence[str]) -> Strokes:
    for name in names:
        keys.encode(name)  # refuses an unknown name before any key is pressed
    return lambda pane: [keys.encode(name, application_keys=pane.application_keys) for name in names]


async def type_and_answer(
    term: Terminal, target: Target, strokes: Strokes, timeout: float, pattern: Pattern | None
) -> Report:
    goal = Goal(term.until(timeout), pattern, give_up_when_quiet=None if pattern else _ANSWER_QUIET)
    watch = await _watch_for(term, target)
    jobs = list(watch.jobs)
    await _type(term, watch, strokes, look_first=True)
    return await Wait(term, watch, goal, jobs_in_pane=jobs).run()


async def type_only(term: Terminal, target: Target, strokes: Strokes) -> str:
    """Returns the pane's id."""
    watch = await _watch_for(term, target)
    await _type(term, watch, strokes, look_first=False)
    return watch.pane_id


async def _watch_for(term: Terminal, target: Target) -> Watch:
    watch = term.watches.get(target.pane_id or "")
    # A live tap shows that the pane is still the one that was checked before.
    if watch and watch.tapped and watch.checked_for_typing and target == Target(target.pane_id):
        return watch
    pane = await targets.find_pane(term, target)
    await targets.refuse_own_pane(term, pane, "Use another pane, or make one with tmux_create_window.")
    watch = term.watch(pane.id)
    watch.checked_for_typing = True
    return watch


async def _type(term: Terminal, watch: Watch, strokes: Strokes, *, look_first: bool) -> None:
    with watch.in_use():
        async with watch.input_lock:
            try:
                await watch.open_tap()
                screen = watch.last_screen
                if look_first or screen is None or not watch.tapped:
                    screen = await term.backend.look(watch.pane_id)
                with anyio.CancelScope(shield=True):  # text without its Enter would be half done
                    await (_deliver_vetted if term.vet else _deliver)(term, watch, screen, strokes(screen.pane))
            except NotFound:
                raise await targets.not_found(term, Target(watch.pane_id)) from None


async def _deliver_vetted(term: Terminal, watch: Watch, screen: Screen, strokes: Sequence[bytes]) -> None:
    """Types up to each line that only the screen can show, and has that judged before it is submitted."""
    assert term.vet
    while True:
        foresight = await foresee(term, watch, b"".join(strokes))
        term.vet(foresight.submissions)
        now, strokes = _cut(strokes, foresight.safe_bytes)
        await _deliver(term, watch, screen, now)
        watch.draft = foresight.draft
        if not strokes:
            return
        if time.monotonic() > term.deadline:
            raise Refused(f"Time ran out after part of the input. Look at pane {watch.pane_id}, and send less at once.")


def _cut(strokes: Sequence[bytes], size: int) -> tuple[list[bytes], list[bytes]]:
    before, after = [], []
    for stroke in strokes:
        before.append(stroke[:size])
        after.append(stroke[size:])
        size = max(size - len(stroke), 0)
    return list(filter(None, before)), list(filter(None, after))


async def _deliver(term: Terminal, watch: Watch, screen: Screen, strokes: Sequence[bytes]) -> None:
    delivery = plan(term, screen.pane, await term.backend.foreground(screen.pane), strokes)
    if not delivery.data:  # nothing to type, but what follows is recorded all the same
        watch.record(term.client, _recording(term, watch, screen, delivery))
    elif failure := (await deliver(term, {watch.pane_id: delivery}))[watch.pane_id]:
        raise failure


def plan(term: Terminal, pane: Pane, foreground: Foreground | None, strokes: Sequence[bytes]) -> Delivery:
    previous = term.watch(pane.id).recordings.get(term.client)
    delivery = Delivery(pane, foreground, previous.unsent_line if previous else "", _bursts(strokes, foreground))
    _refuse_overlong_line(pane, foreground, delivery.earlier.encode() + delivery.data)
    return delivery


async def deliver(term: Terminal, deliveries: Mapping[str, Delivery]) -> dict[str, TmuxMcpError | None]:
    """Each pane's failure, or None. The caller holds the panes' input locks."""
    failures: dict[str, TmuxMcpError | None] = dict.fromkeys(deliveries)
    for step in itertools.count():
        due = {id_: each for id_, each in deliveries.items() if any(each.bursts[step:]) and not failures[id_]}
        if not due:
            break
        if step:
            await _let_them_read(term, [each.pane for each in due.values()])
        with ExitStack() as held:
            # The answer can arrive before the paste returns, and must wait for the screen that comes with it.
            for pane_id in due:
                held.enter_context(term.watch(pane_id).holding_output())
            results = await term.backend.paste_many({pane_id: each.bursts[step] for pane_id, each in due.items()})
            for pane_id, before in results.items():
                if isinstance(before, TmuxMcpError):
                    failures[pane_id] = before
                elif not step:
                    watch = term.watch(pane_id)
                    watch.saw(before)
                    watch.record(term.client, _recording(term, watch, before, due[pane_id]))
    return failures


def pasted(term: Terminal, pane: Pane, text: str, *, only_if_needed: bool = False) -> list[bytes]:
    """Text as a terminal pastes it: in brackets, if the program was seen to ask for them."""
    if not term.watch(pane.id).takes_pastes or (only_if_needed and text.isprintable()):
        return [text.encode()]
    if "\x1b" in text:
        raise BadInput("The text has an escape character, which could end the paste early. Use tmux_send_text.")
    return [keys.PASTE_START + text.encode() + keys.PASTE_END]


def _recording(term: Terminal, watch: Watch, before: Screen, delivery: Delivery) -> Recording:
    foreground, earlier, data = delivery.foreground, delivery.earlier, delivery.data
    pane = before.pane
    hidden = foreground is not None and foreground.canonical and not foreground.echo
    typed = data.replace(keys.PASTE_START, b"").replace(keys.PASTE_END, b"").decode(errors="replace")
    return Recording(
        Transcript(term.spool, Folder(width=pane.width, column=pane.cursor_x, keep_fullscreen=True)),
        before,
        activity_before=judge(before, foreground).activity,
        echo=Echo(typed, earlier=earlier, prompt=prompts.before_cursor(before), shown=not hidden),
        unsent_line=_LINE_END.split(earlier.encode() + data)[-1].decode(errors="replace"),
        streamed=watch.tapped,
    )


def _bursts(strokes: Sequence[bytes], foreground: Foreground | None) -> list[bytes]:
    """Splits input where timing carries meaning: before Enter in a TUI, and after Escape."""
    plain = foreground and (
        foreground.canonical or (foreground.line_editor and interactive_dialect(foreground.processes[0]))
    )
    bursts = [b""]
    for before, stroke in zip([b"", *strokes], strokes, strict=False):
        pause = before == keys.ESCAPE or (not plain and keys.ENTER in (before, stroke))
        if pause and before and len(bursts) <= _MOST_PAUSES:
            bursts.append(b"")
        bursts[-1] += stroke
    return bursts


async def _let_them_read(term: Terminal, panes: list[Pane]) -> None:
    """The pause counts from when the programs have taken the input, however busy they are."""
    give_up = min(time.monotonic() + _DRAIN_SECONDS, term.deadline)
    while panes and time.monotonic() < give_up:
        await anyio.sleep(0.005)
        panes = [pane for pane in panes if (now := await term.backend.foreground(pane, quick=True)) and now.unread]
    await anyio.sleep(_PAUSE)


def _refuse_overlong_line(pane: Pane, foreground: Foreground | None, data: bytes) -> None:
    if foreground and foreground.canonical and len(data) > foreground.longest_line:
        longest = max(map(len, _LINE_END.split(data)))
        if longest > foreground.longest_line:
            raise Refused(
                f"Pane {pane.id} reads whole lines, and its terminal would cut this one of {longest} "
                f"bytes at {foreground.longest_line}. Nothing was typed. Send shorter lines, or put the text "
                "in a file with a heredoc in tmux_run_command."
            )
