"""Edits JSON, which may have comments and trailing commas, and leaves every other character where it is."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_BLANKS = " \t\r\n"  # other white space is only valid inside a comment, and must stay there
# An unclosed string or comment is passed over whole, or the search would start again within it.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_BETWEEN_TOKENS = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class _Member:
    """One key of a JSON object, with the offsets of the key and its value. In an array, the key is the index."""

    key: str
    start: int
    value_start: int
    end: int


@dataclass(frozen=True)
class _Object:
    """A JSON object or array in the text: the offsets of its brackets, and its members."""

    opening: int
    closing: int
    members: list[_Member]

    def find(self, key: str) -> _Member | None:
        return next((member for member in reversed(self.members) if member.key == key), None)


def parse(text: str) -> Any:
    strict = _strict(text)
    return json.loads(strict) if strict.strip() else {}


def put(text: str, keys: Sequence[str], value: Any) -> str:
    """All but the last key must exist."""
    if not _strict(text).strip():
        text += "{}\n" if text.endswith("\n") or not text else "\n{}\n"
    root, parent = _object_at(text, ()), _object_at(text, keys[:-1])
    step = (root.members and _indent(text, root.members[0].start)) or "  "
    if member := parent.find(keys[-1]):
        return text[: member.value_start] + _written(value, _indent(text, member.start), step) + text[member.end :]
    label = f"{json.dumps(keys[-1])}: " if text[parent.opening] == "{" else ""
    if parent.members:
        return _after_last(text, parent, label, value, step)
    outer = _line_indent(text, parent.opening)
    comments = text[: parent.closing].rstrip(_BLANKS)
    added = label + _written(value, outer + step, step)
    return f"{comments}\n{outer}{step}{added}\n{outer}{text[parent.closing :]}"


def remove(text: str, keys: Sequence[str]) -> str:
    parent = _object_at(text, keys[:-1])
    member = parent.find(keys[-1])
    assert member
    comma = _comma_after(text, member)
    if comma is not None:
        text = text[:comma] + text[comma + 1 :]
    before, after = text[: member.start].rstrip(" \t"), text[member.end :]
    if before.endswith("\n"):
        rest_of_line = re.match(r"[ \t]*\r?\n", after)
        before, after = (before, after[rest_of_line.end() :]) if rest_of_line else (text[: member.start], after)
    if len(parent.members) == 1 and not before[parent.opening + 1 :].strip() and after.lstrip().startswith(("}", "]")):
        return before.rstrip() + after.lstrip()
    if comma is None and len(parent.members) > 1:
        comma = _comma_after(text, parent.members[-2])
        assert comma is not None
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _after_last(text: str, parent: _Object, label: str, value: Any, step: str) -> str:
    last = parent.members[-1]
    indent = _indent(text, last.start)
    added = label + _written(value, indent, step)
    if indent is None:
        return f"{text[: last.end]}, {added}{text[last.end :]}"
    at = len(text[: parent.closing].rstrip(_BLANKS))  # after comments, which stay with what they describe
    if _comma_after(text, last) is None:
        return f"{text[: last.end]},{text[last.end : at]}\n{indent}{added}{text[at:]}"
    return f"{text[:at]}\n{indent}{added},{text[at:]}"


def _written(value: Any, indent: str | None, step: str) -> str:
    """On one line if there is no indent."""
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=step).replace("\n", f"\n{indent}")


def _object_at(text: str, keys: Sequence[str]) -> _Object:
    strict = _strict(text)
    found = _read_object(strict, strict.index("{"))
    for key in keys:
        member = found.find(key)
        assert member
        found = _read_object(strict, member.value_start)
    return found


def _read_object(strict: str, opening: int) -> _Object:
    decode, end = json.JSONDecoder().raw_decode, opening + 1
    members: list[_Member] = []
    while strict[start := _next_token(strict, end)] not in "}]":
        key, key_end = decode(strict, start) if strict[opening] == "{" else (str(len(members)), start)
        value_start = _next_token(strict, key_end)
        _, end = decode(strict, value_start)
        members.append(_Member(key, start, value_start, end))
    return _Object(opening, start, members)


def _next_token(strict: str, at: int) -> int:
    gap = _BETWEEN_TOKENS.match(strict, at)
    assert gap
    return gap.end()


def _comma_after(text: str, member: _Member) -> int | None:
    found = re.compile(r"\s*,").match(_blanked(_COMMENT, text), member.end)
    return found.end() - 1 if found else None


def _indent(text: str, at: int) -> str | None:
    """None unless only white space stands before it on its line."""
    before = text[text.rfind("\n", 0, at) + 1 : at]
    return None if before.strip() else before


def _line_indent(text: str, at: int) -> str:
    before = text[text.rfind("\n", 0, at) + 1 : at]
    return before.removesuffix(before.lstrip())


def _strict(text: str) -> str:
    """Plain JSON of the same length, so that positions hold for both."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)
