"""Gets input into panes, in bursts where timing matters, and starts collecting each pane's response."""

import itertools
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import anyio

from tmux_mcp.backends.protocol import KeysAndText
from tmux_mcp.errors import Ability, Refused, Step, TmuxMcpError
from tmux_mcp.model import Foreground, Pane, Screen
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Kind, Language
from tmux_mcp.terminal import keys, timing
from tmux_mcp.terminal.output.echo import Echo
from tmux_mcp.terminal.output.renderer import LineRenderer
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.pane.sent_line import SentLine
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts, unfinished
from tmux_mcp.terminal.screen.state import Activity, detect_state
from tmux_mcp.terminal.shell.dialects import interactive_dialect
from tmux_mcp.terminal.terminal import Terminal

_MOST_PAUSES = 60
_LINE_END = re.compile(rb"[\r\n\x03\x04\x15]")


@dataclass(frozen=True)
class Delivery:
    """The input planned for one pane, with what is known about the program that will read it."""

    pane: Pane
    foreground: Foreground | None
    earlier: str  # typed before, on the same line
    bursts: list[bytes]  # with a pause between each and the next

    @property
    def data(self) -> bytes:
        return b"".join(self.bursts)


def as_paste(text: str, *, wants_brackets: bool) -> bytes:
    """Where it is not known that the program has asked for brackets, tmux knows."""
    data = text.encode()
    return keys.PASTE_START + data + keys.PASTE_END if wants_brackets else KeysAndText(b"", data)


def plan(term: Terminal, pane: Pane, foreground: Foreground | None, strokes: Sequence[bytes]) -> Delivery:
    watch = term.watch(pane.id)
    previous, at_remote_shell = watch.responses.get(term.client), watch.shell.is_editing
    bursts = _bursts(strokes, foreground, plain=at_remote_shell)
    delivery = Delivery(pane, foreground, previous.unsent_line if previous else "", bursts)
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
            await let_them_read(term, [each.pane for each in due.values()])
        with ExitStack() as held:
            # The answer can arrive before the paste returns, and must wait for the screen that comes with it.
            for pane_id in due:
                held.enter_context(term.watch(pane_id).stream.paused())
            results = await term.backend.paste_many({pane_id: each.bursts[step] for pane_id, each in due.items()})
            for pane_id, before in results.items():
                if isinstance(before, TmuxMcpError):
                    failures[pane_id] = before
                elif not step:
                    watch = term.watch(pane_id)
                    watch.saw(before)
                    response = recording_of(term, watch, before, due[pane_id])
                    watch.record(term.client, response, _line_for_shell(term, watch, response, due[pane_id]))
    return failures


def recording_of(term: Terminal, watch: Watch, before: Screen, delivery: Delivery) -> Response:
    foreground, earlier, data = delivery.foreground, delivery.earlier, delivery.data
    pane = before.pane
    hidden = foreground is not None and foreground.hides_input
    typed = data.replace(keys.PASTE_START, b"").replace(keys.PASTE_END, b"").decode(errors="replace")
    renderer = LineRenderer(
        width=pane.width, column=pane.cursor_x, keep_fullscreen=True, in_fullscreen=pane.alternate_screen
    )
    return Response(
        Transcript(term.spool, renderer),
        before,
        activity_before=detect_state(before, foreground).activity,
        echo=Echo(
            typed,
            earlier=earlier,
            prompt=prompts.before_cursor(before),
            shown=not hidden,
            anywhere=pane.alternate_screen,
        ),
        unsent_line=_LINE_END.split(earlier.encode() + data)[-1].decode(errors="replace"),
        streamed=watch.stream.is_open,
    )


def _line_for_shell(term: Terminal, watch: Watch, response: Response, delivery: Delivery) -> SentLine | None:
    """If the input enters one whole command of the client's own at a shell's prompt."""
    text, before, log = response.echo.typed, response.before, watch.stream.log
    if not (before and log and text.endswith(("\r", "\n")) and text[:-1].isprintable() and text.strip()):
        return None
    state, left = detect_state(before, delivery.foreground), prompts.whole_line(before)
    at_prompt = state.activity is Activity.PROMPT or (state.relayed and watch.shell.is_editing)
    if not (at_prompt and left.endswith(delivery.earlier)) or unfinished.shows_any(before):
        return None
    prompt = left.removesuffix(delivery.earlier)
    if (
        prompt not in watch.empty_prompts
        and prompts.has_text_after_prompt(prompt)
        and not prompts.is_shell_prompt(prompt)
    ):
        return None
    return SentLine(term.client, delivery.earlier + text[:-1], state, response, log, watch.stream.position)


def _bursts(strokes: Sequence[bytes], foreground: Foreground | None, *, plain: bool) -> list[bytes]:
    """Splits input where timing carries meaning: before Enter in a TUI, and after Escape."""
    plain |= foreground is not None and (foreground.canonical or _takes_enter_at_once(foreground))
    bursts: list[list[bytes]] = [[]]
    for before, stroke in zip([b"", *strokes], strokes, strict=False):
        pause = before == keys.ESCAPE or (not plain and keys.ENTER in (before, stroke))
        if pause and before and len(bursts) <= _MOST_PAUSES:
            bursts.append([])
        bursts[-1].append(stroke)
    return [KeysAndText.of(burst) for burst in bursts]


def _takes_enter_at_once(foreground: Foreground) -> bool:
    """Only a program that draws its own input box guesses from the timing whether Enter is part of a paste."""
    process = foreground.processes[0]
    profile, is_bare = lookup.running_as(process.argv), all(word.startswith("-") for word in process.argv[1:])
    if profile is None or profile.kind is Kind.REPL:
        return profile is not None and (is_bare or profile.language is not Language.SCRIPT) and process.started > 0
    is_shell = foreground.line_editor and interactive_dialect(process) is not None
    return is_shell or profile.kind in (Kind.EDITOR, Kind.PAGER)


async def let_them_read(term: Terminal, panes: list[Pane]) -> None:
    """The pause counts from when the programs have taken the input, however busy they are."""
    give_up = min(time.monotonic() + timing.INPUT_DRAIN, term.deadline)
    while panes and time.monotonic() < give_up:
        await anyio.sleep(timing.INPUT_DRAIN_POLL)
        panes = [pane for pane in panes if (now := await term.backend.foreground(pane, quick=True)) and now.unread]
    await anyio.sleep(timing.BURST_PAUSE)


def _refuse_overlong_line(pane: Pane, foreground: Foreground | None, data: bytes) -> None:
    if foreground and foreground.canonical and len(data) > foreground.longest_line:
        longest = max(map(len, _LINE_END.split(data)))
        if longest > foreground.longest_line:
            raise Refused(
                f"Pane {pane.id} reads whole lines, and its terminal would cut this one of {longest} "
                f"bytes at {foreground.longest_line}. Nothing was typed.",
                next_steps=[Step("send shorter lines"), Step("put the text in a file with a heredoc in ", Ability.RUN)],
            )
