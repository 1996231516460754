"""Intercept's operators, with its treatment of missing and mixed values."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from tmux_mcp.policy.model import Condition

MISSING = object()

ORDERINGS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def lookup(path: str, arguments: Mapping[str, Any], counts: Mapping[str, int]) -> Any:
    root, _, rest = path.partition(".")
    if root == "state":
        return counts.get(rest, 0)
    value: Any = arguments
    for name in rest.split("."):
        if not isinstance(value, Mapping) or name not in value:
            return MISSING
        value = value[name]
    return value


def holds(condition: Condition, arguments: Mapping[str, Any], counts: Mapping[str, int]) -> bool:
    """A missing value fails every operator but `exists: false`, even `neq` and `not_in`."""
    found = lookup(condition.path, arguments, counts)
    if condition.operator == "exists":
        return bool((found is not MISSING and found is not None) == condition.value)
    if found is MISSING:
        return False
    if condition.operator in ORDERINGS:
        return is_number(found) and bool(ORDERINGS[condition.operator](found, condition.value))
    return _TESTS[condition.operator](found, condition.value)


def _equal(left: Any, right: Any) -> bool:
    return bool(left == right) if is_number(left) and is_number(right) else _as_text(left) == _as_text(right)


def _as_text(value: Any) -> str:
    """As Go prints it, so that "5" equals 5 and "true" equals true."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return f"[{' '.join(map(_as_text, value))}]"
    return "<nil>" if value is None else str(value)


def _contains(found: Any, wanted: Any) -> bool:
    if isinstance(found, str):
        return isinstance(wanted, str) and wanted in found
    return isinstance(found, list) and any(_equal(item, wanted) for item in found)


_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": _equal,
    "neq": lambda found, wanted: not _equal(found, wanted),
    "in": lambda found, choices: _contains(choices, found),
    "not_in": lambda found, choices: not _contains(choices, found),
    "contains": _contains,
    "regex": lambda found, regex: isinstance(found, str) and regex.search(found.encode()) is not None,
}
OPERATORS = (*_TESTS, *ORDERINGS, "exists")
