"""Failures that a caller can act on. Each names its cause, and the next step."""

from collections.abc import Mapping, Sequence
from enum import Enum


class Ability(Enum):
    """Something that a next step needs a tool for. The value is our own tool's name."""

    CAPTURE = "tmux_capture_pane"
    CREATE_WINDOW = "tmux_create_window"
    KILL_PANE = "tmux_kill_pane"
    LIST_PANES = "tmux_list_panes"
    PRESS_KEYS = "tmux_press_keys"
    RUN = "tmux_run_command"
    SEND_TEXT = "tmux_send_text"
    WAIT = "tmux_wait"


class Step:
    """One thing to do next, as words with a place for each tool that it needs."""

    def __init__(self, *parts: str | Ability) -> None:
        self.parts = parts

    def worded(self, tools: Mapping[Ability, str]) -> str | None:
        """None if the caller lacks one of the tools."""
        if all(part in tools for part in self.parts if isinstance(part, Ability)):
            return "".join(part if isinstance(part, str) else tools[part] for part in self.parts)
        return None


class TmuxMcpError(Exception):
    """An expected failure: its cause, and the steps that the caller may choose between."""

    def __init__(self, *cause: object, next_steps: Sequence[Step] = ()) -> None:
        super().__init__(*cause)
        self.next_steps = next_steps

    def __str__(self) -> str:
        *others, last = [step.worded({each: each.value for each in Ability}) or "" for step in self.next_steps] or [""]
        advice = f"{', '.join(others)}, or {last}" if others else last
        return f"{super().__str__()} {advice[0].upper()}{advice[1:]}." if advice else super().__str__()


class BadInput(TmuxMcpError):
    """An argument or setting is wrong."""


class NotFound(TmuxMcpError):
    """What was named does not exist."""


class Refused(TmuxMcpError):
    """The target is in no state to take this, and was left as it was."""


class BackendFailure(TmuxMcpError):
    """The terminal program is missing or hung, or rejected a command."""


class PartlyDone(TmuxMcpError):
    """Some of a call's work failed. The message says what was done and what was not."""


class Denied(TmuxMcpError):
    """The policy does not let this call run."""

    def __init__(self, message: str, *, of_text: bool = False) -> None:
        super().__init__(message)
        self.of_text = of_text  # what would be typed is at fault, and not the tool, the pane or a limit


class InvalidPolicy(TmuxMcpError):
    """A policy file is missing or wrong."""


class StoreFailure(TmuxMcpError):
    """Something that is kept in a file or in Redis cannot be read or written."""


class ApprovalInFlight(Exception):
    """No failure: the client will ask the person, and repeat the call with the answer and this state."""

    def __init__(self, question: str, state: str) -> None:
        super().__init__(question)
        self.question, self.state = question, state
