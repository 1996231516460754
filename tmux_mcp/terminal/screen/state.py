"""What a pane is doing, from its processes, its terminal modes and its screen."""

from dataclasses import dataclass
from enum import Enum, auto

from tmux_mcp.model import Foreground, Process, Screen
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.shell.dialects import Dialect, interactive_dialect

_PAGERS = {"less", "more", "most", "moar", "ov", "top"}  # these may fill the ordinary screen
_MULTIPLEXERS = {"tmux", "tmux:", "screen", "zellij", "mosh-client"}  # they redraw, and so drop our markers
_RELAYS = _MULTIPLEXERS | {
    "ssh",
    "telnet",
    "et",
    "docker",
    "podman",
    "kubectl",
    "sudo",
    "su",
    "doas",
    "script",
}


class Activity(Enum):
    PROMPT = auto()
    BUSY = auto()
    QUESTION = auto()
    SECRET = auto()
    FULLSCREEN = auto()
    EXITED = auto()


@dataclass(frozen=True)
class State:
    activity: Activity
    program: str
    sure: bool = True  # False if only the look of the screen says so
    shell: Process | None = None  # an interactive shell on this machine that owns the terminal
    dialect: Dialect | None = None
    relayed: bool = False  # behind ssh or the like
    redrawn: bool = False  # shown through a nested multiplexer


@dataclass(frozen=True)
class Observation:
    screen: Screen
    foreground: Foreground | None
    state: State

    @property
    def view(self) -> Screen:
        """The screen of the program that takes the input."""
        return prompts.inner_pane(self.screen) if self.state.redrawn else self.screen


def detect_state(screen: Screen, foreground: Foreground | None) -> State:
    pane = screen.pane
    if pane.dead:
        return State(Activity.EXITED, pane.command)
    names = {process.name for process in foreground.processes} if foreground else {pane.command}
    if foreground is None or _is_relay(foreground, names):
        nested = bool(names & _MULTIPLEXERS) or (pane.alternate_screen and prompts.has_tmux_status_line(screen))
        activity = _by_screen(prompts.inner_pane(screen) if nested else screen, nested)
        sure = activity is Activity.FULLSCREEN and pane.alternate_screen and not nested
        return State(activity, pane.command, sure, relayed=True, redrawn=nested)
    if not foreground.canonical and (pagers := names & _PAGERS):
        return State(Activity.FULLSCREEN, min(pagers))
    leader = foreground.processes[0]
    dialect = interactive_dialect(leader)
    shell = leader if dialect else None
    left = prompts.before_cursor(screen)
    if dialect and _at_prompt(foreground, dialect, left):
        return State(Activity.PROMPT, leader.name, shell=shell, dialect=dialect)
    if not foreground.canonical and prompts.shows_pager(screen):  # under another name, such as Debian's `pager`
        return State(Activity.FULLSCREEN, "less")
    if pane.alternate_screen:
        activity, sure = Activity.FULLSCREEN, True
    elif foreground.canonical:
        activity, sure = _by_line_mode(foreground, left), bool(foreground.reading)
    else:
        activity, sure = (
            _by_key_mode(foreground, screen),
            bool(foreground.reading) or prompts.is_repl_prompt(left),
        )
    return State(activity, pane.command, sure, shell, dialect)


def wants_secret(screen: Screen, foreground: Foreground | None) -> bool:
    """Errs towards yes: input that the terminal hides counts, whether or not it is being read yet."""
    hidden = foreground is not None and foreground.hides_input
    return hidden or any(prompts.asks_secret(prompts.whole_line(each)) for each in (screen, prompts.inner_pane(screen)))


def _is_relay(foreground: Foreground, names: set[str]) -> bool:
    return foreground.passthrough or (not foreground.canonical and bool(names & _RELAYS))


def _at_prompt(foreground: Foreground, dialect: Dialect, left: str) -> bool:
    if prompts.asks_secret(left) or left == "read> ":
        return False
    if foreground.line_editor:
        # `read -e` and fish's `read` use the line editor too.
        asks = prompts.asks_choice(left) or (dialect is Dialect.FISH and left.endswith(": "))
        return not asks or prompts.is_shell_prompt(left) or prompts.has_text_after_prompt(left)
    shell = foreground.processes[0]
    if len(foreground.processes) > 1 or (dialect is not Dialect.POSIX and "--noediting" not in shell.argv):
        return False
    if not foreground.canonical:  # BusyBox has an editor of its own
        return not foreground.echo and not shell.runnable
    if foreground.reading is False or foreground.reads_bytewise or not foreground.echo:
        return False
    if foreground.reads_bytewise is False:
        return True
    return prompts.is_shell_prompt(left) or prompts.has_text_after_prompt(left) or left == "> "


def _by_line_mode(foreground: Foreground, left: str) -> Activity:
    if foreground.reading is None:
        waits = prompts.asks_question(left) or (not foreground.echo and bool(left.strip()))
    else:
        waits = foreground.reading or (foreground.polling and prompts.asks_question(left))
    if not waits or foreground.unread:
        return Activity.BUSY
    return Activity.QUESTION if foreground.echo else Activity.SECRET


def _by_key_mode(foreground: Foreground, screen: Screen) -> Activity:
    left = prompts.before_cursor(screen)
    if prompts.asks_secret(left):
        return Activity.SECRET
    # Dev servers and test watchers take keys too, but rest on an empty line.
    waits = foreground.reading or left.strip() or prompts.shows_menu(screen)
    working = foreground.unread or foreground.processes[0].runnable
    return Activity.QUESTION if waits and not working else Activity.BUSY


def _by_screen(screen: Screen, nested: bool) -> Activity:
    left = prompts.before_cursor(screen)
    if (screen.pane.alternate_screen and not nested) or prompts.shows_pager(screen):
        return Activity.FULLSCREEN
    if prompts.asks_secret(left):
        return Activity.SECRET
    if prompts.is_shell_prompt(left):
        return Activity.PROMPT
    if prompts.is_repl_prompt(left) or prompts.asks_question(left):
        return Activity.QUESTION
    return Activity.BUSY
