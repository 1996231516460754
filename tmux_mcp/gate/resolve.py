"""Finds what a call would act on, before it runs, so that policy, person and tool all mean the same panes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tmux_mcp.errors import Ability, NotFound, Step
from tmux_mcp.gate.own_idle import closes_own_idle_panes
from tmux_mcp.gate.places import Destination, RemoteFolders, destination_of
from tmux_mcp.model import Pane, Reading, Risk, Submission, Target
from tmux_mcp.paths import expanded
from tmux_mcp.policy.model import Action, Place
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.fleet.together import in_each
from tmux_mcp.terminal.input.preview import preview_input
from tmux_mcp.terminal.job_lookup import find_job
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args
from tmux_mcp.tools.tool import Tool


def as_sent(tool: Tool, args: Args) -> Action:
    """With no look at tmux."""
    submissions = args.submissions
    if submissions is None:
        undeclared = tool.risk is Risk.EXECUTE and not args.strokes
        submissions = (Submission("", Reading.UNREADABLE),) if undeclared else ()
    return Action(
        tool.name,
        tool.risk,
        arguments=args.model_dump(exclude_unset=True, by_alias=True),
        sessions=_names(args.target),
        pane_id=args.target.pane_id,
        typed_arguments=args.typed_arguments,
        submissions=submissions,
        folders=tuple(str(expanded(folder)) for folder in args.folders),
    )


async def resolve(term: Terminal, tool: Tool, args: Args, known: RemoteFolders | None = None) -> tuple[Action, Args]:
    """The action, and the arguments with their target pinned to one pane."""
    action = as_sent(tool, args)
    if args.makes_its_pane:
        return action, args
    job = await find_job(term, number) if (number := getattr(args, "job", None)) is not None else None
    target = Target(job.pane_id) if job else args.target
    if not (target.is_given or args.other_targets) or not all(map(term.shows_session, action.sessions)):
        return replace(action, at_secret_prompt=True) if args.typed_arguments else action, args
    panes = await term.backend.panes()
    places = targets.places_of(panes, target) if target.is_given else []
    seen_in = await _sessions_of(term, job, places) if job else ()
    if job and not (places and places[0].pid == job.before.pane.pid):
        if args.typed_arguments:
            raise _panes_changed()
        places = [job.before.pane]  # its output outlives its pane
    if target.is_given and not places and not args.may_create_session:
        await targets.look(term, target)  # for its explanation
        raise _panes_changed()
    if places:
        pane, sessions = places[0], tuple(dict.fromkeys([*(place.session for place in places), *seen_in]))
        action = replace(action, sessions=sessions, pane_id=pane.id, pane_pid=pane.pid)
        args = args if job else args.pinned_to(pane.id)
    action = replace(action, others=_others(panes, args.other_targets, target.window_id))
    if not all(map(term.shows_session, action.all_sessions)):
        return replace(action, at_secret_prompt=True), args
    action = replace(action, own_idle_pane=await closes_own_idle_panes(term, action, panes))
    return await _with_input(term, action, args, {pane.id: pane for pane in panes}, known or RemoteFolders()), args


async def _sessions_of(term: Terminal, job: Job, places: list[Pane]) -> list[str]:
    """All that its pane has been in, as its output may have come from any of them."""
    ran_in = job.before.pane
    for place in places:
        if (place.server_pid, place.server_started) == (ran_in.server_pid, ran_in.server_started):
            await term.history.note_session(job, place.session)
    return sorted(job.sessions)


def _panes_changed() -> NotFound:
    again = Step("see ", Ability.LIST_PANES, ", and try again", otherwise="try again")
    return NotFound("The panes changed during the call.", next_steps=[again])


def _names(target: Target) -> tuple[str, ...]:
    """A session is taken under the name that tmux would give it, too."""
    name = target.session_name
    return tuple(dict.fromkeys([re.sub("[.:]", "_", name), name])) if name else ()


def _others(panes: list[Pane], wanted: tuple[Target, ...], window_id: str | None) -> tuple[tuple[str | None, str], ...]:
    found = [pane for target in wanted for pane in targets.places_of(panes, target)]
    found += [pane for pane in panes if pane.window_id == window_id]
    named = [(None, name) for target in wanted for name in _names(target) if name not in {p.session for p in found}]
    return tuple(dict.fromkeys([*((pane.id, pane.session) for pane in found), *named]))


async def _with_input(
    term: Terminal, action: Action, args: Args, panes: dict[str, Pane], known: RemoteFolders
) -> Action:
    """Adds what each pane would make of the input, where, and whether one of them may want a secret."""
    strokes = args.inputs(action.pane_id)
    typed_into = [pane_id for pane_id in strokes or [action.pane_id] * bool(args.typed_arguments) if pane_id in panes]

    async def examine(pane_id: str) -> tuple[Destination, tuple[Submission, ...]]:
        submissions: tuple[Submission, ...] = ()
        if term.vet and pane_id in strokes:
            data = b"".join(strokes[pane_id](panes[pane_id]))
            submissions = (await preview_input(term, term.watch(pane_id), data)).submissions
        found = await destination_of(term, args, await term.backend.look(pane_id), known)
        if term.vet and args.scripts and pane_id not in strokes:
            now = found.observation
            shell = term.met_shells.added_to(now.state, now.screen, now.foreground).foreign
            submissions = tuple(Submission(each, Reading.PROGRAM, shell.value) for each in args.scripts if shell)
        return found, submissions

    results = await in_each(filter(None, typed_into), examine)
    # What was missed is vetted when it is typed.
    seen = {pane_id: result for pane_id, result in results.items() if isinstance(result, tuple)}
    places = [seen[id_][0].place if id_ in seen else Place(id_, panes[id_].pid, panes[id_].cwd) for id_ in results]
    return replace(
        action,
        at_secret_prompt=len(seen) < len(results) or any(found.at_secret_prompt for found, _ in seen.values()),
        reader_unknown=any(found.reader_unknown for found, _ in seen.values()),
        submissions=tuple(dict.fromkeys([*action.submissions, *(one for _, all_ in seen.values() for one in all_)])),
        folders=tuple(dict.fromkeys([*_folders(places, panes), *action.folders])),
        places=tuple(places),
    )


def _folders(places: list[Place], panes: dict[str, Pane]) -> Iterator[str]:
    """An unknown one is judged as where a relay's shell may start: the relay's own folder, and the home folder."""
    for place in places:
        yield from (panes[place.pane_id].cwd, str(Path.home())) if place.folder is None else (place.folder,)
