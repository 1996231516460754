"""Decides what some keys would submit, from an observation and the pending line."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from tmux_mcp.model import Reading, Submission, cells
from tmux_mcp.terminal.lines import on_screen
from tmux_mcp.terminal.lines.editing import Edit
from tmux_mcp.terminal.lines.pending import PendingLine
from tmux_mcp.terminal.lines.recipient import SHELL, Recipient, recipient_of
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Activity, Observation

_EARLIER_CHARS = 200_000
_LONGEST_CONTINUATION = 4
_COMPARED_CHARS = 40


@dataclass(frozen=True)
class InputPreview:
    """What input would submit, and how much of it can be typed on that knowledge."""

    submissions: tuple[Submission, ...]
    safe_bytes: int  # how much can be typed before the screen must be read again
    draft: PendingLine  # the pending line after that much


def preview_keys(
    observation: Observation, pending: PendingLine, keys: str, empty_prompts: Collection[str] = ()
) -> InputPreview:
    """`empty_prompts` are those that were proved to have nothing typed at them."""
    line = _line_at_cursor(observation, pending, empty_prompts)
    submissions: list[Submission] = []
    safe = len(keys)
    for start in line.starts:
        edit = line.edit(start)
        safe = min([safe, *edit.feed(keys)])
        submissions += line.submitted_by(edit, keys, readable=start is not None)
    if line.recipient == SHELL and line.prompt not in empty_prompts:
        submissions += line.submitted_with_part_of_prompt(keys)
    return InputPreview(tuple(dict.fromkeys(submissions)), len(keys[:safe].encode()), line.after(keys[:safe]))


def still_pending(pending: PendingLine, observation: Observation) -> PendingLine:
    """Plain text that one program left unread goes to the next. Nothing else carries over, least of all a secret."""
    state = observation.state
    was_secret = pending.reader is not None and pending.reader.secret
    if pending.pid != observation.screen.pane.pid or (was_secret and state.activity is not Activity.SECRET):
        return PendingLine()
    if pending.program == state.program:
        return pending
    return replace(pending, line=pending.line if pending.certain else "", certain=True, prompt=None, reader=None)


def has_caught_up(observation: Observation, pending: PendingLine, *, quiet: bool) -> bool:
    """Whether the screen shows all that was typed: it agrees with the pending line, or has stopped changing."""
    foreground = observation.foreground
    if foreground and foreground.unread and not foreground.canonical:
        return False
    shown = prompts.whole_line(observation.view)
    agrees = shown.endswith(pending.line[-_COMPARED_CHARS:]) if pending.line else bool(shown) or not pending.earlier
    return quiet or (pending.certain and agrees)


def spans_lines(observation: Observation, pending: PendingLine) -> bool:
    """Whether the pending command began on an earlier line, so that clearing this one would not drop it."""
    return "\n" in pending.line or (
        bool(pending.earlier) and recipient_of(observation) == SHELL and prompts.is_continuation(observation.view)
    )


@dataclass(frozen=True)
class _Line:
    """The line that keys are about to join, as far as it is known."""

    observation: Observation
    pending: PendingLine
    recipient: Recipient
    prompt: str
    starts: list[str | None]  # what it may hold already, likeliest first; None if that cannot be told
    earlier: str | None  # the lines that it continues; None if there are some, and they are not known

    def edit(self, start: str | None) -> Edit:
        return Edit(start or "", fullscreen=self.recipient.fullscreen, pasting=self.pending.pasting)

    def submitted_by(self, edit: Edit, keys: str, *, readable: bool) -> Iterator[Submission]:
        earlier = self.earlier or ""
        # A first C-c drops the earlier lines; to be safe, judge the text both with them and without.
        befores = [earlier, ""] if edit.cancelled and earlier else [earlier]
        for text in filter(None, [edit.finished_text, *edit.at_risk]):
            if not readable or self.earlier is None:
                yield Submission(text, Reading.UNREADABLE)
            for before in befores:
                yield from self.recipient.submissions((before + text).removesuffix("\n"), keys.replace("\r", "\n"))

    def submitted_with_part_of_prompt(self, keys: str) -> Iterator[Submission]:
        """The end of what looks like a prompt may be text that someone else typed."""
        for typed in on_screen.perhaps_typed(self.prompt):
            edit = Edit(typed + (self.starts[0] or "")).fed(keys)
            yield from (Submission(text, Reading.STRAY) for text in (*edit.finished[:1], *edit.at_risk[:1]))

    def after(self, keys: str) -> PendingLine:
        edit = self.edit(self.starts[0]).fed(keys)
        same_line = not edit.finished
        touched = bool(edit.line) or not edit.certain
        kept = "" if edit.cancelled else self.earlier or ""
        return PendingLine(
            edit.line,
            certain=edit.certain and (self.pending.certain or not same_line or edit.cancelled),
            pasting=edit.pasting,
            prompt=self.prompt if touched and same_line else None,
            reader=self.recipient if same_line else None,
            earlier="" if self.recipient.secret else (kept + edit.finished_text)[-_EARLIER_CHARS:],
            earlier_prompt=self.pending.earlier_prompt if kept else self.prompt,
            pid=self.observation.screen.pane.pid,
            program=self.observation.state.program,
        )


def _line_at_cursor(observation: Observation, pending: PendingLine, empty_prompts: Collection[str]) -> _Line:
    # Behind a relay, typed text hides the prompt that told who reads it.
    remembered = pending.reader if pending.line and observation.state.relayed else None
    recipient = remembered or recipient_of(observation)
    prompt = on_screen.prompt_at_cursor(observation.view, empty_prompts) if pending.prompt is None else pending.prompt
    facts = observation, pending, recipient, prompt
    return _Line(*facts, starts=_starts(*facts), earlier=_earlier(*facts))


def _starts(observation: Observation, pending: PendingLine, recipient: Recipient, prompt: str) -> list[str | None]:
    screen = observation.view
    left = prompts.whole_line(screen)
    if recipient.fullscreen:
        return [pending.line, *([left] if left.startswith((":", "!")) and left != pending.line else [])]
    if recipient.secret or (pending.certain and left == prompt + pending.line and pending.line):
        return [pending.line]
    if not pending.certain:
        shown = on_screen.line_after(screen, prompt)
        return [shown or "" if recipient.program else shown]  # a menu has no line to read
    # The person may have typed too, or cleared the line.
    return list(dict.fromkeys([pending.line, on_screen.text_at_cursor(screen, prompt)]))


def _earlier(observation: Observation, pending: PendingLine, recipient: Recipient, prompt: str) -> str | None:
    if recipient.fullscreen or recipient.secret:
        return ""
    prompt_changed = prompt != pending.earlier_prompt
    if recipient.program:
        return pending.earlier if prompt_changed and not pending.earlier_prompt.endswith(("$ ", "% ")) else ""
    view = observation.view
    if prompts.is_continuation(replace(view, pane=replace(view.pane, cursor_x=cells(prompt)))):
        return pending.earlier or None
    custom = 0 < len(prompt.strip()) <= _LONGEST_CONTINUATION and not prompts.is_shell_prompt(prompt)
    return pending.earlier if pending.earlier.endswith("\\\n") or (custom and prompt_changed) else ""
