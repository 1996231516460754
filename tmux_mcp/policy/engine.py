"""Applies a policy's rules to an action. It is pure: counts and the time come in as arguments."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tmux_mcp.model import Risk
from tmux_mcp.policy.conditions import Values, is_number
from tmux_mcp.policy.model import (
    EVERY_TOOL,
    OWN_IDLE_PANE,
    WINDOWS,
    Action,
    Claim,
    Counter,
    Decision,
    Effect,
    Policy,
    Rule,
    Verdict,
)


def decide(
    policy: Policy, action: Action, counts: Mapping[str, int], now: float, on_text: Decision | None = None
) -> Decision:
    """The strictest verdict wins, and among equals the first. `on_text` is the verdict on what would be typed."""
    rules = policy.rules_for(action.tool, action.risk)
    views = [Values(arguments, counts) for arguments in _views(action)]
    asking = on_text or Decision()
    for decision in (*_by_name(policy, action.tool), *_by_session(policy, action)):
        return decision
    for rule in _applying(rules, views):
        if rule.effect is not Effect.ASK:
            return _denial(policy, rule, views[0], now)
        if asking.verdict is Verdict.ALLOW:
            asking = Decision(Verdict.REQUIRE_APPROVAL, rule.name, rule.reason or "A person must approve this")
    if asking.verdict is Verdict.DENY:
        return asking
    claims = []
    for rule in rules:
        if limit := rule.limit:
            amount = views[0][limit.amount_from] if limit.amount_from else limit.amount
            if not is_number(amount) or amount < 0:
                return Decision(Verdict.DENY, rule.name, f"{limit.amount_from} must be sent, as a number from 0 up")
            claims.append(Claim(rule, limit.counter, limit.most, int(amount)))
    return Decision(asking.verdict, asking.rule, asking.reason, tuple(claims), asking.of_text)


def denied_outright(policy: Policy, tool: str, risk: Risk) -> Decision | None:
    """The denial that any call of this tool gets, whatever its arguments."""
    for decision in _by_name(policy, tool):
        return decision
    for rule in policy.rules_for(tool, risk):
        if rule.effect is Effect.DENY and not rule.conditions:
            return _denial(policy, rule, Values({}, {}), 0)
    return None


def counters_read(policy: Policy, action: Action) -> set[Counter]:
    if not policy.counters:
        return set()
    rules = policy.rules_for(action.tool, action.risk)
    paths = (condition.path for rule in rules for condition in rule.conditions)
    return {policy.counters[path.removeprefix("state.")] for path in paths if path.startswith("state.")}


def over_limit(claim: Claim, retry_after: float) -> Decision:
    seconds = claim.counter.seconds
    window = next((name for name, length in WINDOWS.items() if length == seconds), f"{seconds:g} seconds")
    reason = claim.rule.reason or f"Rate limit of {claim.most} per {window} reached"
    return Decision(Verdict.DENY, claim.rule.name, _with_retry(reason, retry_after))


def window_start(counter: Counter, now: float) -> int:
    return int(now - now % counter.seconds)


def _by_name(policy: Policy, tool: str) -> Iterator[Decision]:
    if policy.hides(tool):
        yield Decision(Verdict.DENY, "(hidden)", f'Tool "{tool}" is hidden by policy')
    if policy.default_deny and (tool not in policy.tools or tool == EVERY_TOOL):
        yield Decision(Verdict.DENY, "(default deny)", f'Tool "{tool}" is not permitted by policy')


def _by_session(policy: Policy, action: Action) -> Iterator[Decision]:
    """Neither reason names the session, which the agent may not know of."""
    if not all(map(policy.shows_session, action.all_sessions)):
        yield Decision(Verdict.DENY, "sessions.deny", "That target is off limits. Use a pane that is listed")
    if action.risk is not Risk.READ and not all(map(policy.lets_change_session, action.all_sessions)):
        yield Decision(Verdict.DENY, "sessions.read_only", "That session may be read but not changed")


def _views(action: Action) -> list[dict[str, Any]]:
    """The arguments with the resolved target, once for each pane and each name that it has."""
    places = [*((action.pane_id, session) for session in action.sessions), *action.others] or [(action.pane_id, "")]
    # WezTerm's tools number their panes, and so do the rules that were written for them.
    numbered = {"pane_id": sent} if isinstance(sent := action.arguments.get("pane_id"), int) else {}
    return [
        {**action.arguments, **{name: value for name, value in resolved if value}, **numbered}
        | {OWN_IDLE_PANE: action.own_idle_pane}
        for resolved in ((("pane_id", pane), ("session_name", session)) for pane, session in dict.fromkeys(places))
    ]


def _applying(rules: Iterable[Rule], views: list[Values]) -> Iterator[Rule]:
    """The rules that deny or ask. Plain loops, as this runs for every rule on every call."""
    allow, require = Effect.ALLOW, Effect.REQUIRE
    for rule in rules:
        for values in () if rule.effect is allow else views:
            all_hold = True
            for condition in rule.conditions:
                if not condition.test(values[condition.path]):
                    all_hold = False
                    break
            if all_hold != (rule.effect is require):
                yield rule
                break


def _denial(policy: Policy, rule: Rule, values: Values, now: float) -> Decision:
    reason = rule.reason or f'Denied by rule "{rule.name}"'
    for condition in rule.conditions:
        if condition.path.startswith("state.") and not condition.test(values[condition.path]):
            counter = policy.counters[condition.path.removeprefix("state.")]
            reason = _with_retry(reason, window_start(counter, now) + counter.seconds - now)
            break
    return Decision(Verdict.DENY, rule.name, reason)


def _with_retry(reason: str, seconds: float) -> str:
    return f"{reason.removesuffix('.')}. Retry in {max(math.ceil(seconds), 1)} s"
