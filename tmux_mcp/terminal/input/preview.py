"""Works out what input would submit, from what was typed before and from the screen."""

import time
from dataclasses import dataclass, replace

from tmux_mcp.model import Reading, Submission, cells
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.lines import on_screen
from tmux_mcp.terminal.lines.editing import Edit
from tmux_mcp.terminal.lines.pending import PendingLine
from tmux_mcp.terminal.lines.recipient import SHELL, Recipient, recipient_of
from tmux_mcp.terminal.observer import Observer, pane_closed
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.terminal import Terminal

_EARLIER_CHARS = 200_000
_LONGEST_CONTINUATION = 4
_CLEAR_LINE, _INTERRUPT = b"\x05\x15", b"\x03"


@dataclass(frozen=True)
class InputPreview:
    submissions: tuple[Submission, ...]
    safe_bytes: int  # how much can be typed before the screen must be read again
    draft: PendingLine  # after that much


async def preview_input(term: Terminal, watch: Watch, data: bytes) -> InputPreview:
    keys = data.decode(errors="replace")
    observation, draft = await _look(term, watch, settled=not keys.isprintable())
    reader = draft.reader if draft.reader and draft.line and observation.state.relayed else recipient_of(observation)
    prompt = on_screen.prompt_at_cursor(observation.view, watch.empty_prompts) if draft.prompt is None else draft.prompt
    earlier = _earlier(observation, draft, reader, prompt)
    starts = _starting_lines(observation, draft, reader, prompt)

    submissions: list[Submission] = []
    stop = len(keys)
    for start in starts:
        edit = Edit(start or "", fullscreen=reader.fullscreen, pasting=draft.pasting)
        stop = min([stop, *edit.feed(keys)])
        for text in filter(None, ["\n".join(edit.finished) + "\n" * bool(edit.finished), *edit.at_risk]):
            if start is None or earlier is None:
                submissions.append(Submission(text, Reading.UNREADABLE))
            # A first C-c drops the earlier lines; to be safe, judge the text both with them and without.
            for before in dict.fromkeys([earlier or "", "" if edit.cancelled else earlier or ""]):
                submissions += reader.submissions((before + text).removesuffix("\n"), keys.replace("\r", "\n"))

    if reader == SHELL and prompt not in watch.empty_prompts:
        for start in on_screen.perhaps_typed(prompt):
            edit = Edit(start + (starts[0] or ""))
            list(edit.feed(keys))
            submissions += [Submission(line, Reading.STRAY) for line in (*edit.finished[:1], *edit.at_risk[:1])]

    edit = Edit(starts[0] or "", fullscreen=reader.fullscreen, pasting=draft.pasting)
    list(edit.feed(keys[:stop]))
    touched = bool(edit.line) or not edit.certain
    kept = "" if edit.cancelled else earlier or ""
    after = PendingLine(
        edit.line,
        certain=edit.certain and (draft.certain or bool(edit.finished) or edit.cancelled),
        pasting=edit.pasting,
        prompt=prompt if touched and not edit.finished else None,
        reader=reader if not edit.finished else None,
        earlier=(kept + "".join(f"{line}\n" for line in edit.finished))[-_EARLIER_CHARS:] * (not reader.secret),
        earlier_prompt=draft.earlier_prompt if kept else prompt,
        pid=observation.screen.pane.pid,
        program=observation.state.program,
    )
    return InputPreview(tuple(dict.fromkeys(submissions)), len(keys[:stop].encode()), after)


async def withdraw(term: Terminal, watch: Watch) -> bool:
    """Clears a refused line that this server typed, so that the next Enter does not run it."""
    observation, draft = await _look(term, watch, settled=False)
    continued = "\n" in draft.line or (
        bool(draft.earlier) and recipient_of(observation) == SHELL and prompts.is_continuation(observation.view)
    )
    typed = bool(draft.line) or not draft.certain
    if typed or continued:
        fullscreen = observation.state.activity is Activity.FULLSCREEN
        await term.backend.paste(watch.pane_id, _INTERRUPT if continued or fullscreen else _CLEAR_LINE)
        watch.draft = PendingLine() if continued else replace(draft, line="", certain=False, earlier="")
    return typed or continued


async def _look(term: Terminal, watch: Watch, *, settled: bool) -> tuple[Observation, PendingLine]:
    """Unless the screen already agrees with what was typed, waits for it to catch up."""
    observer, give_up = Observer(term, watch), time.monotonic() + timing.LINE_SETTLE
    while observation := await observer.observe():
        draft = _still_valid(watch.draft, observation)
        line = prompts.whole_line(observation.view)
        agrees = draft.certain and (line.endswith(draft.line[-40:]) if draft.line else not draft.earlier or bool(line))
        unread = (
            observation.foreground is not None
            and observation.foreground.unread
            and not observation.foreground.canonical
        )
        quiet = observer.quiet_for >= (timing.RELAYED_LINE_QUIET if observation.state.relayed else timing.LINE_QUIET)
        decided = not settled or ((agrees or quiet) and not unread) or time.monotonic() > give_up
        if decided and await observer.confirms(observation):
            return observation, draft
        await watch.changed(timing.RECHECK)
    raise pane_closed(watch.pane_id)


def _still_valid(draft: PendingLine, observation: Observation) -> PendingLine:
    """Plain text that one program left unread goes to the next. Nothing else carries over, least of all a secret."""
    was_secret = draft.reader is not None and draft.reader.secret
    if draft.pid != observation.screen.pane.pid or (was_secret and observation.state.activity is not Activity.SECRET):
        return PendingLine()
    if draft.program == observation.state.program:
        return draft
    return replace(draft, line=draft.line if draft.certain else "", certain=True, prompt=None, reader=None)


def _starting_lines(observation: Observation, draft: PendingLine, reader: Recipient, prompt: str) -> list[str | None]:
    """What the line may hold already, likeliest first. None if that cannot be told."""
    screen = observation.view
    left = prompts.whole_line(screen)
    if reader.fullscreen:
        return [draft.line, *([left] if left.startswith((":", "!")) and left != draft.line else [])]
    if reader.secret or (draft.certain and left == prompt + draft.line and draft.line):
        return [draft.line]
    if not draft.certain:
        shown = on_screen.line_after(screen, prompt)
        return [shown or "" if reader.program else shown]  # a menu has no line to read
    # The person may have typed too, or cleared the line.
    return list(dict.fromkeys([draft.line, on_screen.text_at_cursor(screen, prompt)]))


def _earlier(observation: Observation, draft: PendingLine, reader: Recipient, prompt: str) -> str | None:
    """The lines that this one continues. None if there are some, and they are not known."""
    if reader.fullscreen or reader.secret:
        return ""
    if reader.program:
        return draft.earlier if prompt != draft.earlier_prompt and draft.earlier_prompt[-2:] not in ("$ ", "% ") else ""
    at_line_start = replace(observation.view, pane=replace(observation.view.pane, cursor_x=cells(prompt)))
    if prompts.is_continuation(at_line_start):
        return draft.earlier or None
    custom = 0 < len(prompt.strip()) <= _LONGEST_CONTINUATION and not prompts.is_shell_prompt(prompt)
    return draft.earlier if draft.earlier.endswith("\\\n") or (custom and prompt != draft.earlier_prompt) else ""
