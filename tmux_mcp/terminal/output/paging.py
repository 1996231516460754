"""Reads one page of a transcript, or the lines of it that match a pattern."""

from collections.abc import Callable, Iterator

from tmux_mcp.model import Facts, Report
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal.output.clipping import REPLY_CHARS

Blocks = Callable[[int], Iterator[tuple[int, str]]]  # from a line on: text, with the number of its first line

_MATCH_CHARS = 2000


def page(blocks: Blocks, line_count: int, start_line: int, start_char: int, max_lines: int | None) -> Report:
    """Ends between lines. A line too long for one page goes on at `next_char`."""
    first, text = _text_from(blocks, start_line, start_char)
    lines = text[: REPLY_CHARS + 1].split("\n")
    unfinished = lines.pop()
    if unfinished and len(text) <= REPLY_CHARS:
        lines.append(unfinished)
    elif unfinished and not lines:
        rest: Facts = {"start_line": first, "next_line": first, "next_char": start_char + REPLY_CHARS}
        return Report(rest, unfinished[:REPLY_CHARS])
    lines = lines[:max_lines]
    following = first + len(lines)
    more = following if following <= line_count else None
    return Report({"start_line": first, "next_line": more}, "\n".join(lines))


def matches(blocks: Blocks, pattern: Pattern, start_line: int, max_lines: int | None) -> Report:
    """Each matching line after its number, as `grep -n` prints them."""
    found: list[str] = []
    room = REPLY_CHARS
    for number, line in _matching_lines(blocks, pattern, start_line):
        if len(line) > _MATCH_CHARS:
            line = f"{line[:_MATCH_CHARS]} [... omitted_chars={len(line) - _MATCH_CHARS} ...]"
        entry = f"{number}:{line}"
        room -= len(entry) + 1
        if room < 0 or len(found) == max_lines:
            return Report({"matches": len(found), "next_line": number}, "\n".join(found))
        found.append(entry)
    return Report({"matches": len(found)}, "\n".join(found))


def _text_from(blocks: Blocks, start_line: int, start_char: int) -> tuple[int, str]:
    first, text, to_skip = 0, "", start_char - 1
    for number, block in blocks(start_line):
        first = first or number
        skipped = min(to_skip, len(block.partition("\n")[0]))
        to_skip = 0 if "\n" in block else to_skip - skipped
        text += block[skipped:]
        if len(text) > REPLY_CHARS:
            break
    return first or start_line, text


def _matching_lines(blocks: Blocks, pattern: Pattern, start_line: int) -> Iterator[tuple[int, str]]:
    for first, block in blocks(start_line):
        if block:
            for index, line in pattern.lines_in(block.removesuffix("\n")):
                yield first + index, line
