"""Reads typed values from a document. A wrong value is noted and read as absent, so that reading can go on."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from tmux_mcp.policy.conditions import is_number
from tmux_mcp.policy.files.document import Node
from tmux_mcp.policy.files.problems import Problems, suggestion

_LARGEST = 10**15


@dataclass(frozen=True)
class Field:
    """A value at a path in the document, which can report errors at its own line. The value may be absent."""

    node: Node
    path: str
    problems: Problems
    given: bool = True

    @property
    def value(self) -> Any:
        return self.node.value

    def __getitem__(self, key: str) -> "Field":
        found = self.value.get(key) if isinstance(self.value, dict) else None
        path = f"{self.path}.{key}" if self.path else key
        return Field(found or Node(None, self.node.line), path, self.problems, given=found is not None)

    def error(self, message: str) -> None:
        self.problems.error(self.node.line, f"{self.path}: {message}" if self.path else message)

    def warn(self, message: str) -> None:
        self.problems.warn(self.node.line, f"{self.path}: {message}")

    def expect(self, what: str) -> None:
        kinds = {dict: "a mapping", list: "a list", type(None): "empty"}
        found = kinds.get(type(self.value)) or repr(self.value)
        self.error(f"must be {what}, but is {found}" if self.given else f"is missing. Add it, as {what}")

    def names(self, known: Collection[str] | None = None) -> list[str]:
        """The keys of a mapping. Any that is not known is an error."""
        if not isinstance(self.value, dict):
            if self.value is not None:
                self.expect(f"a mapping of {', '.join(known) if known else 'names'}")
            return []
        for key in self.value:
            if known is not None and key not in known:
                self[key].error(f"unknown key {key!r}. {suggestion(key, known)}")
        return [key for key in self.value if known is None or key in known]

    def __iter__(self) -> Iterator["Field"]:
        if isinstance(self.value, list):
            yield from (Field(node, f"{self.path}[{at}]", self.problems) for at, node in enumerate(self.value))
        elif self.value is not None:
            self.expect("a list, such as [a, b] or lines that start with -")

    def text(self, *, required: bool = False) -> str | None:
        if isinstance(self.value, str) and (self.value.strip() or not required):
            return self.value
        if required or self.value is not None:
            self.expect("text that is not blank")
        return None

    def choice(self, choices: Collection[str], *, required: bool = False) -> str | None:
        """Whatever its case: `Deny` is `deny`."""
        if not (self.given or required):
            return None
        word = str(self.value).strip().lower().replace("-", "_").replace(" ", "_")
        if isinstance(self.value, str) and word in choices:
            return word
        if isinstance(self.value, str):
            self.error(f"unknown {self.path.rpartition('.')[2]} {self.value!r}. {suggestion(word, choices)}")
        else:
            self.expect(f"one of {', '.join(choices)}")
        return None

    def positive(self, *, whole: bool = True) -> Any:
        if is_number(self.value) and 0 < self.value < _LARGEST and not (whole and self.value % 1):
            return math.floor(self.value) if whole else self.value
        self.expect(f"a positive {'whole number' if whole else 'number of seconds'}, without quotes")
        return 1

    def flag(self) -> bool:
        if self.given and not isinstance(self.value, bool):
            self.expect("true or false")
        return self.value is True
