"""Says whether a rule under `commands` covers one command."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.commands.paths import UNKNOWN, located, with_tilde
from tmux_mcp.policy.commands.programs.matcher import look_up, usual_name
from tmux_mcp.policy.commands.programs.spellings import Flag, Spellings, is_flag, spellings_for
from tmux_mcp.policy.locations import Locations, falls_under
from tmux_mcp.policy.model import CommandRule, Verdict

_SHORTEST_ABBREVIATION = 4
_ATTACHED_PATH = re.compile(r"--[\w-]+=(.*[/~$].*)|-[A-Za-z]+?([/~$].*|\.\..*)")


@dataclass
class Matcher:
    """Holds one command against rules. In doubt, a rule that restricts matches, and one that allows does not."""

    part: Part
    locations: Locations

    def matches(self, rule: CommandRule) -> bool:
        argv, restricts = self.part.argv, rule.verdict is not Verdict.ALLOW
        if not argv or (argv[0] != rule.words[0] and self._name != usual_name(rule.words[0])):
            return False
        flags, words = wanted_by(rule, self._spellings)
        allowed = frozenset[str]().union(*(self._spellings.of(flag.name) for flag in flags))
        if not all(self._has(flag, None if restricts else allowed) for flag in flags):
            return False
        remaining = iter(self._folded_words if restricts else self._words)
        if not all(self._meaning(word.casefold() if restricts else word) in remaining for word in words):
            return False
        return not rule.paths or self._is_within(rule, words, restricts)

    @cached_property
    def _name(self) -> str:
        return usual_name(self.part.argv[0])

    @cached_property
    def _spellings(self) -> Spellings:
        return spellings_for(self.part.argv)

    @cached_property
    def _flags(self) -> set[Flag]:
        words = self.part.argv[1:]
        pairs = zip(words, [*words[1:], None], strict=False)
        return {flag for word, following in pairs for flag in self._spellings.flags_in(word, following)}

    @cached_property
    def _words(self) -> list[frozenset[str]]:
        return [self._meaning(word) for word in self._with_values()]

    @cached_property
    def _folded_words(self) -> list[frozenset[str]]:
        return [self._meaning(word.casefold()) for word in self._with_values()]

    def _with_values(self) -> Iterator[str]:
        return (word.partition("=")[2] if is_flag(word) else word for word in self.part.argv[1:])

    def _meaning(self, word: str) -> frozenset[str]:
        return self._spellings.of(with_tilde(re.sub(r"^\$(\{?)home\b", r"$\1HOME", word)))

    def _has(self, wanted: Flag, allowed: frozenset[str] | None) -> bool:
        """`allowed` is all that an allowing rule names: `-d` must not allow `-D`, which also forces."""
        missing = set(self._spellings.of(wanted.name))
        for flag in self._flags:
            meanings = self._spellings.of(flag.name)
            if wanted.value is not None and flag.value != wanted.value:
                continue
            if allowed is None:
                missing -= meanings | {full for full in missing if self._abbreviates(flag.name, full)}
            elif meanings <= allowed and (wanted.value is not None or not flag.is_attached):
                missing -= meanings
        return not missing

    def _abbreviates(self, name: str, full: str) -> bool:
        is_prefix = full.startswith(name) and not full.startswith(f"{name}-") and name not in self._spellings.meanings
        return is_prefix and name.startswith("--") and len(name) >= _SHORTEST_ABBREVIATION

    def _is_within(self, rule: CommandRule, own_words: Sequence[str], restricts: bool) -> bool:
        paths = [*(self.part.targets or self._path_arguments(own_words)), *self.part.supplied]
        globs = [self.locations.forms(glob) for glob in rule.paths]
        inside = (
            any(falls_under(form, glob, in_part=restricts) for forms in globs for glob in forms)
            for path in dict.fromkeys(paths)
            for form in self.locations.reached(path)
        )
        return any(inside) if restricts else bool(paths) and all(inside)

    def _path_arguments(self, own_words: Sequence[str]) -> Iterator[str]:
        skipped, to_skip = list(map(self._meaning, own_words)), self._spellings.paths_from
        is_value = options_ended = False
        for word in self.part.argv[1:]:
            names = []
            if word == "--" and not options_ended:
                options_ended = True
            elif is_flag(word) and not options_ended:
                names = [found[1] or found[2]] if (found := _ATTACHED_PATH.fullmatch(word)) else []
            elif is_value:
                names = [word] if re.search(r"^[/~$.]", word) else []
            elif skipped[:1] == [self._meaning(word)]:
                del skipped[0]
                to_skip -= 1
            elif to_skip > 0:
                to_skip -= 1
            elif word != "{}" or not self.part.supplied:
                names = [word]
            is_value = not options_ended and word in self._spellings.values
            yield from (path for name in names for path in located(name, self.part.folders))


def named_in_arguments(rules: Sequence[CommandRule], parts: Sequence[Part]) -> Iterator[Part]:
    """Commands behind an unfamiliar program that only a rule knows, such as `retry ./deploy.sh`. They have no class."""
    names = {rule.words[0] for rule in rules if rule.verdict is not Verdict.ALLOW}
    names = {name for name in names if not look_up(usual_name(name))}
    for part in (each for each in parts if each.may_pass_on and names):
        words = [piece for word in part.argv[1:] for piece in word.split()]
        first_at = {word.rpartition("/")[2]: at for at, word in reversed(list(enumerate(words)))}
        for name in sorted(names & first_at.keys()):
            yield Part((name, *words[first_at[name] + 1 :]), CommandClass.UNKNOWN, "", folders=(UNKNOWN,))


def wanted_by(rule: CommandRule, spellings: Spellings) -> tuple[list[Flag], list[str]]:
    """The rule's flags, and its other words."""
    flags: list[Flag] = []
    words: list[str] = []
    pending = list(reversed(rule.words[1:]))
    while pending:
        word = pending.pop()
        if not is_flag(word):
            words.append(word)
            continue
        whole, *grouped = spellings.flags_in(word, None)
        is_group = grouped and (len(word) <= 4 or spellings.is_known) and word not in spellings.values
        flags += grouped if is_group else [whole]
        if flags[-1].value is None and spellings.takes_value(flags[-1].name) and pending and not is_flag(pending[-1]):
            flags[-1] = Flag(flags[-1].name, pending.pop())
    return flags, words
