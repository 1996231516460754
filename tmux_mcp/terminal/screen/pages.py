"""Joins the pages of a coding agent's conversation, which overlap, into one text."""

import re

from tmux_mcp.programs.face import Face

TOP = "\f"  # stands for the start of the conversation

_TELLING_ROWS = 3  # fewer may be equal by chance


def is_scrolled(face: Face, rows: list[str]) -> bool:
    return bool(face.scrolled) and any(re.search(face.scrolled, row) for row in rows[-2:])


def unpinned(face: Face, rows: list[str]) -> list[str]:
    """A prompt in the first row may be pinned there, far from its place."""
    return rows[1:] if rows and re.match(face.prompt_echo, rows[0]) else rows


class Scroll:
    """The rows seen so far, from the last page back."""

    def __init__(self, face: Face, last_page: list[str]) -> None:
        self.rows = unpinned(face, last_page)
        self.is_unsure = False  # equal rows hid how far a page had moved
        self._face, self._step = face, 0

    def add(self, page: list[str]) -> None:
        page = unpinned(self._face, page[:-1] if is_scrolled(self._face, page[-1:]) else page)
        # For each distance that the page may have moved, the rows that bear it out.
        fits = {
            step: sum(map(bool, page[step:]))
            for step in range(1, len(page))
            if page[step:] == self.rows[: len(page) - step]
        }
        likely = [step for step, rows in fits.items() if rows]
        if self._step in (likely or fits):
            step = self._step
        else:  # the first step, or the last, which is cut short
            step = min(likely or fits or [len(page)], key=lambda each: abs(each - len(page) * self._face.page))
            self.is_unsure |= len(likely) > 1 or (self._step in fits and fits[step] < _TELLING_ROWS)
            self.is_unsure |= not fits and self._face.page < 1  # a whole page need not overlap
        self.rows, self._step = page[:step] + self.rows, step
