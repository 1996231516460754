"""Reads screens, scrollback and the stored output of jobs."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from functools import partial

from tmux_mcp.errors import BadInput
from tmux_mcp.model import Facts, Report, Screen, Status, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.colours import without_suggestion
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.output import paging
from tmux_mcp.terminal.output.clipping import clip
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen.diff import changes_between, look_back_to
from tmux_mcp.terminal.terminal import Terminal

_READS_KEPT = 500
_ROWS_PER_BATCH = 200_000
_SCROLLED_OUT = "[... earlier new lines have left the scrollback ...]"


@dataclass(frozen=True)
class Hit:
    """One line of a pane that matches a search."""

    pane_id: str
    line: int  # from 1, at the start of the scrollback
    text: str


async def capture(term: Terminal, target: Target, history: int, *, only_new: bool, ansi: bool) -> str:
    """Each read leaves a mark, from which the client's next `only_new` starts."""
    marks = {id_: watch.marks_now(term.client) for id_, watch in _watches_for(term, target).items()}
    mark = await targets.look(term, target, 0 if only_new else history, ansi and not only_new)
    mark = mark if ansi else await without_suggestion(term.backend, mark)
    pane = mark.pane
    before = term.last_reads.get((term.client, pane.id))
    if only_new and before and before.pane.pid == pane.pid:
        now = await look_back_to(term.backend, before, mark)
        now = now if ansi else await without_suggestion(term.backend, now)
        changes = changes_between(before, now)
        mark = now
        lines = ([] if changes.complete else [_SCROLLED_OUT]) + changes.lines
        if ansi and changes.lines and not pane.alternate_screen:
            lines[-len(changes.lines) :] = await _coloured(term, now, len(changes.lines))
    elif only_new and (history or ansi):
        whole = await term.backend.look(pane.id, history, ansi)
        lines = (whole if ansi else await without_suggestion(term.backend, whole)).lines
    else:
        lines = mark.lines
    _remember(term, replace(mark, lines=[]))
    if pane.id in marks:  # from before the look, so that nothing unseen counts as covered
        told = term.watch(pane.id).told(term.client)
        told.marks.update(marks[pane.id])
        told.screen = mark
    return clip("\n".join(lines)).text


def _watches_for(term: Terminal, target: Target) -> dict[str, Watch]:
    known = term.known_watch(target)
    return {known.pane_id: known} if known else {} if target.pane_id else term.watches


def last_lines(term: Terminal, screen: Screen, count: int) -> str:
    """Masked before it is cut, as half a secret cannot be recognised."""
    return "\n".join(term.mask("\n".join(screen.lines)).split("\n")[-count:]) if count else ""


async def _coloured(term: Terminal, plain: Screen, count: int) -> list[str]:
    return (await term.backend.look(plain.pane.id, plain.history, ansi=True)).lines[: len(plain.lines)][-count:]


def _remember(term: Terminal, mark: Screen) -> None:
    key = term.client, mark.pane.id
    term.last_reads.pop(key, None)
    term.last_reads[key] = mark
    if len(term.last_reads) > _READS_KEPT:
        del term.last_reads[next(iter(term.last_reads))]


async def search(term: Terminal, pattern: Pattern, session_name: str | None) -> AsyncIterator[Hit]:
    panes = {pane.id: pane for pane in await targets.visible_sizes(term, session_name)}
    pending = list(panes.values())
    while pending:
        batch, rows = [], 0
        while pending and rows < _ROWS_PER_BATCH:
            batch.append(pending.pop(0))
            rows += batch[-1].history_size + batch[-1].height
        texts = await term.backend.whole_texts([pane.id for pane in batch])
        for pane_id, whole in (texts | await _less_suggestions(term, pattern, texts)).items():
            for index, text in pattern.lines_in(term.mask(whole)):
                yield Hit(pane_id, index + 1, text)


async def _less_suggestions(term: Terminal, pattern: Pattern, texts: dict[str, str]) -> dict[str, str]:
    """New texts for the panes whose last line matches, and ends in a suggestion."""
    doubted = [pane_id for pane_id, text in texts.items() if pattern.found_in(text[text.rfind("\n") + 1 :])]
    corrected = {}
    for screen in await term.backend.look_at_many(doubted) if doubted else ():
        shown, typed = "\n".join(screen.lines), "\n".join((await without_suggestion(term.backend, screen)).lines)
        if shown != typed and texts[screen.pane.id].endswith(shown):
            corrected[screen.pane.id] = texts[screen.pane.id].removesuffix(shown) + typed
    return corrected


async def read_output(
    term: Terminal,
    job: Job,
    start: tuple[int, int],
    max_lines: int | None,
    pattern: str | None,
    regex: bool | None,
) -> Report:
    """`start` is a line and a character in it. With `regex` unset, a pattern is text first, then a regex."""
    watch = term.watch(job.pane_id)
    if not job.ended and (job.markers.visible or not watch.stream.is_open):
        await Observer(term, watch).observe()
    blocks = partial(job.output.numbered_blocks, mask=term.mask)
    if pattern is None:
        found = paging.page(blocks, job.output.line_count, *start, max_lines)
        if not found.facts.get("next_line"):
            watch.told(term.client).marks.update({job: job.output.mark()})
    else:
        found = paging.matches(blocks, Pattern(pattern, bool(regex)), start[0], max_lines)
        if regex is None and not found.text and (expression := _as_regex(pattern)):
            found = paging.matches(blocks, expression, start[0], max_lines)
    facts: Facts = {"status": job.status or Status.RUNNING, "exit_code": job.exit_code, "pane": job.pane_id}
    facts |= {"job": job.id, "total_lines": job.output.line_count, **job.caveats, **job.output.loss}
    return Report(facts | found.facts, found.text)


def _as_regex(source: str) -> Pattern | None:
    try:
        return Pattern(source, regex=True)
    except BadInput:
        return None
