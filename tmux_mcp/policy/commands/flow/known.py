"""Holds what is certain about a shell at one point of a text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tmux_mcp.policy.commands.paths import TEMP_FOLDERS, UNKNOWN

FOLDER = "(folder)"  # kept among the variables, under a name that none can have
EVERYTHING = "*"
MOST_VALUES = 12
_MOST_VARIABLES = 40


class Value(NamedTuple):
    """What a variable may hold."""

    text: str
    computed: bool = False  # part of it is still an expansion


# These cannot be known, but their kind can. Each stands for itself.
_GIVEN: dict[str, tuple[Value, ...]] = {
    name: (Value(f"${name}"),) for name in ("HOME", "$", "!", "RANDOM", "EPOCHSECONDS")
}


@dataclass(frozen=True)
class Known:
    """The values that each variable may have, whichever way the shell came here. Any other variable is unknown."""

    values: Mapping[str, tuple[Value, ...]] = field(default_factory=lambda: {**_GIVEN, FOLDER: (Value("."),)})
    existing: frozenset[str] = frozenset(TEMP_FOLDERS)  # folders that `cd` cannot fail to enter
    unsettled: frozenset[str] = frozenset()  # what the text changes again, so that a trap cannot rely on it
    stops_on_error: bool = False
    is_elsewhere: bool = False  # perhaps on another machine
    arguments_are_judged: bool = False  # in a function or a script, whose callers are searched for commands
    learns: bool = True  # false in text that another shell has already expanded in unknown ways

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(value.text for value in self.values.get(FOLDER, ())) or (UNKNOWN,)

    def setting(self, name: str, values: Sequence[Value]) -> "Known":
        """With no values, it is forgotten."""
        distinct = tuple(dict.fromkeys(values))
        has_room = name in self.values or name == FOLDER or len(self.values) < _MOST_VARIABLES
        if not (self.learns and has_room and 0 < len(distinct) <= MOST_VALUES):
            return self.without([name])
        return replace(self, values={**self.values, name: distinct})

    def without(self, names: Collection[str]) -> "Known":
        if EVERYTHING in names:
            kept = {name: values for name, values in self.values.items() if values is _GIVEN.get(name)}
        else:
            kept = {name: values for name, values in self.values.items() if name not in names}
        return self if len(kept) == len(self.values) else replace(self, values=kept)

    def either(self, other: "Known | None") -> "Known":
        """What holds after two ways meet. None is a way that nothing takes."""
        if other is None or other is self:
            return self
        values = {}
        for name, ours in self.values.items():
            if theirs := other.values.get(name):
                both = ours if ours is theirs else tuple(dict.fromkeys(ours + theirs))
                if len(both) <= MOST_VALUES:
                    values[name] = both
        stops = self.stops_on_error and other.stops_on_error
        return replace(self, values=values, existing=self.existing & other.existing, stops_on_error=stops)

    def later(self) -> "Known":
        """For a function or a trap, which may run at any later point."""
        moved_home = ["HOME"] if self.values.get("HOME") is not _GIVEN["HOME"] else []
        return replace(self.without([*self.unsettled, *moved_home]), stops_on_error=False)

    def in_child(self) -> "Known":
        """For a new shell in the same folder."""
        values = {name: each for name, each in self.values.items() if name == FOLDER or each is _GIVEN.get(name)}
        return replace(self, values=values, unsettled=frozenset(), stops_on_error=False, arguments_are_judged=False)

    def elsewhere(self) -> "Known":
        values = {name: each for name, each in self.values.items() if name != FOLDER}
        return replace(self, values=values, is_elsewhere=True)
