"""Finds well-known tokens. It searches the text with its lines joined, so that no line break hides one."""

import re
from collections.abc import Iterator

from tmux_mcp.policy.redaction.scanning import Span, scanner
from tmux_mcp.policy.redaction.token_shapes import TOKEN_HINT, has_usual_length, token_pattern
from tmux_mcp.policy.redaction.wrapping import Page

# A search sees twice this much. Without a bound, each token of a list would match to the list's end.
_REACH = 1024
# Every shape is met within this many bytes.
_LONGEST_MINIMUM = 400
_REST_OF_WORD = re.compile(rb"[A-Za-z0-9]*+")
_INSIDE_WORD = re.compile(rb"(?<=[A-Za-z0-9])(?<!\\[nrt])(?<!%[0-9A-F]{2})")


def known_tokens(page: Page) -> Iterator[Span]:
    if not scanner(TOKEN_HINT).search(page.joined):
        return
    shapes, position = scanner(token_pattern()), 0
    while position < len(page.joined):
        found = shapes.search(page.joined, position, position + 2 * _REACH)
        if not found or found.start() > position + _REACH:
            position += _REACH
            continue
        start = found.start()
        row = page.row_at(start)
        inside_word = start > page.joined_starts[row] and _INSIDE_WORD.match(page.joined, start)
        if not inside_word and (end := _token_end(page, start)):
            yield from page.text_spans(start, end)
            position = end
        else:
            position = _word_end(page, start + 1)


def _word_end(page: Page, offset: int) -> int:
    rest = _REST_OF_WORD.match(page.joined, offset, page.joined_starts[page.row_at(offset - 1) + 1])
    return rest.end() if rest else offset


def _token_end(page: Page, start: int) -> int | None:
    """None if the shape only arises from joining lines that do not belong together."""
    reach = 2 * _REACH
    while True:
        longest = scanner(token_pattern()).match(page.joined, start, start + reach).end()
        end = _end_within(page, start, longest)
        # The last row in reach is cut short, and so may look like an ordinary word.
        if longest != start + reach or end is None or end < page.joined_starts[page.row_at(longest - 1)]:
            # What is longer than its shape says is a secret to its last character.
            return end and _word_end(page, end)
        reach *= 2


def _end_within(page: Page, start: int, longest: int) -> int | None:
    shapes, first_row = scanner(token_pattern()), page.row_at(start)
    for row in range(first_row, page.row_at(longest - 1)):
        row_end = page.joined_starts[row + 1]
        piece = page.joined[row_end : min(longest, page.joined_starts[row + 2])]
        so_far = page.joined[start : min(row_end, start + _LONGEST_MINIMUM)]
        if len(so_far) < _LONGEST_MINIMUM and not shapes.fullmatch(so_far):
            if not page.may_wrap(row, first_row, piece):
                return None
        elif not _token_runs_on(page, row, first_row, so_far, piece):
            return row_end
    return longest


def _token_runs_on(page: Page, row: int, first_row: int, so_far: bytes, piece: bytes) -> bool:
    if has_usual_length(so_far + piece):
        return page.may_wrap(row, first_row, piece)
    if scanner(token_pattern()).match(piece):
        return False
    if has_usual_length(so_far) and len(piece) < len(page.rows[row + 1]):
        return False
    return page.runs_on(row, first_row, piece)
