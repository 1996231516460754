"""Fits text into a reply: its head and its tail, and an exact count of what lies between."""

from tmux_mcp.model import Report

REPLY_CHARS = 16_000
HEAD_CHARS = 5_000
TAIL_CHARS = REPLY_CHARS - HEAD_CHARS - 50  # the rest is for the line that marks the gap


def clip(text: str) -> Report:
    if len(text) <= REPLY_CHARS:
        return Report({}, text)
    return join_ends(text[:HEAD_CHARS], text[-TAIL_CHARS:], len(text), text.count("\n") + 1)


def join_ends(head: str, tail: str, total_chars: int, total_lines: int) -> Report:
    """Cuts between lines, unless a line is so long that little would be left."""
    whole_head, whole_tail = head.rpartition("\n")[0], tail.partition("\n")[2]
    if len(whole_head) > len(head) // 2 and len(whole_tail) > len(tail) // 2:
        head, tail = whole_head, whole_tail
        unit, omitted = "omitted_lines", total_lines - head.count("\n") - tail.count("\n") - 2
    else:
        unit, omitted = "omitted_chars", total_chars - len(head) - len(tail)
    return Report({unit: omitted}, f"{head}\n[... {unit}={omitted} ...]\n{tail}")


def last_part(text: str, room: int) -> Report:
    """For a reply that many panes share."""
    if len(text) <= room:
        return Report({}, text)
    whole_lines = text[-room - 1 :].partition("\n")[2]
    if len(whole_lines) > room // 2:
        return Report({"omitted_lines": text.count("\n") - whole_lines.count("\n")}, whole_lines)
    return Report({"omitted_chars": len(text) - room}, text[-room:])
