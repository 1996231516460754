"""Builds the reply of a wait that is over."""

from tmux_mcp.model import Facts, Report, Status
from tmux_mcp.programs import lookup
from tmux_mcp.terminal.output.clipping import clip
from tmux_mcp.terminal.pane.events import Loss, Reported
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.screen import prompts, repls, unfinished
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.wait.text import AwaitedText

_REPEATED_BYTES = 2000  # output this short is given whole again, rather than from where the client left off


def reply(
    status: Status, pane_id: str, job: Job | None, text: AwaitedText, last: Observation | None, *, pane_gone: bool
) -> Report:
    exit_code = job.exit_code if job else last.screen.pane.exit_code if last else None
    facts: Facts = {"status": status, "exit_code": exit_code, "pane": pane_id}
    if job:
        facts |= {"job": job.id, **job.caveats}
    own_job = job is not None and job is text.job
    is_over = status is Status.FINISHED or (own_job and job is not None and job.ended)
    if last and last.state.activity is Activity.FULLSCREEN and not is_over:
        body = clip("\n".join(last.screen.rows).rstrip())
    elif text.job and (own_job or text.matched_in_job):
        body = _unseen_output(text.job)
    elif job and job.ended and text.response and text.response.before is None:
        body = _unseen_output(job)  # an earlier server began it, and the screen may show only its end
    else:
        body = _response(text, job, pane_gone)
    if job and job.ended:
        job.apply(Reported())
    if status in (Status.NEEDS_INPUT, Status.IDLE) and text.response and _wants_more(text.response, last):
        facts["prompt"] = "continuation"
        dialogue = text.response.dialogue
        body = (
            Report({}, prompts.before_cursor(last.view).rstrip()) if last and dialogue and dialogue.is_editing else body
        )
    return Report(facts | body.facts, body.text)


def _wants_more(response: Response, last: Observation | None) -> bool:
    """Whether the program is in the middle of a statement."""
    if last is None:
        return bool(response.dialogue and lookup.asks_for_more(response.dialogue.prompt or ""))
    if last.state.activity is Activity.PROMPT:
        return unfinished.shows_continuation(last.view) or unfinished.command_above(last.view) is not None
    return repls.shows_continuation(last.view)


def _unseen_output(job: Job) -> Report:
    only_grows = not (job.markers.visible or job.output.dropped_frames)
    start = job.lines_seen if job.output.size > _REPEATED_BYTES and only_grows else 0
    if not job.ended:
        job.apply(Reported())
    printed = job.output.preview(max(start, 1))
    return Report({"start_line": start if start > 1 else None, **printed.facts}, printed.text)


def _response(text: AwaitedText, job: Job | None, pane_gone: bool) -> Report:
    response = text.response
    assert response
    if response.dialogue and response.dialogue.is_whole:
        answered = response.dialogue.answer.preview()
        return Report(answered.facts, answered.text.lstrip("\n").rstrip())
    if (response.streamed and response.before) or (pane_gone and response.transcript.size):
        printed = response.transcript.preview()
        return Report(printed.facts, printed.text.lstrip(" ").lstrip("\n").rstrip())
    lines = "\n".join(text.on_screen.lines)
    shown = clip(job.markers.removed_from(lines) if job else lines)
    lost: Facts = {} if text.on_screen.complete else {"lost": Loss.LEFT_THE_SCROLLBACK}
    return Report(lost | shown.facts, shown.text)
