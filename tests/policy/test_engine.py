import json

import pytest

from tmux_mcp.model import Risk
from tmux_mcp.policy.engine import decide
from tmux_mcp.policy.files.parsing import parse_policy
from tmux_mcp.policy.model import Action

ABSENT = object()


def decision(text, tool="t", risk=Risk.EXECUTE, sessions=(), **arguments):
    return decide(parse_policy(text.encode(), "p", {}), Action(tool, risk, arguments, sessions), {}, 0)


@pytest.mark.parametrize(
    ("found", "operator", "value", "holds"),
    [
        (5.0, "eq", 5, True),
        ("5", "eq", 5, True),
        (True, "eq", "true", True),
        (True, "eq", 1, False),
        ("a", "neq", "b", True),
        (ABSENT, "neq", "b", False),
        ("b", "in", ["a", "b"], True),
        ("c", "not_in", ["a"], True),
        (ABSENT, "not_in", ["a"], False),
        (4, "lt", 5, True),
        (5, "lte", 5, True),
        (5, "gt", 5, False),
        (5, "gte", 5, True),
        ("4", "lt", 5, False),
        (False, "lt", 5, False),
        ("git status", "regex", "stat", True),
        ("ls\n", "regex", "^ls$", False),
        ("ls\nrm x", "regex", "^ls$", False),
        (5, "regex", "5", False),
        ("abc", "contains", "b", True),
        ("a1", "contains", 1, False),
        (["C-c"], "contains", "C-c", True),
        ("", "exists", True, True),
        (ABSENT, "exists", False, True),
    ],
)
def test_operators(found, operator, value, holds):
    conditions = [{"path": "args.a.b", "op": operator, "value": value}]
    sent = {"a": {} if found is ABSENT else {"b": found}}
    for key, allowed in [("rules", holds), ("require", holds), ("deny_if", not holds)]:
        policy = json.dumps({"t": {key: [{"conditions": conditions}]}})
        assert str(decision(policy, **sent).verdict) == ("allow" if allowed else "deny")


@pytest.mark.parametrize(
    ("policy", "verdict", "rule"),
    [
        ("hide: ['*']\ntools: {t: {}}", "deny", "(hidden)"),
        ("default: deny\ntools: {'*': {rules: []}}", "deny", "(default deny)"),
        ("default: deny\ntools: {t: {}}", "allow", None),
        ("t: {deny_if: [{conditions: []}]}", "deny", "t.deny_if[0]"),
        ("t: {rules: [{action: allow}, {name: late, action: deny}]}", "deny", "late"),
        ("t: {rules: [{action: require_approval}]}\n'*': {rules: [{name: all, action: deny}]}", "deny", "all"),
        (
            "t: {rules: [{action: allow}]}\ncategories: {execute: {rules: [{name: c, action: require_approval}]}}",
            "require_approval",
            "c",
        ),
        ("categories: {read: {rules: [{action: deny}]}}", "allow", None),
        (
            "t: {rules: [{action: require_approval, conditions: [{path: args.x, op: exists, value: true}]}]}",
            "allow",
            None,
        ),
        ("sessions: {read_only: [l*]}", "deny", "sessions.read_only"),
        ("sessions: {deny: [7]}", "deny", "sessions.deny"),
        ("t: {require: [{name: r, conditions: [{path: args.session_name, op: eq, value: logs}]}]}", "deny", "r"),
    ],
)
def test_the_strictest_verdict_wins(policy, verdict, rule):
    found = decision(policy, sessions=("logs", "7"))
    assert (str(found.verdict), found.rule) == (verdict, rule)
