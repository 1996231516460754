"""Tests the conditions of a rule. The operators treat missing and mixed values as those of Intercept's policies do."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from tmux_mcp.patterns import RegexGroup

MISSING = object()

ORDERINGS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}
OPERATORS = ("eq", "neq", "in", "not_in", *ORDERINGS, "regex", "contains", "exists")


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


class Values(dict[str, Any]):
    """Maps a condition's path to an argument or a count. An argument is looked up once, however many rules ask."""

    def __init__(self, arguments: Mapping[str, Any], counts: Mapping[str, int]) -> None:
        self._arguments, self._counts = arguments, counts

    def __missing__(self, path: str) -> Any:
        root, _, rest = path.partition(".")
        if root == "state":
            return self._counts.get(rest, 0)
        value: Any = self._arguments
        for name in rest.split("."):
            value = value.get(name, MISSING) if isinstance(value, Mapping) else MISSING
        self[path] = value
        return value


def make_test(operator_name: str, wanted: Any, regexes: RegexGroup) -> Callable[[Any], object]:
    """A missing value fails every operator but `exists: false`, even `neq` and `not_in`."""
    if operator_name in ORDERINGS:
        return lambda found: is_number(found) and ORDERINGS[operator_name](found, wanted)
    if operator_name == "regex":
        occurs_in = regexes.add(wanted)
        return lambda found: isinstance(found, str) and occurs_in(found)
    if operator_name in ("eq", "neq", "in", "not_in"):
        choices, outcome = wanted if operator_name.endswith("in") else [wanted], operator_name in ("eq", "in")
        texts = set(map(_as_text, choices))  # for text, which is nearly every argument, one lookup will do
        return lambda found: (
            (found in texts) == outcome
            if type(found) is str
            else found is not MISSING and _contains(choices, found) == outcome
        )
    if operator_name == "contains" and isinstance(wanted, str):
        return lambda found: wanted in found if type(found) is str else _contains(found, wanted)
    if operator_name == "contains":
        return lambda found: _contains(found, wanted)
    return lambda found: (found is not MISSING and found is not None) == wanted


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
