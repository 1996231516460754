"""Reads the rules of an entry under `tools` or `categories`, in any of the three dialects."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field

from tmux_mcp.errors import BadInput
from tmux_mcp.patterns import RegexGroup
from tmux_mcp.policy.conditions import OPERATORS, ORDERINGS, is_number, make_test
from tmux_mcp.policy.files.characters import as_typed
from tmux_mcp.policy.files.fields import Field
from tmux_mcp.policy.model import WINDOWS, Condition, Counter, Effect, Limit, Rule

ENTRY_KEYS = ("rules", "require", "deny_if", "limits")

_RULE_KEYS = ("name", "action", "conditions", "on_deny", "reason", "rate_limit", "state")
_ACTIONS = {
    "evaluate": Effect.REQUIRE,
    "deny": Effect.DENY,
    "allow": Effect.ALLOW,
    "require_approval": Effect.ASK,
}
_RATE = re.compile(r"\s*([0-9]{1,15})\s*/\s*([a-z]+)\s*")


@dataclass
class RuleReader:
    """Turns the entries of one policy file into rules.

    It remembers the shared counters, so that conditions on them can be checked once all are known.
    """

    counters: dict[str, Counter] = field(default_factory=dict)
    regexes: dict[tuple[str, str], RegexGroup] = field(default_factory=lambda: defaultdict(RegexGroup))
    state_paths: list[Field] = field(default_factory=list)
    argument_paths: list[tuple[str, Field]] = field(default_factory=list)  # each with its scope

    def entry(self, entry: Field, scope: str) -> tuple[Rule, ...]:
        """`scope` starts the names of the entry's counters."""
        entry.names(ENTRY_KEYS)
        return (
            *(self._rule(rule, scope) for rule in entry["rules"]),
            *(self._hosted_check(item, scope, Effect.REQUIRE) for item in entry["require"]),
            *(self._hosted_check(item, scope, Effect.DENY) for item in entry["deny_if"]),
            *(self._hosted_limit(item, scope) for item in entry["limits"]),
        )

    def _rule(self, rule: Field, scope: str) -> Rule:
        """Intercept's form and the catalogue's short one, which differ key by key."""
        rule.names(_RULE_KEYS)
        name = rule["name"].text(required=rule["name"].given) or rule.path
        action = rule["action"].choice(_ACTIONS)
        conditions = self._conditions(rule["conditions"], scope)
        has_conditions, rate, state = bool(rule["conditions"].value), rule["rate_limit"], rule["state"]
        if action in ("deny", "allow") and has_conditions:
            rule.error(f"{action} takes no conditions. Use evaluate to require them, or deny_if to forbid them")
        if rate.given and (has_conditions or state.given or action == "deny"):
            rule.error("rate_limit cannot be combined with conditions, state or deny. Make it a rule of its own")
        evaluates = action == "evaluate" or not rule["action"].given
        if evaluates and not (has_conditions or rate.given) and isinstance(rule.value, dict | None):
            rule.error("an evaluate rule needs conditions. Add them, a rate_limit, or an action such as deny")
        limit = (
            self._rate(rate, scope) if rate.given else self._state(state, scope, conditions) if state.given else None
        )
        reasons = rule["on_deny"].text(), rule["reason"].text()
        return Rule(name, _ACTIONS[action or "evaluate"], conditions, reasons[0] or reasons[1], limit)

    def _rate(self, rate: Field, scope: str) -> Limit | None:
        if isinstance(rate.value, dict):
            rate.names(("max", "window"))
            seconds = rate["window"].positive(whole=False)
            return Limit(Counter(f"{scope}._rate", seconds, sliding=True, per_client=True), rate["max"].positive())
        found = _RATE.fullmatch(str(rate.value).lower()) if isinstance(rate.value, str) else None
        if not found or found[2] not in WINDOWS or not int(found[1]):
            rate.expect("a positive count per minute, hour or day (30/hour), or {max: 30, window: 60}")
            return None
        return Limit(self._declare(rate, f"{scope}._rate_{found[2]}", found[2]), int(found[1]))

    def _state(self, state: Field, scope: str, conditions: tuple[Condition, ...]) -> Limit:
        """The limit is the rule's first `lt` or `lte` on its own counter."""
        state.names(("counter", "window", "increment", "increment_from"))
        key = f"{scope}.{state['counter'].text(required=True)}"
        counter = self._declare(state, key, state["window"].choice(WINDOWS, required=True))
        bounds = (
            math.trunc(condition.value) - (condition.operator == "lt")
            for condition in conditions
            if condition.path == f"state.{key}" and condition.operator in ("lt", "lte")
        )
        return self._limit(state, counter, next(bounds, None))

    def _hosted_check(self, item: Field, scope: str, effect: Effect) -> Rule:
        item.names(("conditions", "on_deny", "name"))
        if not item["conditions"].given:
            item["conditions"].expect("a list")
        name = item["name"].text() or item.path
        return Rule(name, effect, self._conditions(item["conditions"], scope), item["on_deny"].text())

    def _hosted_limit(self, item: Field, scope: str) -> Rule:
        item.names(("counter", "window", "max", "scope", "increment", "increment_from", "on_deny"))
        name, window = item["counter"].text(required=True), item["window"].choice(WINDOWS, required=True)
        reach = (item["scope"].text() or "").lower()
        if reach == "grant":
            counter = Counter(f"{scope}.{name}", WINDOWS[window or "day"], per_client=True)
        else:
            counter = self._declare(item, f"{scope}.{name}", window)
            if reach:
                item["scope"].warn(f"only grant is known, so {reach!r} is taken as shared by all clients")
        limit = self._limit(item, counter, item["max"].positive())
        return Rule(name or item.path, Effect.ALLOW, reason=item["on_deny"].text(), limit=limit)

    def _limit(self, spec: Field, counter: Counter, most: int | None) -> Limit:
        source = spec["increment_from"].text()
        if source is not None and not source.startswith("args."):
            spec["increment_from"].expect("a path under args., such as args.lines")
        return Limit(counter, most, spec["increment"].positive() if spec["increment"].value else 1, source)

    def _declare(self, where: Field, key: str, window: str | None) -> Counter:
        if key in self.counters:
            where.error(f"the counter {key} is declared twice. Give each limit its own name or window")
        self.counters[key] = Counter(key, WINDOWS[window or "day"])
        return self.counters[key]

    def _conditions(self, conditions: Field, scope: str) -> tuple[Condition, ...]:
        return tuple(filter(None, [self._condition(each, scope) for each in conditions]))

    def _condition(self, condition: Field, scope: str) -> Condition | None:
        condition.names(("path", "op", "value"))
        path, value = condition["path"].text(required=True) or "", condition["value"]
        if path.startswith("state."):
            self.state_paths.append(condition["path"])
        elif path.startswith("args."):
            self.argument_paths.append((scope, condition["path"]))
        elif path:
            condition["path"].expect("a path under args. or state., such as args.command")
        operator = condition["op"].choice(OPERATORS, required=True)
        if operator is None:
            return None
        if wanted := _wanted_instead(operator, value):
            value.expect(f"{wanted} for {operator}")
            return None
        _warn_of_unlikely_text(path, operator, value)
        try:
            return Condition(
                path, operator, value.node.plain(), make_test(operator, value.node.plain(), self.regexes[scope, path])
            )
        except BadInput as error:
            value.error(str(error))
            return None


def _warn_of_unlikely_text(path: str, operator: str, value: Field) -> None:
    for item in value if isinstance(value.value, list) else [value]:
        if not isinstance(text := item.value, str):
            continue
        if " ".join(as_typed(text).split()) != " ".join(filter(None, re.split(r"[ \t\r\n]", text))):
            item.warn(f"{text!a} has a word processor's spaces, dashes or quotes, and matches only those. Retype it")
        elif path == "args.session_name" and operator != "regex" and re.search(r"[.:]", text):
            item.warn(f"tmux names that session {re.sub(r'[.:]', '_', text)!r}, so write that")


def _wanted_instead(operator: str, value: Field) -> str | None:
    if operator in ORDERINGS:
        return None if is_number(value.value) and math.isfinite(value.value) else "a number"
    kinds = {
        "in": (list, "a list"),
        "not_in": (list, "a list"),
        "regex": (str, "text"),
        "exists": (bool, "true or false"),
    }
    kind, name = kinds.get(operator, (object, "a value"))
    return None if value.given and isinstance(value.value, kind) else name
