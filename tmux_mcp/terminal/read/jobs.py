"""Lists stored jobs."""

import json
import time
from datetime import datetime
from typing import TYPE_CHECKING, Any

from tmux_mcp.model import Status, Target
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.job_lookup import current_records
from tmux_mcp.terminal.output.clipping import REPLY_CHARS
from tmux_mcp.terminal.terminal import Terminal

if TYPE_CHECKING:
    from tmux_mcp.store.jobs import Record

_COMMAND_CHARS = 300


async def list_jobs(term: Terminal, target: Target, limit: int, *, failed: bool, running: bool) -> list[dict[str, Any]]:
    """The caller's own, newest last. With both `failed` and `running`, those that are either."""
    wanted = await targets.find_pane(term, target) if target.is_given else None
    records = await current_records(term)
    panes = await term.backend.panes()
    hidden = targets.hidden_ids(term, panes)
    listed: list[dict[str, Any]] = []
    room = REPLY_CHARS
    for record in reversed(records):
        began, result = record.beginning, record.result
        is_same_tmux = not panes or began.is_in_tmux_of(panes[0])
        if not all(map(term.shows_session, began.sessions)) or (is_same_tmux and began.pane_id in hidden):
            continue
        if wanted and not (is_same_tmux and wanted.id == began.pane_id):
            continue
        if (failed or running) and not (failed and result.exit_code if result else running):
            continue
        entry = describe(record, term.mask(began.command), is_reachable=True)
        if not is_same_tmux:
            entry["pane_id"] = None  # tmux has restarted, and that id may now be another pane's
        room -= len(json.dumps(entry, ensure_ascii=False))
        if room < 0:
            listed[-1]["omitted_earlier"] = True
        if room < 0 or len(listed) == limit:
            break
        listed.append(entry)
    return listed[::-1]


def describe(record: "Record", command: str, *, is_reachable: bool) -> dict[str, Any]:
    """A job of a terminal that is not reachable may have ended unseen."""
    began, result = record.beginning, record.result
    until = result.ended if result else time.time() if is_reachable else None
    return {
        "job": record.id,
        "pane_id": began.pane_id,
        "by": "person" if began.note else "agent",
        "command": command if len(command) <= _COMMAND_CHARS else f"{command[:_COMMAND_CHARS]} [...]",
        "cwd": began.cwd,
        "status": result.status if result else Status.RUNNING if is_reachable else "unknown",
        "exit_code": result.exit_code if result else None,
        "started": datetime.fromtimestamp(began.started).astimezone().isoformat(timespec="seconds"),
        "seconds": None if until is None else round(max(until - began.started, 0), 2),
    }
