"""Remembers what a text puts into files, and where it moves or links them."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from tmux_mcp.policy.commands.paths import GLOB, UNKNOWN, is_within, located, located_words
from tmux_mcp.policy.commands.syntax.grammar import Command
from tmux_mcp.policy.commands.syntax.tokens import Word

_MOUNT = re.compile(r"(?::|\b(?:target|dst|destination)=)(/[^:,]*)")
_MOST_REMEMBERED = 50


class WrittenFiles:
    """The files that a text has filled so far, and the paths that it has made lead to other data."""

    def __init__(self) -> None:
        self._by_name: dict[str, dict[str, Word]] = {}  # by the last step, as the folder may change in between
        self._links: set[str] = set()
        self._moved: set[str] = set()

    @property
    def is_empty(self) -> bool:
        return not self._by_name

    def contents(self, path: str) -> list[Word]:
        """What the file may hold, if the text wrote it."""
        path = posixpath.normpath(path)
        namesakes = self._by_name.get(posixpath.basename(path), {})
        return [namesakes[path]] if path in namesakes else list(islice(reversed(namesakes.values()), _MOST_REMEMBERED))

    def read(self, paths: Sequence[Word]) -> Word | None:
        """The files one after another, if the text wrote them all."""
        found = [self.contents(path.text) for path in paths]
        if not found or not all(found):
            return None
        pieces = [piece for each in found for piece in each]
        return Word("\n".join(piece.text for piece in pieces), computed=any(piece.computed for piece in pieces))

    def note_output(self, command: Command, output: Word | None, stdin: Word | None) -> None:
        for redirect in command.redirects:
            if redirect.operator.lstrip("1&") in (">", ">>", ">|"):
                self._write(redirect.target.text, output, adds=redirect.operator.endswith(">>"))
        texts = [word.text for word in command.words]
        if "tee" in texts[:2]:
            for text in texts[texts.index("tee") + 1 :]:
                self._write(text, stdin, adds="-a" in texts or "--append" in texts)

    def note_program(self, name: str, arguments: Sequence[Word], folders: Sequence[str]) -> None:
        if name in ("docker", "podman", "nerdctl", "docker-compose"):
            for word in arguments:
                self._moved.update(path for mount in _MOUNT.findall(word.text) for path in located(mount, folders))
        if name not in ("cp", "mv", "ln", "install", "mount"):
            return
        operands = [word for word in arguments if not word.text.startswith("-")]
        if len(operands) == 2 and (content := self.read(operands[:1])):
            self._write(operands[1].text, content, adds=False)
        if name in ("mv", "mount"):
            into = operands if any(word.text.startswith(("-t", "--t")) for word in arguments) else operands[-1:]
            self._moved.update(located_words(into, folders))
        elif name == "ln" and operands:
            last = operands[-1].text if operands[1:] else "."
            inside = [f"{last}/{posixpath.basename(word.text.rstrip('/'))}" for word in operands]
            self._links.update(path for text in (last, *inside) for path in located(text, folders))

    def doubted(self, paths: Sequence[str]) -> tuple[str, ...]:
        """With UNKNOWN for each path that no longer holds only what its name suggests."""
        if len(self._links) + len(self._moved) > _MOST_REMEMBERED:
            return (UNKNOWN,) * len(paths)
        return tuple(UNKNOWN if self._leads_further(path) else path for path in paths)

    def _leads_further(self, path: str) -> bool:
        glob = GLOB.search(path)
        fixed = path[: glob.start()].rpartition("/")[0] if glob else path
        holders = self._moved | self._links if glob else self._moved  # removing a folder does not follow its links
        return any(is_within(fixed, each) for each in self._links | self._moved if each[0] == "/") or any(
            is_within(each, fixed) for each in holders if each[0] == "/"
        )

    def _write(self, path: str, content: Word | None, *, adds: bool) -> None:
        path = posixpath.normpath(path)
        namesakes = self._by_name.setdefault(posixpath.basename(path), {})
        before = namesakes.get(path) if adds else None
        if content and content.text and before:
            namesakes[path] = Word(f"{before.text}\n{content.text}", computed=before.computed or content.computed)
        elif content and content.text:
            namesakes[path] = replace(content, substitutions=[], expansions=[])
        elif not adds:
            namesakes.pop(path, None)
