"""Tells whether a REPL, a database client or a debugger is at its prompt, and what its next prompt will look like."""

# ruff: noqa: RUF001
import re
from dataclasses import dataclass

from tmux_mcp.model import Screen
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Kind, Language, Profile
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Activity, Observation

_ENDS_AS_A_PROMPT = re.compile(r"[>»›❯λ#%$=] ?$|^\(\w[\w.+-]*\) $")
_FAREWELL = re.compile(r"\s*(?:[.\\]?(?:q|quit|exit)(?:\(\d*\))?;?|\x04)\s*", re.IGNORECASE)
_LONGEST_PROMPT = 120


@dataclass(frozen=True)
class Repl:
    """A program that waits for a line at a prompt, and will prompt again once it has answered."""

    profile: Profile | None  # None if only its prompt is known
    prompt: str
    indent: str = ""  # that it has put after the prompt by itself

    @property
    def wants_more(self) -> bool:
        """Whether it is in the middle of a statement."""
        return lookup.asks_for_more(self.prompt)

    @property
    def repeats_at_empty_line(self) -> bool:
        return self.profile is not None and self.profile.language is Language.DEBUGGER

    def prompt_in(self, line: str) -> str | None:
        """The prompt with which an unfinished line of its output ends. Prompts often count their lines."""
        if len(line) <= _LONGEST_PROMPT and (found := _known_prompt(line)):
            return found[0] + line[len(found[0]) :]
        if self.wants_more:
            return None  # as `Loading... ` would pass for that
        again = re.search(self._same_prompt + "$", line[-2 * _LONGEST_PROMPT :])
        return again[0] if again else None

    def split(self, line: str) -> tuple[str, str, str]:
        """What a line has before a prompt, that prompt, and what follows it."""
        padded = line[:_LONGEST_PROMPT] + " "
        for end in (space.end() for space in re.finditer(r"(?<=\S) ", padded)):
            if lookup.is_program_prompt(padded[:end]):
                return "", padded[:end], line[end:]
        same = None if self.wants_more else re.search(self._same_prompt, line + " ")
        return (line[: same.start()], same[0], line[same.end() :]) if same else ("", "", line)

    def is_notice(self, line: str) -> bool:
        """Whether the program prints this because a block was put in its frame."""
        return bool(self.profile and self.profile.frame_notice and line.startswith(self.profile.frame_notice))

    @property
    def _same_prompt(self) -> str:
        return re.sub(r"\d+", r"\\d+", re.escape(self.prompt))


def repl_at(
    observation: Observation, typed: str = "", last_prompt: str | None = None, known: Profile | None = None
) -> Repl | None:
    """`typed` is what the caller has put on the line so far. Its `last_prompt` may follow an answer on the same row.

    `known` is the program that it last talked to.
    """
    state, view = observation.state, observation.view
    left = prompts.whole_line(view)
    if state.shell or state.redrawn or view.pane.alternate_screen or not left.endswith(typed):
        return None
    left = left.removesuffix(typed)
    if last_prompt and left.endswith(last_prompt) and not _known_prompt(left):
        left = last_prompt
    if state.activity is Activity.SECRET or not left.strip() or len(left) > _LONGEST_PROMPT:
        return None
    if found := _known_prompt(left):
        return Repl(_profile_of(observation, found[0], known), *found)
    may_wait = state.activity is Activity.BUSY and (typed or (state.guessed and left.endswith(" ")))
    if state.activity is not Activity.QUESTION and not may_wait:
        return None
    was_shown = any(row.startswith(left) for row in view.rows[: view.pane.cursor_y])
    return Repl(None, left) if (was_shown or _ENDS_AS_A_PROMPT.search(left)) and not prompts.asks_choice(left) else None


def is_farewell(line: str) -> bool:
    """Whether this input leaves a REPL on purpose."""
    return bool(_FAREWELL.fullmatch(line))


def shows_continuation(screen: Screen) -> bool:
    found = _known_prompt(prompts.before_cursor(screen))
    return found is not None and lookup.asks_for_more(found[0])


def _known_prompt(left: str) -> tuple[str, str] | None:
    """The prompt, and the spaces after it."""
    prompt = left.rstrip(" ") + " "
    return (prompt, left[len(prompt) :]) if left.endswith(" ") and lookup.is_program_prompt(prompt) else None


def _profile_of(observation: Observation, prompt: str, known: Profile | None) -> Profile | None:
    """Several programs share a prompt such as `> `. The one that runs, or that has greeted on this screen, is meant."""
    candidates = [each for each in lookup.prompting_with(prompt) if each.kind is Kind.REPL]
    processes = observation.foreground.processes if observation.foreground else ()
    running = [lookup.find(each.argv[0]) for each in processes if all(word[:1] == "-" for word in each.argv[1:])]
    shown = observation.view.anchor + observation.view.rows
    for each in candidates:
        if each in running or (each.greeting and any(row.startswith(each.greeting) for row in shown)):
            return each
    if known in candidates and observation.state.relayed:  # its greeting has scrolled away
        return known
    return candidates[0] if candidates and prompt != "> " else None
