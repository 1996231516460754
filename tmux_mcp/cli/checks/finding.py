"""Defines the result that every check returns."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    """How serious a finding is."""

    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Finding:
    """The result of one check: its level, what was found, and any fix."""

    level: Level
    text: str
    fix: str = ""


def ok(text: str) -> Finding:
    return Finding(Level.OK, text)


def note(text: str) -> Finding:
    return Finding(Level.NOTE, text)


def problem(text: str, fix: str) -> Finding:
    return Finding(Level.PROBLEM, text, fix)


def failure(error: Exception, fix: str = "Correct that, and run doctor again.") -> Finding:
    """Our errors of one line end with the next step; `fix` is for the others."""
    cause, stop, step = str(error).rpartition(". ")
    return problem(f"{cause}.", step) if stop and "\n" not in str(error) else problem(str(error), fix)
