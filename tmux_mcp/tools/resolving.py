"""Finds what a call would act on, before it runs, so that policy, person and tool all mean the same pane."""

import re
from dataclasses import replace
from pathlib import Path

from tmux_mcp.errors import NotFound
from tmux_mcp.model import Reading, Risk, Submission, Target
from tmux_mcp.policy.model import Action
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.lines.foresight import foresee
from tmux_mcp.terminal.state import wants_secret
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args
from tmux_mcp.tools.tool import Tool


def as_sent(tool: Tool, args: Args) -> Action:
    """With no look at tmux. A session is taken under the name that tmux would give it, too."""
    name = args.target.session_name
    submissions = [Submission(script, Reading.SCRIPT) for script in args.scripts]
    if tool.risk is Risk.EXECUTE and not args.scripts and not args.strokes:
        submissions.append(Submission("", Reading.UNREADABLE))
    return Action(
        tool.name,
        tool.risk,
        arguments=args.model_dump(exclude_unset=True),
        sessions=tuple(dict.fromkeys([re.sub("[.:]", "_", name), name])) if name else (),
        pane_id=args.target.pane_id,
        typed_arguments=args.typed_arguments,
        submissions=tuple(submissions),
        cwd=str(Path.cwd()),
    )


async def resolve(term: Terminal, tool: Tool, args: Args) -> tuple[Action, Args]:
    """The action, and the arguments with their target pinned to one pane."""
    action = as_sent(tool, args)
    job = term.jobs.get(number, term.client) if (number := getattr(args, "job", None)) is not None else None
    target = Target(job.pane_id) if job else args.target
    if not (target.pane_id or target.session_name) or not all(map(term.shows_session, action.sessions)):
        return replace(action, at_secret_prompt=True), args
    places = targets.places_of(await term.backend.panes(), target)
    if job and not (places and places[0].pid == job.before.pane.pid):
        places = [job.before.pane]  # its output outlives its pane
    if not places:
        if args.may_create_session:
            return action, args
        await targets.look(term, target)  # for its explanation
        raise NotFound("The panes changed during the call. See tmux_list_panes, and try again.")
    pane = places[0]
    sessions = tuple(dict.fromkeys(place.session for place in places))
    action = replace(action, sessions=sessions, pane_id=pane.id, pane_pid=pane.pid, cwd=pane.cwd)
    if args.typed_arguments:
        secret = wants_secret(await term.backend.look(pane.id), await term.backend.foreground(pane))
        action = replace(action, at_secret_prompt=secret)
    if term.vet and (strokes := args.strokes):
        foresight = await foresee(term, term.watch(pane.id), b"".join(strokes(pane)))
        action = replace(action, submissions=foresight.submissions)
    return action, args if job else args.pinned_to(pane.id)
