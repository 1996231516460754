"""Decides what a pane is doing, from its processes, its terminal modes and its screen."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from tmux_mcp.model import Foreground, Process, Screen
from tmux_mcp.programs import lookup
from tmux_mcp.programs.face import AgentState
from tmux_mcp.programs.profile import Dialect, Kind, Language, Profile
from tmux_mcp.terminal.screen import agents, prompts
from tmux_mcp.terminal.screen.pagers import awaits_its_input
from tmux_mcp.terminal.shell.dialects import interactive_shell

_ASKS_PERMISSION = re.compile(
    r"(?i)do you trust|trust th(?:is|e) (?:folder|files|directory)|^\W*1\. yes\b", re.MULTILINE
)


class Activity(Enum):
    """What a pane is doing."""

    PROMPT = auto()
    BUSY = auto()
    QUESTION = auto()
    SECRET = auto()
    FULLSCREEN = auto()
    EXITED = auto()


@dataclass(frozen=True)
class State:
    """A pane's activity, with the program behind it and how sure that is."""

    activity: Activity
    program: str
    sure: bool = True  # False if only the look of the screen says so
    shell: Process | None = None  # an interactive shell on this machine that owns the terminal
    dialect: Dialect | None = None
    relayed: bool = False  # behind ssh or the like
    redrawn: bool = False  # shown through a nested multiplexer
    foreign: Dialect | None = None  # the shell that gets the input, if it has a syntax of its own; see `foreign.py`
    confirmed: bool = False  # a shell's hooks or a line editor's paste mode bear out what the screen says

    @property
    def guessed(self) -> bool:
        return not (self.sure or self.confirmed)


@dataclass(frozen=True)
class Observation:
    """A pane's screen, its foreground processes and the state derived from them, at one moment."""

    screen: Screen
    foreground: Foreground | None
    state: State

    @classmethod
    def of(cls, screen: Screen, foreground: Foreground | None) -> "Observation":
        """From this look alone, without what an `Observer` remembers of the pane."""
        return cls(screen, foreground, detect_state(screen, foreground))

    @property
    def view(self) -> Screen:
        """The screen of the program that takes the input."""
        return prompts.inner_pane(self.screen) if self.state.redrawn else self.screen

    @cached_property
    def agent(self) -> agents.AgentView | None:
        """The coding agent that the pane runs."""
        at_prompt = self.state.activity is Activity.PROMPT
        if self.screen.pane.dead or (at_prompt and self.state.sure):
            return None
        view = agents.view_of(self.view, self.foreground)
        return None if at_prompt and view and not view.box else view  # a dialog that an agent left behind

    @property
    def asks_the_person(self) -> bool:
        """A password, a permission or a yes: no prompt of ours may answer it."""
        if self.agent and self.agent.state:
            return self.agent.state is AgentState.ASKING
        return (
            self.state.activity is Activity.SECRET
            or prompts.asks_yes_or_no(prompts.before_cursor(self.screen))
            or bool(_ASKS_PERMISSION.search("\n".join(self.screen.rows)))
        )

    @property
    def is_catching_up(self) -> bool:
        """Whether the program has input to read, or waits for the processor, so that its screen may be behind."""
        now = self.foreground
        return now is not None and (bool(now.unread) or any(process.runnable for process in now.processes))


def detect_state(screen: Screen, foreground: Foreground | None) -> State:
    """What the pane is doing. `foreground` is None where the operating system cannot be asked."""
    pane = screen.pane
    if pane.dead:
        return State(Activity.EXITED, pane.command)
    names = {process.name for process in foreground.processes} if foreground else {pane.command}
    if foreground is None or _is_relay(foreground, names):
        return _relayed_state(screen, names)
    if not foreground.canonical and (pagers := _of_kind(names, Kind.PAGER)):
        pager = min(pagers)
        return State(Activity.BUSY if awaits_its_input(pager, screen, foreground) else Activity.FULLSCREEN, pager)
    leader = foreground.processes[0]
    profile = interactive_shell(leader)
    dialect = profile.dialect if profile else None
    shell = leader if dialect else None
    if profile and dialect and _at_prompt(foreground, profile, prompts.before_cursor(screen)):
        return State(Activity.PROMPT, leader.name, shell=shell, dialect=dialect)
    if not foreground.canonical and prompts.shows_pager(screen):  # under another name, such as Debian's `pager`
        return State(Activity.FULLSCREEN, "less")
    activity, sure = _of_local_program(screen, foreground)
    return State(activity, pane.command, sure, shell, dialect, confirmed=foreground.line_editor)


def wants_secret(screen: Screen, foreground: Foreground | None) -> bool:
    """Errs towards yes: input that the terminal hides counts, whether or not it is being read yet."""
    hidden = foreground is not None and foreground.hides_input
    views = (screen, prompts.inner_pane(screen))
    return (
        hidden or prompts.labels_secret_above(screen) or any(prompts.asks_secret(prompts.whole_line(v)) for v in views)
    )


def _of_kind(names: set[str], *kinds: Kind) -> list[str]:
    return [name for name in names if lookup.is_a(name, *kinds)]


def _is_relay(foreground: Foreground, names: set[str]) -> bool:
    alone = lookup.running_as(foreground.processes[0].argv) if len(names) == 1 else None
    is_client = alone is not None and alone.language is Language.REDIS
    if is_client or lookup.is_foreign_shell(alone):
        return False  # the line editors of nu and redis-cli set the same modes as ssh
    return foreground.passthrough or (not foreground.canonical and bool(_of_kind(names, Kind.RELAY, Kind.MULTIPLEXER)))


def _relayed_state(screen: Screen, names: set[str]) -> State:
    pane = screen.pane
    nested = bool(_of_kind(names, Kind.MULTIPLEXER)) or (pane.alternate_screen and prompts.has_tmux_status_line(screen))
    activity = _by_screen(prompts.inner_pane(screen) if nested else screen, nested)
    sure = activity is Activity.FULLSCREEN and pane.alternate_screen and not nested
    return State(activity, pane.command, sure, relayed=True, redrawn=nested)


def _of_local_program(screen: Screen, foreground: Foreground) -> tuple[Activity, bool]:
    """The activity, and whether it is sure."""
    if screen.pane.alternate_screen or (not foreground.canonical and prompts.draws_in_place(screen)):
        return Activity.FULLSCREEN, True
    left = prompts.before_cursor(screen)
    if foreground.canonical:
        return _by_line_mode(foreground, screen), bool(foreground.reading)
    return _by_key_mode(foreground, screen), bool(foreground.reading) or prompts.is_repl_prompt(left)


def _at_prompt(foreground: Foreground, profile: Profile, left: str) -> bool:
    if prompts.asks_secret(left) or left == "read> ":
        return False
    if foreground.line_editor and _runs_a_hook(foreground):
        return False
    if foreground.line_editor or (profile.raw_editor and _edits_raw(foreground, left)):
        # `read -e` and fish's `read` use the line editor too.
        asks = prompts.asks_choice(left) or left.endswith(profile.question_ends)
        return not asks or prompts.is_shell_prompt(left) or prompts.has_text_after_prompt(left)
    shell = foreground.processes[0]
    if len(foreground.processes) > 1 or (profile.line_editor and "--noediting" not in shell.argv):
        return False
    if not foreground.canonical:  # BusyBox has an editor of its own
        return not foreground.echo and not shell.runnable
    if foreground.reading is False or foreground.reads_bytewise or not foreground.echo:
        return False
    if foreground.reads_bytewise is False:
        return True
    return prompts.is_shell_prompt(left) or prompts.has_text_after_prompt(left) or left == "> "


def _runs_a_hook(foreground: Foreground) -> bool:
    """fish keeps its editor's modes meanwhile. A plugin's worker, by contrast, leaves the shell waiting for keys."""
    return len(foreground.processes) > 1 and foreground.reading is False and not foreground.polling


def _edits_raw(foreground: Foreground, left: str) -> bool:
    return not (foreground.canonical or foreground.echo) and len(foreground.processes) == 1 and bool(left)


def _by_line_mode(foreground: Foreground, screen: Screen) -> Activity:
    if foreground.unread:
        return Activity.BUSY
    if foreground.reading is None:
        return _by_process_list(foreground, screen)
    if foreground.reading or (foreground.polling and prompts.asks_question(prompts.before_cursor(screen))):
        return Activity.QUESTION if foreground.echo else Activity.SECRET
    return Activity.BUSY


def _by_process_list(foreground: Foreground, screen: Screen) -> Activity:
    """Where the system does not say who reads the terminal."""
    left, processes = prompts.before_cursor(screen), foreground.processes
    if not foreground.echo and prompts.surely_asks_secret(left):
        return Activity.SECRET
    others = [each for each in processes if not lookup.is_a(each.name, Kind.SHELL)]
    if any(each.runnable for each in processes) or (others and all(each.name == "sleep" for each in others)):
        return Activity.BUSY
    if not foreground.echo and prompts.labels_secret_above(screen):
        return Activity.SECRET
    is_prompt = prompts.is_shell_prompt(left) or prompts.is_repl_prompt(left)
    asks = is_prompt or prompts.asks_question(left) or prompts.asked_above(screen)
    if not others and left.strip():  # a shell that neither runs nor has a child is in `read`
        return Activity.SECRET if asks and not foreground.echo else Activity.QUESTION
    if not foreground.echo and prompts.asks_secret(left):
        return Activity.SECRET
    return Activity.QUESTION if asks else Activity.BUSY


def _by_key_mode(foreground: Foreground, screen: Screen) -> Activity:
    left = prompts.before_cursor(screen)
    if prompts.surely_asks_secret(left) or (foreground.reading and prompts.asks_secret(left)):
        return Activity.SECRET
    # Dev servers and test watchers take keys too, but rest on an empty line.
    waits = foreground.reading or left.strip() or prompts.shows_menu(screen)
    working = foreground.unread or foreground.processes[0].runnable
    return Activity.QUESTION if waits and not working else Activity.BUSY


def _by_screen(screen: Screen, nested: bool) -> Activity:
    left = prompts.before_cursor(screen)
    if ((screen.pane.alternate_screen or prompts.draws_in_place(screen)) and not nested) or prompts.shows_pager(screen):
        return Activity.FULLSCREEN
    if prompts.surely_asks_secret(left):
        return Activity.SECRET
    if prompts.is_repl_prompt(left) or prompts.is_repl_prompt(prompts.whole_line(screen)):
        return Activity.QUESTION
    if prompts.is_shell_prompt(left):
        return Activity.PROMPT
    return Activity.QUESTION if prompts.asks_question(left) or prompts.asked_above(screen) else Activity.BUSY
