"""Failures that a caller can act on. Each holds its cause as text, and its next steps as values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Self


class Ability(Enum):
    """Something that a next step needs a tool for.

    The value names the tool that usually does it. `compat/advice.py` lists the others that can.
    """

    CAPTURE = "tmux_capture_pane"
    CREATE_SESSION = "tmux_create_session"
    CREATE_WINDOW = "tmux_create_window"
    KILL_PANE = "tmux_kill_pane"
    LIST_BUFFERS = "tmux_read_buffer"
    LIST_JOBS = "tmux_list_jobs"
    LIST_OPTIONS = "tmux_show"
    LIST_PANES = "tmux_list_panes"
    LIST_WINDOWS = "tmux_list_windows"
    PRESS_KEYS = "tmux_press_keys"
    RESIZE = "tmux_resize"
    RUN = "tmux_run_command"
    SEND_TEXT = "tmux_send_text"
    WAIT = "tmux_wait"

    CHOOSE_PANE = "cmux_focus_pane"
    MOVE_WORKSPACE = "cmux_move_workspace_to_window"
    OPEN_BROWSER = "cmux_browser_open"
    PHOTOGRAPH = "cmux_screenshot"
    READ_PAGE = "cmux_browser_snapshot"
    RECOVER_SESSION = "cmux_session_recover"
    SAVE_SESSION = "cmux_session_save"


ToolNames = Mapping[Ability, str]  # the tool that a caller has for each ability, where it has one

USUAL_TOOLS: ToolNames = {ability: ability.value for ability in Ability}

_LAST_RESORT = "Ask the person how to go on."


class Step:
    """One thing to do next, as words with a place for each tool that it needs.

    Any step may be the only one left, so it must make sense alone. `otherwise` replaces it for a caller that lacks
    one of the tools; give "" for a mere hint, after a cause that already says what to do.
    """

    def __init__(self, *parts: str | Ability, otherwise: str | None = None) -> None:
        self.parts, self.otherwise = parts, otherwise

    def __str__(self) -> str:
        return advice([self], USUAL_TOOLS)

    def worded(self, tools: ToolNames) -> str | None:
        """None if the caller cannot take this step."""
        if all(part in tools for part in self.parts if isinstance(part, Ability)):
            return "".join(part if isinstance(part, str) else tools[part] for part in self.parts)
        return self.otherwise


def as_step(words: str | Step) -> Step:
    """Text is taken as a whole sentence that needs no tool."""
    return Step(words.removesuffix(".")) if isinstance(words, str) else words


def advice(steps: Sequence[Step], tools: ToolNames) -> str:
    """One sentence that offers the steps which can be taken with these tools."""
    possible = [words for step in steps if (words := step.worded(tools)) is not None]
    if steps and not possible:
        return _LAST_RESORT
    *others, last = list(dict.fromkeys(filter(None, possible))) or [""]
    text = f"{', '.join(others)}, or {last}" if others else last
    if not text.startswith(tuple(tools.values())):
        text = text[:1].upper() + text[1:]
    return text and f"{text}."


class TmuxMcpError(Exception):
    """An expected failure: its cause, and the steps that the caller may choose between.

    `str()` names the usual tools, whoever the caller is. So to wrap an error, pass on its `cause` and `next_steps`,
    and to put one in a reply, use `Terminal.explain`.
    """

    next_steps: Sequence[Step] = ()
    choices: Sequence[str] = ()  # the ids that its text offers
    _is_worded = False

    def __init__(self, *cause: object, next_steps: Sequence[Step] = ()) -> None:
        super().__init__(*cause)
        self.next_steps = next_steps

    def __str__(self) -> str:
        return self.message(USUAL_TOOLS)

    @property
    def cause(self) -> str:
        return super().__str__()

    def offering(self, ids: Iterable[str]) -> Self:
        self.choices = tuple(ids)
        return self

    def message(self, tools: ToolNames) -> str:
        """The whole text, for a caller with these tools."""
        return self.cause if self._is_worded else self._compose(tools)

    def worded(self, tools: ToolNames, mask: Callable[[str], str] = str) -> Self:
        """A copy whose text is final, and which keeps none of the unmasked text."""
        copy = type(self).__new__(type(self), mask(self.message(tools)))  # subclasses' constructors differ
        vars(copy).update(vars(self), next_steps=(), _is_worded=True)
        return copy.with_traceback(self.__traceback__)

    def _compose(self, tools: ToolNames) -> str:
        return " ".join(filter(None, (self.cause, advice(self.next_steps, tools))))


class BadInput(TmuxMcpError):
    """An argument or setting is wrong."""


class NotFound(TmuxMcpError):
    """What was named does not exist."""


class Refused(TmuxMcpError):
    """The target is in no state to take this, and was left as it was."""


class BackendFailure(TmuxMcpError):
    """The terminal program is missing or hung, or rejected a command."""


class TmuxRestarted(Refused):
    """The call's ids are from an earlier run of tmux."""


class OutOfDescriptors(BackendFailure):
    """No more files or pipes can be opened."""


class PartlyDone(TmuxMcpError):
    """Some of a call's work failed. The message says what was done and what was not."""


class Denied(TmuxMcpError):
    """The policy does not let this call run."""

    def __init__(
        self, message: str, *, of_text: bool = False, rule: str | None = None, next_steps: Sequence[Step] = ()
    ) -> None:
        super().__init__(message, next_steps=next_steps)
        self.of_text = of_text  # what would be typed is at fault, and not the tool, the pane or a limit
        self.rule = rule
        self.line_cleared = False  # the start of the denied line was in the pane already, and has been removed

    def _compose(self, tools: ToolNames) -> str:
        text = super()._compose(tools) + ("" if self.rule is None else f" Rule: {self.rule}")
        if self.line_cleared:
            text += ". What was typed of that line before has been cleared, so type it again before any repeat"
        return text


class InvalidPolicy(TmuxMcpError):
    """A policy file is missing or wrong."""


class StoreFailure(TmuxMcpError):
    """Something that is kept in a file or in Redis cannot be read or written."""


class ApprovalInFlight(Exception):
    """A signal, not a failure, that the client will ask the person and repeat the call with the answer."""

    def __init__(self, question: str, state: str) -> None:
        super().__init__(question)
        self.question, self.state = question, state
