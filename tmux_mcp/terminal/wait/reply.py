"""Builds the reply of a wait that is over."""

from collections.abc import Sequence
from dataclasses import replace

from tmux_mcp.model import Facts, Mask, Report, Status
from tmux_mcp.patterns import Pattern
from tmux_mcp.programs import lookup
from tmux_mcp.terminal.output.clipping import Room, clip, clip_pieces
from tmux_mcp.terminal.pane.events import Loss, Reported
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.screen import prompts, repls, unfinished
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.text import AwaitedText

_REPEATED_BYTES = 2000  # output this short is given whole again, rather than from where the client left off
_MATCHED_LINE_CHARS = 500


def reply(
    term: Terminal,
    status: Status,
    pane_id: str,
    job: Job | None,
    text: AwaitedText,
    last: Observation | None,
    *,
    pane_gone: bool,
    marked: Sequence[str] = (),
) -> Report:
    """`marked` says what is highlighted, if the reply shows the screen."""
    exit_code = job.exit_code if job else last.screen.pane.exit_code if last else None
    facts: Facts = {"status": status, "exit_code": exit_code, "pane": pane_id}
    if job:
        facts |= {"job": job.id, **job.caveats}
    if text.response and text.response.dialogue and text.response.dialogue.unsent_lines:
        facts["unsent_lines"] = text.response.dialogue.unsent_lines
    room = Room(term.max_chars, is_interim=status is Status.RUNNING)
    body = _body(status, job, text, last, room, pane_gone, marked)
    if status is Status.NEEDS_INPUT:  # an editor may keep blank rows for its menu
        end = body.text.find("\n", len(body.text.rstrip()))
        body = body if end < 0 else replace(body, text=body.text[:end])
    if last and shows_screen(status, job, text, last):
        facts["cursor"] = f"{last.screen.pane.cursor_y + 1},{last.screen.pane.cursor_x + 1}"
    if status is Status.MATCHED and text.pattern:
        line, is_new = text.match()
        facts |= {} if is_new else {"note": "matched_earlier"}
        if line.strip() not in body.text:
            heading = f"[matched] {_around_match(line, text.pattern, term.mask, room)}"
            rest = replace(room, chars=max(room.chars - len(heading) - 1, 1))
            body = _body(status, job, text, last, rest, pane_gone, marked)
            body = Report(body.facts, f"{heading}\n{body.text}".rstrip())
    for reported in {job if job and job.ended else None, _shown_job(status, job, text, last)}:
        if reported:
            reported.apply(Reported())
    if status in (Status.NEEDS_INPUT, Status.IDLE) and text.response and _wants_more(text.response, last):
        facts["prompt"] = "continuation"
        if last and text.response.dialogue and not text.response.dialogue.prompt:  # its editor has redrawn the block
            body = Report({}, prompts.before_cursor(last.view).rstrip())
    elif (
        status in (Status.NEEDS_INPUT, Status.IDLE) and text.response and last and _is_unsubmitted(text.response, last)
    ):
        facts["note"] = "enter_had_no_effect"
    return Report(facts | body.facts, body.text)


def _body(
    status: Status,
    job: Job | None,
    text: AwaitedText,
    last: Observation | None,
    room: Room,
    pane_gone: bool,
    marked: Sequence[str],
) -> Report:
    if last and shows_screen(status, job, text, last):
        return clip("\n".join(["\n".join(last.screen.rows).rstrip(), *marked]), room)
    if shown := _shown_job(status, job, text, last):
        return _unseen_output(shown, text, room)
    return _response(text, job, room, pane_gone)


def shows_screen(status: Status, job: Job | None, text: AwaitedText, last: Observation | None) -> bool:
    is_over = status is Status.FINISHED or (job is not None and job is text.job and job.ended)
    return last is not None and last.state.activity is Activity.FULLSCREEN and not is_over


def _shown_job(status: Status, job: Job | None, text: AwaitedText, last: Observation | None) -> Job | None:
    """The one whose output is the reply's text."""
    if shows_screen(status, job, text, last):
        return None
    if text.job and (job is text.job or text.matched_in_job):
        return text.job
    # An earlier server began it, and the screen may show only its end.
    return job if job and job.ended and text.response and text.response.before is None else None


def _around_match(line: str, pattern: Pattern, mask: Mask, room: Room) -> str:
    """Masked before it is cut, as half a secret cannot be recognised."""
    line, size = mask(line), max(min(_MATCHED_LINE_CHARS, room.chars // 2), len(pattern.source))
    if len(line) <= size:
        return line
    start = max(min(pattern.start_in(line) - (size - len(pattern.source)) // 2, len(line) - size), 0)
    return "..." * (start > 0) + line[start : start + size] + "..." * (start + size < len(line))


def _wants_more(response: Response, last: Observation | None) -> bool:
    """Whether the program is in the middle of a statement."""
    if last is None:
        return bool(response.dialogue and lookup.asks_for_more(response.dialogue.prompt or ""))
    if last.state.activity is Activity.PROMPT:
        return unfinished.shows_continuation(last.view) or unfinished.command_above(last.view) is not None
    return repls.shows_continuation(last.view)


def _is_unsubmitted(response: Response, last: Observation) -> bool:
    """Whether a line that was typed with Enter still stands before the cursor, just where it was typed."""
    typed, before = response.echo.typed, response.before
    line = typed.removesuffix("\r").removesuffix("\n")
    if before is None or line == typed or not (line.strip() and line.isprintable()):
        return False
    return prompts.whole_line(last.screen) == prompts.whole_line(before) + line


def _unseen_output(job: Job, text: AwaitedText, room: Room) -> Report:
    only_grows = not (job.markers.visible or job.output.dropped_frames)
    start = job.lines_seen if job.output.size > _REPEATED_BYTES and only_grows else 0
    if text.only_new and text.job_mark and job is text.job:
        start = job.output.first_line_after(text.job_mark)
    printed = job.output.preview(max(start, 1), room)
    return Report({"start_line": start if start > 1 else None, **printed.facts}, printed.text)


def _response(text: AwaitedText, job: Job | None, room: Room, pane_gone: bool) -> Report:
    response = text.response
    assert response
    transcript, start = response.transcript, text.first_line
    if response.dialogue:
        answered = clip_pieces(response.dialogue.answers(start), room)
        return Report(transcript.loss | answered.facts, answered.text.lstrip("\n").rstrip())
    if text.is_all_in_transcript or (pane_gone and transcript.line_count >= start):
        printed = transcript.preview(start, room)
        return Report(printed.facts, printed.text.lstrip(" ").lstrip("\n").rstrip())
    lines = "\n".join(text.on_screen.lines)
    shown = clip(job.markers.removed_from(lines) if job else lines, room)
    lost: Facts = {} if text.on_screen.complete else {"lost": Loss.LEFT_THE_SCROLLBACK}
    return Report(lost | shown.facts, shown.text)
