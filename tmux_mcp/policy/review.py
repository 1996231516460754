"""Reports what a policy leaves open: the risk grade, each tool's threats, and denials that have a way round."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Protocol

from tmux_mcp.model import Risk
from tmux_mcp.policy.engine import denied_outright
from tmux_mcp.policy.model import Effect, Policy

GRADE_METHOD = (
    "Each tool scores by its category: read 1, write 2, execute 4, destructive 5. A limit or a condition takes "
    "off 1, approval caps the score at 2, and a denied or hidden tool scores 0. The highest score gives the grade: "
    "up to 1 is A, 2 is B, 3 is C, 4 is D and 5 is F."
)

THREATS = {
    Risk.READ: [
        "Secrets on a screen or in scrollback reach the model and its provider.",
        "Text that a program prints poses as instructions to the agent.",
    ],
    Risk.WRITE: [
        "A looping agent fills tmux with sessions and shells.",
        "Moved focus sends the person's typing, a password perhaps, to another pane.",
    ],
    Risk.EXECUTE: [
        "An injected instruction runs commands with the person's rights.",
        "Open ssh, sudo and database sessions are used without a password.",
        "Files or keys are sent to another machine.",
    ],
    Risk.DESTRUCTIVE: [
        "Tidying up ends the person's editors, builds or servers.",
        "Scrollback that showed what the agent did is gone.",
    ],
}

_SCORES = {Risk.READ: 1, Risk.WRITE: 2, Risk.EXECUTE: 4, Risk.DESTRUCTIVE: 5}


class Reviewed(Protocol):
    """What a review needs to know about a tool."""

    @property
    def name(self) -> str: ...

    @property
    def risk(self) -> Risk: ...

    @property
    def ability(self) -> str | None: ...


class Standing(StrEnum):
    """How far a policy restricts a tool."""

    OPEN = "open"
    LIMITED = "limited"
    APPROVAL = "approval"
    DENIED = "denied"
    HIDDEN = "hidden"


def standing(policy: Policy, tool: Reviewed) -> Standing:
    if denied_outright(policy, tool.name, tool.risk):
        return Standing.HIDDEN if policy.hides(tool.name) else Standing.DENIED
    rules = policy.rules_for(tool.name, tool.risk)
    if any(rule.effect is Effect.ASK and rule.covers_all_that_matters for rule in rules):
        return Standing.APPROVAL
    judged = tool.risk is Risk.EXECUTE and policy.commands.restricts
    return Standing.LIMITED if judged or any(rule.limit or rule.conditions for rule in rules) else Standing.OPEN


def grade(policy: Policy, tools: Iterable[Reviewed]) -> str:
    def score(tool: Reviewed) -> int:
        full = _SCORES[tool.risk]
        scores = {Standing.OPEN: full, Standing.LIMITED: full - 1, Standing.APPROVAL: min(full, 2)}
        return scores.get(standing(policy, tool), 0)

    return "AABCDF"[max(map(score, tools), default=0)]


def open_twins(policy: Policy, tools: Iterable[Reviewed]) -> Iterator[str]:
    standings = [(tool, standing(policy, tool)) for tool in tools]
    usable = [tool for tool, its in standings if its in (Standing.OPEN, Standing.LIMITED)]
    for tool, its in standings:
        twins = [other.name for other in usable if tool.ability and other.ability == tool.ability]
        if twins and tool not in usable:
            state = "needs approval" if its is Standing.APPROVAL else f"is {its}"
            yield (
                f"{tool.name} {state}, but {', '.join(twins)} can {tool.ability} too. "
                f"Cover them as well, or use categories.{tool.risk}."
            )
