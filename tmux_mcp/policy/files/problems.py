"""Collects all that is wrong with a policy file, to report it at once."""

import difflib
from collections.abc import Iterable
from typing import NoReturn

from tmux_mcp.errors import InvalidPolicy

_MOST_SHOWN = 50


class Problems:
    """The errors and warnings found in one policy file, each with its line."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._errors: list[tuple[int, str]] = []
        self.warnings: list[str] = []

    def error(self, line: int, message: str) -> None:
        self._errors.append((line, message))

    def warn(self, line: int, message: str) -> None:
        self.warnings.append(f"{self._file}:{line}: {message}")

    def stop(self, line: int, message: str) -> NoReturn:
        self.error(line, message)
        raise self._invalid()

    def raise_errors(self) -> None:
        if self._errors:
            raise self._invalid()

    def _invalid(self) -> InvalidPolicy:
        errors = sorted(dict.fromkeys(self._errors), key=lambda error: error[0])
        lines = [f"{self._file}:{line}: {message[:500]}" for line, message in errors[:_MOST_SHOWN]]
        more = [f"and {len(errors) - _MOST_SHOWN} more"] if len(errors) > _MOST_SHOWN else []
        return InvalidPolicy("\n".join(["The policy is invalid:", *lines, *more]))


def suggestion(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(word.lower()[:80], choices, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(choices)}."
