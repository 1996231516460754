"""Searches text for a literal or a regular expression. Expressions run on RE2, so none can stall the server."""

from collections.abc import Callable, Container, Iterator
from functools import cached_property
from typing import Any

from tmux_mcp.errors import BadInput


def compile_regex(source: str, *, multiline: bool = False) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(source, options)
        return re2.compile(f"(?m){source}", options) if multiline else compiled
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise BadInput(
            f"Bad regex {source[:200]!r}: {cause}. Use RE2 syntax, which has no lookaround or backreferences."
        ) from None


class RegexGroup:
    """A set of regular expressions that are tested against the same text, which RE2 then reads only once."""

    def __init__(self) -> None:
        self._expressions: list[Any] = []
        self._text: str | None = None
        self._found: Container[int] = ()

    def add(self, source: str) -> Callable[[str], bool]:
        """Returns a test of whether it occurs. Add them all before using any."""
        index = len(self._expressions)
        self._expressions.append(compile_regex(source))
        return lambda text: index in (self._found if text is self._text else self._scan(text))

    def _scan(self, text: str) -> Container[int]:
        if self._combined is None:
            found = [index for index, each in enumerate(self._expressions) if each.search(text.encode())]
        else:
            found = self._combined.Match(text) or []
        self._text, self._found = text, frozenset(found)
        return self._found

    @cached_property
    def _combined(self) -> Any:
        """None if together they are too large."""
        import re2

        combined = re2.Set.SearchSet(self._expressions[0].options)
        try:
            for each in self._expressions:
                combined.Add(each.pattern)
            combined.Compile()
        except re2.error:
            return None
        return combined


class Pattern:
    """A literal text or a regular expression to look for."""

    def __init__(self, source: str, regex: bool = False) -> None:
        self.source = source
        self._compiled = compile_regex(source, multiline=True) if regex else None

    def found_in(self, text: str) -> bool:
        if self._compiled is None:
            return self.source in text
        return self._compiled.search(text.encode(errors="replace")) is not None

    def start_in(self, text: str) -> int:
        """Where the first match begins, or -1."""
        if self._compiled is None:
            return text.find(self.source)
        found = self._compiled.search(text)
        return int(found.start()) if found else -1

    def lines_in(self, text: str) -> Iterator[tuple[int, str]]:
        """Each line on which a match starts, with its index."""
        data, literal = text.encode(errors="replace"), self.source.encode()
        index = position = 0
        while position <= len(data):
            if self._compiled is None:
                hit = data.find(literal, position)
            else:
                hit = found.start() if (found := self._compiled.search(data, position)) else -1
            if hit < 0:
                return
            index += data.count(b"\n", position, hit)
            end = data.find(b"\n", hit) % (len(data) + 1)
            yield index, data[data.rfind(b"\n", 0, hit) + 1 : end].decode()
            index, position = index + 1, end + 1
