"""Rebuilds a screen from the app's text, which has wrapped rows joined, no final blank rows, and no cursor."""

import re
from dataclasses import replace

from tmux_mcp.backends.protocol import ALL_HISTORY
from tmux_mcp.model import ANCHOR_ROWS, Pane, Screen, cells

_FULLSCREEN = re.compile(r"n?vim?|vim\.\w+|view|nano|pico|hx|micro|[hb]top|lazygit|tig|k9s")
_SHELL = re.compile(r"(?:ba|da|z|k|a|fi|t?c)?sh")
_TAG = re.compile(r"<\S+>")  # as the markers around a command are, which would pass for a prompt
_QUESTION_END = ("?", "]", ")")
_PROMPT_END = tuple("$#%>❯›»λ➜→")  # noqa: RUF001
_GAP = re.compile(r"(?<=\S) {4,}(?=\S)")


def screen_from(pane: Pane, text: str, history: int, *, echoes_lines: bool = False) -> Screen:
    """The screen is taken to be the last rows of the text."""
    body = text.rstrip("\n ")
    lines = [line.rstrip(" ") for line in body.split("\n")]
    heights = [_height(line, pane.width) for line in lines]
    last = _wrapped(lines[-1], pane.width)
    spaced = bool(body) and text[len(body) :].startswith(" ")
    if body and not spaced and _is_finished(lines[-1], pane.command, echoes_lines):
        below, column = 1, 0
    else:
        below, column = divmod(_column(last, pane.width, spaced), pane.width)
    total = sum(heights) + below
    kept = max(total - pane.height, 0)
    included = kept if history == ALL_HISTORY else min(history, kept)

    def lines_from(scrollback: int) -> list[str]:
        return _tail(lines, heights, sum(heights) - kept + scrollback, pane.width) if body else []

    rows = [row.rstrip(" ") for line in lines_from(0) for row in _wrapped(line, pane.width)]
    pane = replace(
        pane,
        cursor_x=column,
        cursor_y=total - kept - 1,
        history_size=kept,
        alternate_screen=not kept and not echoes_lines and bool(_FULLSCREEN.fullmatch(pane.command)),
    )
    rows += [""] * (pane.height - len(rows))
    return Screen(pane, rows, lines_from(included), included, lines_from(min(ANCHOR_ROWS, kept)))


def _is_finished(line: str, command: str, echoes_lines: bool) -> bool:
    """Whether a newline follows. In doubt it does not, so that a half-typed command is seen."""
    is_output = echoes_lines and not _SHELL.fullmatch(command) and not line.endswith(_QUESTION_END)
    return is_output or bool(_TAG.fullmatch(line))


def _column(rows: list[str], width: int, spaced: bool) -> int:
    """After the text and one space at most, since some line editors erase with spaces."""
    row = rows[-1]
    if len(rows) == 1 and cells(row) >= width - 2 and (gaps := list(_GAP.finditer(row))):  # a right-hand prompt
        left = row[: max(gaps, key=lambda gap: len(gap[0])).start()]
        return cells(left) + left.endswith(_PROMPT_END)
    return cells(row) + spaced


def _tail(lines: list[str], heights: list[int], rows: int, width: int) -> list[str]:
    """The lines in the last so many rows. The first may be the end of a longer one."""
    start = len(lines)
    while start and rows >= heights[start - 1]:
        start -= 1
        rows -= heights[start]
    part = ["".join(_wrapped(lines[start - 1], width)[-rows:])] if start and rows else []
    return part + lines[start:]


def _height(line: str, width: int) -> int:
    return 1 if len(line) * (1 if line.isascii() else 2) <= width else len(_wrapped(line, width))


def _wrapped(line: str, width: int) -> list[str]:
    if line.isascii():
        return [line[at : at + width] for at in range(0, len(line), width)] or [""]
    rows, used = [""], 0
    for char in line:
        if used + (size := cells(char)) > width:
            rows.append("")
            used = 0
        rows[-1] += char
        used += size
    return rows
