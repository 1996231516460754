"""Reads YAML or JSON into a tree with line numbers. Depth and size are limited, also once aliases are expanded."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from tmux_mcp.policy.files.problems import Problems

_DEEPEST = 20
_MOST_NODES = 200_000

_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_DECIMAL = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]++\.?[0-9]*+)(?:[eE][-+]?[0-9]+)?")


@dataclass
class Node:
    """One value of a document, with the line on which it starts."""

    value: Any  # a scalar, a list of nodes, or a dict of them by key
    line: int
    size: int = 1  # with aliases expanded
    depth: int = 0

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value


def read_document(data: bytes, problems: Problems) -> Node:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        problems.stop(data.count(b"\n", 0, error.start) + 1, "this is not UTF-8 or UTF-16 text. Save it as UTF-8")
    try:
        documents = _Builder(iter(YAML(typ="safe", pure=True).parse(text)), problems).documents()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        began = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        advice = "Check the quotes and brackets, and indent with spaces, not tabs"
        problems.stop(mark.line + 1 if mark else 1, f"not valid YAML or JSON: {error.problem}{began}. {advice}")
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        problems.stop(line, f"not valid YAML or JSON: {str(error).splitlines()[0]}. Remove or retype that")
    documents = [document for document in documents if document.value not in (None, {})]
    if not documents:
        problems.stop(1, "the file is blank. Write rules in it; `tmux-mcp policy init` gives a start")
    if len(documents) > 1:
        problems.stop(documents[1].line, "a second YAML document starts here. Merge the two, and remove the ---")
    return documents[0]


class _Builder:
    """Builds nodes from the YAML parser's events, within the limits on depth and size."""

    def __init__(self, stream: Iterator[Any], problems: Problems) -> None:
        self._stream, self._problems = stream, problems
        self._anchors: dict[str, Node] = {}

    def documents(self) -> list[Node]:
        return [self._node(event, 0) for event in self._stream if isinstance(event, events.NodeEvent)]

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if depth > _DEEPEST:
            self._problems.stop(line, f"nested more than {_DEEPEST} deep. No policy needs that; flatten it")
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, line)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self._problems.error(line, f"the tag {event.tag} is not supported. Put the value in quotes")
        if isinstance(event, events.ScalarEvent):
            node = Node(self._scalar(event, line), line)
        else:
            children = []
            while not isinstance(child := next(self._stream), events.CollectionEndEvent):
                children.append(self._node(child, depth + 1))
            value = self._mapping(children) if isinstance(event, events.MappingStartEvent) else children
            node = Node(value, line, 1 + sum(each.size for each in children))
            node.depth = 1 + max((each.depth for each in children), default=0)
            if node.size > _MOST_NODES or node.depth > _DEEPEST:
                self._problems.stop(line, "too large or too deep once its aliases are expanded. Use fewer aliases")
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, name: str, line: int) -> Node:
        if name not in self._anchors:
            self._problems.stop(line, f'*{name} refers to no anchor above it. For a glob, write "*{name}" in quotes')
        return self._anchors[name]

    def _scalar(self, event: Any, line: int) -> Any:
        text: str = event.value
        if event.style or event.tag:
            # JSON writes a character beyond U+FFFF as two escapes.
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if text.startswith(("\u201c", "\u2018", "\u201e", "\xa0")):
            self._problems.error(line, f"{text!r} has a word processor's quotes or spaces. Retype them plain")
        if text.lower() in _CONSTANTS:
            return _CONSTANTS[text.lower()]
        return int(text) if _INTEGER.fullmatch(text) else float(text) if _DECIMAL.fullmatch(text) else text

    def _mapping(self, children: list[Node]) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            sources = value.value if isinstance(value.value, list) else [value]
            if isinstance(key.value, list | dict):
                self._problems.error(key.line, "a key must be a name. Check the indentation and the brackets")
            elif key.value == "<<" and all(isinstance(source.value, dict) for source in sources):
                for source in sources:
                    merged = source.value | merged
            elif (name := str(key.value)) in own:
                self._problems.error(key.line, f"{name!r} is repeated from line {own[name].line}. Merge the two")
            else:
                own[name] = Node(value.value, key.line, value.size, value.depth)
        return merged | own
