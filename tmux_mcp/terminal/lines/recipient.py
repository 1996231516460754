"""Works out who will read what is typed into a pane."""

import re
from dataclasses import dataclass
from itertools import islice

from tmux_mcp.model import Foreground, Reading, Submission
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Kind, Language
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.foreign import is_foreign
from tmux_mcp.terminal.screen.state import Activity, Observation, State
from tmux_mcp.terminal.shell.dialects import interactive_shell

_MOST_LINES, _MOST_EXITS = 200, 20


@dataclass(frozen=True)
class Recipient:
    """The shell, program or password prompt that reads a pane's input."""

    program: str | None = None  # None for a shell that the classifier can parse
    own_language: bool = False  # known not to hand its input to a shell
    secret: bool = False
    fullscreen: bool = False

    def submissions(self, text: str, raw: str) -> list[Submission]:
        """`text` is the finished lines. What a program leaves unread when it ends goes to the shell."""
        if self.secret:
            first, _, rest = text.partition("\n")
            return [Submission(first, Reading.STRAY), *([Submission(rest, Reading.AT_PROMPT)] if rest else [])]
        if self.program is None:
            return [Submission(text, Reading.AT_PROMPT)]
        stray = [] if self.own_language else list(dict.fromkeys([text, *text.split("\n")[:_MOST_LINES]]))
        stray += re.findall(r"(?m)^!(.+)", text)[:_MOST_LINES]
        after_exits = (raw[words.end() :] for words in islice(lookup.exits_in(raw), _MOST_EXITS))
        stray += filter(None, (rest.rpartition("\n")[0].strip() for rest in after_exits))
        found = [Submission(text, Reading.PROGRAM, self.program)]
        if lookup.is_foreign_shell(lookup.find(self.program)):
            found.append(Submission(text, Reading.AT_PROMPT))  # even if it was admitted for a wrapper's name
        return found + [Submission(each, Reading.STRAY) for each in stray]


SHELL = Recipient()


def recipient_of(sight: Observation) -> Recipient:
    """Who reads the keys that are typed now."""
    recipient, foreign = _by_sight(sight), sight.state.foreign
    return Recipient(foreign.value) if foreign and recipient == SHELL else recipient


def _by_sight(sight: Observation) -> Recipient:
    """Takes a shell that is not in the foreground for one that the classifier can parse."""
    state, foreground = sight.state, sight.foreground
    if state.activity is Activity.SECRET:
        return Recipient(secret=True)
    if state.relayed:
        return _behind_relay(sight)
    if state.activity is Activity.PROMPT or foreground is None:
        return Recipient(state.dialect.value) if state.dialect and is_foreign(state.dialect) else SHELL
    return _local_shell(state, foreground) or _local_program(state, foreground)


def recipients_of_command(command: str) -> list[Recipient]:
    """Everyone who may read the input of a command that has not started yet."""
    if not command.split():
        return []
    first = command.split()[0].rpartition("/")[2]
    named = lookup.named_in(command)
    # In `claude --add-dir docker`, the relay's name is only an argument.
    alone = lookup.is_a(first, Kind.AGENT, Kind.REPL, Kind.EDITOR) and not re.search(r"[;&|`(\n]", command)
    ways_in = (Kind.SHELL,) if alone else (Kind.SHELL, Kind.RELAY, Kind.MULTIPLEXER, Kind.SHELL_STARTER)
    recipients = [SHELL] if any(each.kind in ways_in for each in named) else []
    # A coding agent takes prose, in which `kill the flaky test` is no command.
    recipients.append(Recipient(first, own_language=lookup.is_a(first, Kind.AGENT)))
    for each in named:
        if lookup.is_foreign_shell(each) or (each.kind is Kind.REPL and each.language and not alone):
            recipients.append(Recipient(each.name))
    return list(dict.fromkeys(recipients))


def _behind_relay(observation: Observation) -> Recipient:
    """Goes by the screen, and supposes a shell unless something else shows."""
    state, view = observation.state, observation.view
    if state.activity is Activity.FULLSCREEN:
        return Recipient("less" if prompts.shows_pager(view) else "vim", own_language=True, fullscreen=True)
    line = prompts.whole_line(view)
    if program := lookup.prompting_in(line):
        return Recipient(program.name, own_language=program.language is Language.DEBUGGER)  # its `delete` is harmless
    at_shell = prompts.has_text_after_prompt(line) or prompts.is_continuation(view)
    asks = state.activity is Activity.QUESTION or (not line and prompts.shows_menu(view))
    return Recipient(state.program) if asks and not at_shell and not _relays_other_shell(observation) else SHELL


def _relays_other_shell(observation: Observation) -> bool:
    """Whether the relay was told to start a shell whose prompts we do not know, such as tcsh with its bare `>`."""
    processes = observation.foreground.processes if observation.foreground else ()
    named = lookup.named_in(" ".join(word for process in processes for word in process.argv))
    return any(each.kind is Kind.SHELL and not lookup.can_drive(each.name) for each in named)


def _local_shell(state: State, foreground: Foreground) -> Recipient | None:
    """The shell that reads the terminal although it shows no prompt that we know, if one does."""
    leader = foreground.processes[0]
    running = lookup.running_as(leader.argv)
    child_has_screen = state.activity is Activity.FULLSCREEN and len(foreground.processes) > 1
    if lookup.is_foreign_shell(running) and not child_has_screen:
        return Recipient(running.name)
    shell = interactive_shell(leader)
    if shell is None:
        return None
    if shell.dialect is None:
        return SHELL
    reads_commands = foreground.line_editor or not (shell.line_editor or foreground.reads_bytewise)
    return SHELL if state.shell and reads_commands else None


def _local_program(state: State, foreground: Foreground) -> Recipient:
    """A busy program that reads nothing leaves its input to the shell."""
    profile = lookup.find(state.program)
    if profile and profile.kind is Kind.AGENT and not foreground.canonical:
        return Recipient(state.program, own_language=True)
    own_language = profile is not None and profile.own_language
    if state.activity is Activity.BUSY:
        takes_keys = not foreground.canonical and not state.shell
        return Recipient(state.program) if own_language or takes_keys else SHELL
    fullscreen = state.activity is Activity.FULLSCREEN
    alone = fullscreen or len(foreground.processes) == 1
    return Recipient(state.program, own_language and alone, fullscreen=fullscreen)
