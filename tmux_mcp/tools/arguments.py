"""The argument types that tools share, and errors that say what to send instead."""

import difflib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, ValidationError
from pydantic_core import ErrorDetails

from tmux_mcp.backends.own_panes import SESSION
from tmux_mcp.errors import Ability, BadInput, Step
from tmux_mcp.model import Reading, Submission, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal.input.send import Strokes
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import own

MOST_TEXT_BYTES = 1 << 20

Item = TypeVar("Item")


class BadValue(ValueError):
    """A validator's complaint about one argument, with a hint that needs a tool."""

    def __init__(self, complaint: str, *hint: str | Ability) -> None:
        super().__init__(complaint)
        self.hint = Step(*hint, otherwise="")


def _checked_text(text: str) -> str:
    if "\0" in text:
        raise ValueError("contains a NUL character, which a terminal command cannot carry; remove it")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise ValueError("is not valid Unicode; remove the lone surrogate") from None
    if size > MOST_TEXT_BYTES:
        raise ValueError(f"is {size} bytes, over the limit of 1 MB; send it in parts, or as a file")
    return text


def _checked_name(name: str) -> str:
    if re.search(r"[\x00-\x1f\x7f]", name):
        raise ValueError("contains a control character such as NUL, a tab or a newline; remove it")
    return _checked_text(name)


def _checked_pane_id(pane_id: str) -> str:
    if not re.fullmatch(r"%(0|[1-9][0-9]{0,8})", pane_id):
        raise BadValue(f"{pane_id[:40]!r} is not a pane id; use one such as %3", "see ", Ability.LIST_PANES)
    return pane_id


def _checked_window_id(window_id: str) -> str:
    if not re.fullmatch(r"@(0|[1-9][0-9]{0,8})", window_id):
        raise BadValue(f"{window_id[:40]!r} is not a window id; use one such as @2", "see ", Ability.LIST_WINDOWS)
    return window_id


def _distinct(pane_ids: list[str]) -> list[str]:
    if len(set(pane_ids)) < len(pane_ids):
        raise ValueError("names a pane twice; name each once")
    return pane_ids


def decoded(value: Any) -> Any:
    """Claude Desktop sends a list or an object as its JSON text."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


Text = Annotated[str, AfterValidator(_checked_text)]
SomeText = Annotated[str, Field(min_length=1), AfterValidator(_checked_text)]
Name = Annotated[str, Field(min_length=1, max_length=256), AfterValidator(_checked_name)]
PaneId = Annotated[str, AfterValidator(_checked_pane_id)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Items = Annotated[list[Item], BeforeValidator(decoded)]
WindowId = Annotated[str, AfterValidator(_checked_window_id)]
PaneIds = Annotated[Items[PaneId], Field(min_length=1, max_length=500), AfterValidator(_distinct)]


class Args(BaseModel):
    """The base of every tool's arguments, which also tells the gate what a call would touch, type and run."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    typed_arguments: ClassVar[tuple[str, ...]] = ()  # those whose values reach the terminal

    @classmethod
    def names(cls) -> list[str]:
        """As a client writes them."""
        return [field.alias or name for name, field in cls.model_fields.items()]

    @property
    def target(self) -> Target:
        """These argument names mean the same in every tool, so that no tool can act on a pane unseen."""
        return Target(*(getattr(self, name, None) for name in ("pane_id", "session_name", "pane_index", "window_id")))

    async def prepare(self, term: Terminal) -> None:
        """Looks up, once and before the policy decides, whatever the arguments only refer to."""

    @property
    def other_targets(self) -> tuple[Target, ...]:
        """All else that the call would touch. A session may be one that does not exist yet."""
        return ()

    @property
    def folders(self) -> tuple[str, ...]:
        """Where its commands may run, besides the folder of its pane."""
        return (".",) if self.may_create_session else ()

    @property
    def may_create_session(self) -> bool:
        return False

    @property
    def makes_its_pane(self) -> bool:
        """Whether it would work in a new pane of the target's session, and in none that is there."""
        return False

    @property
    def scripts(self) -> tuple[str, ...]:
        """Shell text that the call would run."""
        return ()

    @property
    def strokes(self) -> Strokes | None:
        """What the call would type into its target."""
        return None

    @property
    def strokes_by_pane(self) -> Mapping[str, Strokes]:
        return {}

    @property
    def submissions(self) -> tuple[Submission, ...] | None:
        """What the call would run, apart from strokes. An `execute` tool that declares neither cannot be judged."""
        return tuple(Submission(script, Reading.SCRIPT) for script in self.scripts) or None

    def inputs(self, target_id: str | None) -> Mapping[str, Strokes]:
        """What would be typed into each pane, once the target is resolved."""
        strokes = self.strokes
        return {target_id: strokes} if target_id and strokes else self.strokes_by_pane

    def pinned_to(self, pane_id: str) -> Self:
        if "pane_id" not in type(self).model_fields:
            return self
        return self.model_copy(
            update={"pane_id": pane_id, "pane_index": None} if hasattr(self, "pane_index") else {"pane_id": pane_id}
        )


class Targeted(Args):
    """Arguments that name a pane, by its id or by its session."""

    pane_id: PaneId | None = Field(None, description="Pane id, such as %3.")
    session_name: Name | None = Field(None, description="Exact session name; means its active pane.")

    defaults_to_own_pane: ClassVar[bool] = False
    _meant: str | None = PrivateAttr(None)  # the pane that a job, the agents' session or no target stands for

    async def prepare(self, term: Terminal) -> None:
        given = super().target
        by_session = given.session_name == SESSION and not (given.pane_id or given.window_id)
        if by_session or (self.defaults_to_own_pane and not given.is_given):
            pane = await own.meant(term, by_session=by_session, types=bool(self.typed_arguments))
            self._meant = pane.id if pane else None

    @property
    def target(self) -> Target:
        given = super().target
        return Target(given.pane_id or self._meant, pane_index=given.pane_index) if self._meant else given


class AtWork(Targeted):
    """Arguments that may also name a pane by a job, and that mean the client's own pane if they name none."""

    defaults_to_own_pane = True
    job: int | None = Field(None, description="Or the pane of this job.")

    async def prepare(self, term: Terminal) -> None:
        if self.job is None:
            await super().prepare(term)
            return
        pane = await own.of_job(term, self.job, types=bool(self.typed_arguments))
        elsewhere = self.pane_id not in (None, pane.id) or self.session_name not in (None, SESSION, pane.session)
        if elsewhere or self.target.pane_index is not None:
            raise BadInput(f"Job {self.job} ran in pane {pane.id}. Give the job or another target, and not both.")
        self._meant = pane.id


class Indexed(Targeted):
    """Arguments that may also name a pane by its index in a window."""

    pane_index: int | None = Field(None, ge=0, description="A pane of the session's current window.")


class InWindow(Targeted):
    """Arguments that may also name a pane by its window."""

    window_id: WindowId | None = Field(None, description="Or a window id, such as @2; means its active pane.")


class Sized(Args):
    """Arguments of a call whose reply holds what a pane printed."""

    max_chars: int | None = Field(None, ge=1, le=MOST_TEXT_BYTES, description="Cut the text to this; default 16000.")

    def sized(self, term: Terminal) -> Terminal:
        return replace(term, max_chars=self.max_chars) if self.max_chars else term


class Awaiting(Sized, Targeted):
    """Arguments of a call that acts on a pane, then waits for its output."""

    defaults_to_own_pane = True
    wait_for: SomeText | None = Field(None, description="Return as soon as this exact text is printed.")
    timeout: Seconds = Field(30, description="Seconds to wait, at most 50. Nothing is killed after it.")

    @property
    def pattern(self) -> Pattern | None:
        return Pattern(self.wait_for) if self.wait_for else None


Parsed = TypeVar("Parsed", bound=Args)


def parse_arguments(tool_name: str, model: type[Parsed], raw: Mapping[str, Any]) -> Parsed:
    """A null stands for an argument that was left out."""
    given = {name: value for name, value in raw.items() if value is not None or name not in model.names()}
    try:
        return model.model_validate(given)
    except ValidationError as error:
        found = error.errors()[:10]
        problems = "; ".join(_describe(problem, model) for problem in found)
        raised = (problem.get("ctx", {}).get("error") for problem in found)
        known = ", ".join(model.names()) or "no arguments"
        raise BadInput(
            f"Bad arguments, so nothing was done: {problems}. {tool_name} takes {known}.",
            next_steps=[each.hint for each in raised if isinstance(each, BadValue)],
        ) from None


def _describe(problem: ErrorDetails, model: type[Args]) -> str:
    name = ".".join(map(str, problem["loc"]))[:80]
    if problem["type"] == "missing":
        return f"{name} is required"
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(name, model.names(), n=1, cutoff=0.5)
        return f"unknown argument {name!r}" + (f" (did you mean {close[0]}?)" if close else "")
    message = problem["msg"].removeprefix("Value error, ")
    return f"{name}: {message}" if name else message
