"""Defines the result of reading code in a language other than shell."""

from collections.abc import Iterable
from dataclasses import dataclass

from tmux_mcp.policy.commands.model import CommandClass


@dataclass(frozen=True)
class Reading:
    """What a piece of code would do, and the shell commands that it starts."""

    command_class: CommandClass
    reason: str  # follows the program's name
    shell: tuple[str, ...] = ()  # the shell commands that the code starts
    targets: tuple[str, ...] = ()  # if given, it destroys nothing outside these paths
    routine: bool = False  # it only ends processes that it started


def worst_of(readings: Iterable[Reading]) -> Reading:
    every = list(readings) or [Reading(CommandClass.READ, "is given nothing to run")]
    worst = max(every, key=lambda reading: reading.command_class.rank)
    return Reading(worst.command_class, worst.reason, tuple(text for reading in every for text in reading.shell))
