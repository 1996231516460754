"""Edits TOML line by line, and leaves the other lines as they are.

tomlkit's own editing would take the comments above a table for part of the table before.
"""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


@dataclass(frozen=True)
class _Statement:
    """One statement of a TOML file: a header, an assignment, a comment or an empty line."""

    text: str
    table: tuple[str, ...]
    keys: tuple[str, ...]  # from the top; none for a comment or an empty line


def parse(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, keys: Sequence[str], value: Any) -> str:
    """All but the last key must exist."""
    if keys[-1] not in _table_at(parse(text), keys[:-1]):
        with suppress(tomllib.TOMLDecodeError):  # an inline table cannot be continued
            if added := _with_new_lines(text, tuple(keys), value):
                parse(added)
                return added
    document = tomlkit.parse(text)
    _table_at(document, keys[:-1])[keys[-1]] = _inline(value)
    return document.as_string()


def remove(text: str, keys: Sequence[str]) -> str:
    statements = list(_statements(text))
    kept: list[str] = []
    for statement in statements:
        if statement.keys[: len(keys)] != tuple(keys):
            kept.append(statement.text)
        elif statement.keys == statement.table and kept and not kept[-1].strip():
            kept.pop()
    if len(kept) < len(statements):
        return "".join(kept)
    document = tomlkit.parse(text)  # it is inside an inline table
    del _table_at(document, keys[:-1])[keys[-1]]
    return document.as_string()


def _with_new_lines(text: str, keys: tuple[str, ...], value: Any) -> str | None:
    """A server goes at the end of the file, and one of its keys after the others."""
    if len(keys) <= 2:
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return text + gap + tomlkit.dumps(reduce(lambda inner, key: {key: inner}, reversed(keys), value))
    statements = list(_statements(text))
    siblings = [at for at, each in enumerate(statements) if each.keys and each.table == keys[:-1]]
    if not siblings:
        return None
    lines = [each.text for each in statements]
    lines.insert(siblings[-1] + 1, tomlkit.dumps({keys[-1]: _inline(value)}))
    return "".join(lines)


def _statements(text: str) -> Iterator[_Statement]:
    table: tuple[str, ...] = ()
    written = ""
    for line in text.removesuffix("\n").split("\n"):
        written += f"{line}\n"
        try:
            parse(written)
        except tomllib.TOMLDecodeError:
            continue  # a value of several lines
        keys = tuple(_leading_keys(written))
        if written.lstrip().startswith("["):
            table = keys
        elif keys:
            keys = table + keys
        yield _Statement(written, table, keys)
        written = ""


def _leading_keys(written: str) -> Iterator[str]:
    item: Any = tomlkit.parse(written)
    while isinstance(item, dict) and item and not isinstance(item, InlineTable):
        key, item = next(iter(item.items()))
        yield key


def _table_at(document: Any, keys: Sequence[str]) -> Any:
    return reduce(getitem, keys, document)


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(each) for key, each in value.items()})
    return table
