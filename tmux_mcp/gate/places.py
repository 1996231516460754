"""Finds where a pane's input would take effect, and checks at the moment of typing that this is still so."""

import hashlib
import os
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from tmux_mcp.gate.secret_prompts import is_reader_known
from tmux_mcp.model import Screen
from tmux_mcp.policy.model import Action, Place
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Kind
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Activity, Observation, wants_secret
from tmux_mcp.terminal.shell.hooks import shell_of
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args

if TYPE_CHECKING:
    from tmux_mcp.policy.audit import Entry
    from tmux_mcp.policy.guard import Guard

_WAITS_FOR_INPUT = (Activity.QUESTION, Activity.SECRET, Activity.FULLSCREEN)
_MOST_KEPT = 200
_ROWS_COMPARED = 10


@dataclass(frozen=True)
class Destination:
    """What one pane would do with input now."""

    observation: Observation
    place: Place
    at_secret_prompt: bool
    reader_unknown: bool


@dataclass
class RemoteFolders:
    """The folder of each remote prompt that hooks have named. A person may answer after we have left the pane's log."""

    _places: dict[tuple[str, str, str], Place] = field(default_factory=dict)

    def completed(self, place: Place) -> Place:
        key = place.pane_id, place.program, place.screen
        if place.folder is None or not place.screen:
            return self._places.get(key, place)
        self._places[key] = place
        if len(self._places) > _MOST_KEPT:
            del self._places[next(iter(self._places))]
        return place


async def destination_of(term: Terminal, args: Args, screen: Screen, known: RemoteFolders) -> Destination:
    foreground, watch = await term.backend.foreground(screen.pane), term.watches.get(screen.pane.id)
    observation = Observation.of(screen, foreground)
    is_editing = bool(watch and watch.stream.is_open and watch.shell.is_editing)
    return Destination(
        observation,
        known.completed(_place_of(term, observation, for_shell=bool(args.scripts))),
        wants_secret(screen, foreground),
        not is_reader_known(observation, shell_is_editing=is_editing),
    )


def _place_of(term: Terminal, observation: Observation, *, for_shell: bool) -> Place:
    """A command `for_shell` waits for the prompt, so a local program that has the terminal now will not get it."""
    pane, state, foreground = observation.screen.pane, observation.state, observation.foreground
    reader = f"{pane.command} (process {foreground.processes[0].pid})" if foreground else pane.command
    if not (state.relayed and (foreground or lookup.is_a(pane.command, Kind.RELAY, Kind.MULTIPLEXER))):
        is_program = state.activity in _WAITS_FOR_INPUT and not (for_shell or state.shell)
        return Place(pane.id, pane.pid, pane.cwd, reader if is_program else "")
    watch, view = term.watches.get(pane.id), observation.view
    prompt = watch.shell.prompt_in(state) if watch and watch.stream.is_open else None
    line = prompts.whole_line(view)
    rows = [*view.rows[: view.pane.cursor_y][-_ROWS_COMPARED:], "".join(char for char in line if not char.isdigit())]
    is_still = state.activity is Activity.PROMPT or prompts.has_text_after_prompt(line) or prompt or for_shell
    return Place(
        pane.id,
        pane.pid,
        (prompt.folder or None) if prompt else None,
        reader,
        shell=shell_of(prompt.token) if prompt else "",
        screen=hashlib.sha256(repr(rows).encode()).hexdigest()[:16] if is_still else "",
        prompt=line.strip()[-200:],
        is_relayed=True,
    )


@dataclass(frozen=True)
class TypingWitness:
    """Looks at each pane just before an admitted call types there, and tells the guard what has changed."""

    term: Terminal
    guard: "Guard"
    entry: "Entry"
    args: Args
    known: RemoteFolders

    async def before_typing(self, screen: Screen) -> None:
        now, action = await destination_of(self.term, self.args, screen, self.known), self._action
        if now.at_secret_prompt > action.at_secret_prompt or now.reader_unknown > action.reader_unknown:
            self._doubt(action.at_secret_prompt or now.at_secret_prompt, True)
        if not self._is_expected(now.place):
            self.guard.moved(self.entry, now.place)

    async def at_hooked_prompt(self, pane_id: str) -> None:
        if self.entry.was_approved:
            await self.before_typing(await self.term.backend.look(pane_id))

    def command_started(self) -> None:
        if self.args.scripts and not self.args.inputs(self._action.pane_id) and self._action.reader_unknown:
            self._doubt(False, False)

    @property
    def _action(self) -> Action:
        assert self.entry.action
        return self.entry.action

    def _doubt(self, at_secret_prompt: bool, reader_unknown: bool) -> None:
        if self.args.typed_arguments:
            self.entry.revise(replace(self._action, at_secret_prompt=at_secret_prompt, reader_unknown=reader_unknown))

    def _is_expected(self, now: Place) -> bool:
        action = self._action
        then = next((place for place in action.places if place.pane_id == now.pane_id), None)
        if then is None and not self.args.makes_its_pane:
            return True  # a pane that the call has made itself, for a program that it starts
        if then and (then.is_relayed or not getattr(self.args, "restart", False)):
            return then.still_holds(now)
        # A new shell, whose start-up files may have left the folder that it was given.
        return not now.is_relayed and now.folder in ("", *action.folders, *map(os.path.realpath, action.folders))
