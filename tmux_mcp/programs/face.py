"""Defines how a coding agent's screen is described."""

from dataclasses import dataclass
from enum import StrEnum


class AgentState(StrEnum):
    """What a coding agent is doing."""

    STARTING = "starting"
    READY = "ready"
    WORKING = "working"
    ASKING = "asking"


@dataclass(frozen=True)
class Signs:
    """Regular expressions, any of which shows one state. Each has its place, so that no answer can imitate it."""

    title: str = ""  # matches the start of the terminal's title
    above: str = ""  # is found in the rows above the input box
    below: str = ""  # is found in the rows below it
    below_empty: str = ""  # the same, but counts only while the box is empty
    no_box: str = ""  # is found on a screen that has no input box


@dataclass(frozen=True)
class Face:
    """What a coding agent draws: a conversation, an input box with the cursor in it, and a footer.

    Every state needs a sign of its own, so that a version which draws something else gets no state.
    """

    box_top: str  # matches the row above the box
    box_bottom: str  # matches the row below it
    box_start: str  # matches its first row
    empty_box: str  # matches all of the box before the cursor, while nothing is typed

    asking: Signs
    working: Signs
    ready: Signs
    starting: Signs = Signs()  # for a box that is drawn before it works

    prompt_echo: str = ""  # a submitted prompt, as the conversation shows it; \f is the conversation's start
    not_conversation: str = ""  # what lies between the conversation and the box, or over it
    scrolled: str = ""  # is found above the box while the conversation is scrolled back
    page: float = 1.0  # how much of the conversation PageUp moves
    queue_key: bytes = b""  # submits while it works, and unlike Enter cannot approve in a dialog that has just opened
    long_paste: str = ""  # matches a paste that it folds
    folded: str = ""  # stands in the box for such a paste, and is all that the queue key would submit
    headless: str = ""  # a word of a command line with which it draws none of this

    # As a client
    shared_client: str = ""  # its name in MCP, if one daemon starts the servers of all its windows
    calling: str = ""  # is followed by a tool's name while that call is under way
